import { setImmediate as breathe } from "node:timers/promises";
import { fingerprint } from "../../core/digest.ts";
import { mean } from "../../core/statistics.ts";
import type { Embedder } from "../../models/embedder.ts";
import type { Chat } from "../../runs/chat.ts";
import { inParallel, type Steps } from "../../runs/steps.ts";
import { exchangesOf, partsOf } from "../agent/exchanges.ts";
import { byMeaning } from "../agent/similarity.ts";
import { answerFrom } from "../ask/answer.ts";
import { withoutCitations } from "../ask/citations.ts";
import { judgeAnswer } from "../ask/judge.ts";
import { tokenF1 } from "../ask/scores.ts";
import { type EpisodeResult, playEpisode } from "./episode/episode.ts";
import { NOW, type NoteScope } from "./episode/notes.ts";
import type { Player } from "./episode/player.ts";
import { type Scenario, textsOf } from "./episode/scenario.ts";
import { type Score, scoreOf, type Weights } from "./reward.ts";

/** What episodes are played and scored with. */
export interface EpisodeSetup {
  steps: Steps;
  weights: Weights;
  /** The embedder that the scratch stores use too. It should embed each text only once. */
  embedder: Embedder | undefined;
  /** A new store in memory. */
  openStore(): Promise<{ scope(name: string): NoteScope; close(): Promise<void> }>;
  /** Answers from the final context, for a player that does not. */
  answerer?: Chat;
  judge?: Chat;
}

export interface Measures extends Score {
  f1?: number;
  judge?: number;
}

export interface Rollout {
  outcome: EpisodeResult;
  measures: Measures;
}

/** Has each player play a scenario in an empty scope of its own. `key` is unique in the run. */
export async function playAll(
  setup: EpisodeSetup,
  key: string,
  scenario: Scenario,
  players: Player[],
): Promise<Rollout[]> {
  // Rollouts never wait for I/O, so this yields to the event loop to let signals and heartbeats run.
  await breathe();
  setup.steps.signal?.throwIfAborted();
  await setup.embedder?.embed(textsOf(scenario.script));
  const similarity = setup.embedder && byMeaning(setup.embedder);
  // Marks are cached, so rollouts with the same ending cost one model call and get the same marks.
  const marked = new Map<string, ReturnType<typeof markAnswer>>();
  const store = await setup.openStore();
  try {
    return await inParallel(setup.steps, players, async (player, place) => {
      const rolloutContext = {
        key: `${key}/${place}`,
        noteScope: store.scope(`rollout-${place}`),
        similarity,
      };
      const outcome = await playEpisode(scenario.script, player, rolloutContext);
      const ending = JSON.stringify([player.writes, outcome.answer, listContextTexts(outcome)]);
      const marking = marked.get(ending) ?? markAnswer(setup, scenario, outcome, player);
      marked.set(ending, marking);
      const marks = await marking;
      const judging = { weights: setup.weights, writes: player.writes, quality: marks.judge ?? marks.f1 };
      return { outcome, measures: { ...scoreOf(scenario, outcome, judging), ...marks } };
    });
  } finally {
    await store.close();
  }
}

async function markAnswer(
  { answerer, judge }: EpisodeSetup,
  { script, labels }: Scenario,
  outcome: EpisodeResult,
  { writes }: Player,
): Promise<Pick<Measures, "f1" | "judge">> {
  const question = script.question.text;
  const gold = labels.answer;
  if (gold === null || !(writes || answerer)) return {};
  const answer = writes || !answerer ? outcome.answer : await answerTo(question, outcome, answerer);
  const f1 = answer === null ? 0 : tokenF1(answer, gold);
  if (!judge) return { f1 };
  if (answer === null) return { f1, judge: 0 };
  const judged = { question, gold, answer };
  return {
    f1,
    judge: Number((await judgeAnswer(judge, `judge/${fingerprint(judged)}`, judged, "strict")).correct),
  };
}

async function answerTo(question: string, outcome: EpisodeResult, answerer: Chat): Promise<string | null> {
  const entries = listContextTexts(outcome)
    .filter((text) => text !== question)
    .map((text, place) => `[${place + 1}] ${text}`);
  const asked = { question, context: entries.join("\n"), entries: entries.length, now: NOW };
  const { text, abstained } = await answerFrom(answerer, `answer/${fingerprint(asked)}`, asked);
  return abstained ? null : withoutCitations(text);
}

function listContextTexts({ context }: EpisodeResult): string[] {
  return exchangesOf(context)
    .flatMap(partsOf)
    .map(({ text }) => text);
}

export function averaged(all: Measures[]): Measures {
  const names = Object.keys(all[0]) as (keyof Measures)[];
  const means = names.map((name) => [name, mean(all.map((measures) => measures[name] ?? 0))]);
  return Object.fromEntries(means);
}
