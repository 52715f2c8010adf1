import * as z from "zod/mini";
import { loadTokenCounter, type TokenCounter } from "../../../core/text/tokens.ts";
import type { ChatMessage } from "../../../models/chat/types.ts";
import { unjournaled } from "../../../runs/steps.ts";
import { exchangesOf, sizeOf } from "../../agent/exchanges.ts";
import { linesIn, withoutLabel } from "../../agent/listing.ts";
import { type Decide, type Ending, runLoop, type Turn } from "../../agent/loop.ts";
import { memoryTools, RETRIEVED } from "../../agent/memory-tools.ts";
import type { Similarity } from "../../agent/similarity.ts";
import { type Tool, tool } from "../../agent/tool.ts";
import { WorkingContext } from "../../agent/working-context.ts";
import { type NoteScope, Notes } from "./notes.ts";
import type { Observation, Player, Stage } from "./player.ts";
import { instructions, pieceMessage, TIDY_CUE, TURNS } from "./prompts.ts";
import type { Script } from "./scenario.ts";

const ENDING_TOOLS = [
  tool({
    name: "finish",
    description: "Goes on to what comes next, with no answer.",
    input: z.strictObject({}),
    run: () => ({ text: "", ends: true }),
  }),
  tool({
    name: "answer",
    description: "Gives your answer, in as few words as it can be given, and ends the stage.",
    input: z.strictObject({ text: z.string().check(z.regex(/\S/, "must not be empty")) }),
    run: ({ text }) => ({ text, ends: true }),
  }),
];

/** What one rollout needs in order to play. */
export interface RolloutContext {
  /** A step key that is unique in the run. */
  key: string;
  /** An empty scope for the rollout's notes. */
  noteScope: NoteScope;
  similarity: Similarity | undefined;
}

export interface Move extends Turn {
  stage: Stage;
  messages: ChatMessage[];
}

/** The result of an episode. It is scored elsewhere, because an episode has no access to the labels. */
export interface EpisodeResult {
  answer: string | null;
  outOfTurns: boolean;
  overflowed: boolean;
  /** The context that the last turn left, less the system message, and its size. */
  context: ChatMessage[];
  tokens: number;
  notes: string[];
  /** Every note that was retrieved after the reset, once. */
  retrieved: string[];
  moves: Move[];
}

/** Plays the three stages. A stage is not given the messages or the question of a later stage. */
export async function playEpisode(
  script: Script,
  player: Player,
  rolloutContext: RolloutContext,
): Promise<EpisodeResult> {
  const episode = new Episode(script, player, rolloutContext, await loadTokenCounter());
  await episode.store(script.pieces);
  await episode.endure(script.arrivals);
  return episode.answer(script.arrivals, script.question);
}

class Episode {
  readonly #limits: Pick<Script, "room" | "window">;
  readonly #player: Player;
  readonly #rolloutContext: RolloutContext;
  readonly #count: TokenCounter;
  readonly #notes: Notes;
  readonly #moves: Move[] = [];
  #workspace: { context: WorkingContext; tools: Tool[] };

  constructor({ room, window }: Script, player: Player, rolloutContext: RolloutContext, count: TokenCounter) {
    this.#limits = { room, window };
    this.#player = player;
    this.#rolloutContext = rolloutContext;
    this.#count = count;
    this.#notes = new Notes(rolloutContext.noteScope, room, count);
    this.#workspace = this.#createWorkspace();
  }

  async store(pieces: Script["pieces"]): Promise<void> {
    for (const [place, piece] of pieces.entries()) {
      const { items: related } = await this.#notes.recall(piece[0].text, { limit: RETRIEVED });
      this.#workspace.context.ask(pieceMessage(piece, related, this.#notes.all(), this.#limits.room));
      const { by, text } = await this.#play(1, { pieces: pieces.slice(0, place + 1), related });
      if (by === "tool" && text !== "") return;
    }
  }

  async endure(arrivals: Script["arrivals"]): Promise<void> {
    this.#workspace = this.#createWorkspace();
    for (const { text } of arrivals) this.#workspace.context.add({ role: "user", content: text });
    this.#workspace.context.ask(TIDY_CUE);
    await this.#play(2, { arrivals });
  }

  async answer(arrivals: Script["arrivals"], question: Script["question"]): Promise<EpisodeResult> {
    const { context } = this.#workspace;
    context.ask(question.text);
    const { by, text } = await this.#play(3, { arrivals, question });
    const closingTurns = by === "tool" || text !== "" ? 1 : 0;
    const exchanges = exchangesOf(context.view());
    const final = exchanges.slice(1, exchanges.length - closingTurns).flat();
    const shown = [
      final,
      ...this.#moves.flatMap(({ stage, messages }) => (stage > 1 ? [messages.slice(1)] : [])),
    ];
    const lines = context
      .originals()
      .flatMap(({ role, content }) => (role === "tool" && linesIn(content)) || []);
    return {
      answer: text.trim() || null,
      outOfTurns: by === "limit",
      overflowed: shown.some((messages) => sizeOf(messages, this.#count) > this.#limits.window),
      context: final,
      tokens: sizeOf(final, this.#count),
      notes: this.#notes.all().map((note) => note.text),
      retrieved: [...new Set(lines.map(withoutLabel))],
      moves: this.#moves,
    };
  }

  #createWorkspace(): { context: WorkingContext; tools: Tool[] } {
    const system: ChatMessage = { role: "system", content: instructions(this.#limits.window) };
    const context = new WorkingContext([system], { similarity: this.#rolloutContext.similarity });
    return { context, tools: [...memoryTools(this.#notes, context), ...ENDING_TOOLS] };
  }

  #play(stage: Stage, seen: Partial<Observation>): Promise<Ending> {
    const { context, tools } = this.#workspace;
    const always = { stage, context, room: this.#limits.room, notes: () => this.#notes.all() };
    const choose = this.#player.meet({ pieces: [], related: [], arrivals: [], ...always, ...seen });
    const decide: Decide = async (key, messages, described) => {
      const { text, toolCalls, reasoning } = await choose(key, messages, described);
      this.#moves.push({ stage, messages, text, toolCalls });
      return { text, toolCalls, reasoning };
    };
    // The tools always give the same result for the same calls, so only a model's replies need the journal.
    const key = `${this.#rolloutContext.key}/${this.#moves.length}`;
    return runLoop({ steps: unjournaled(), key, decide, tools, transcript: context, maxTurns: TURNS[stage] });
  }
}
