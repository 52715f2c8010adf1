/** Decides whose words a memory holds. Only the user's own words may enter a brief by themselves. */
import type { Memory } from "../../core/memory.ts";
import type { Utterance } from "../../recall/notes/find.ts";
import { isMachine, isUser } from "../../recall/speakers.ts";
import type { Reader, Row } from "../../store/database.ts";
import { importKeyOf } from "../draft.ts";

/** The kind of what an agent stores with the memory tools, and the only one that those tools may change. */
export const AGENT_NOTE = "agent-note";
/** These kinds are documents or derive from other memories, so they get notes only if the user keeps one. */
const NON_SPEECH_KINDS = /^(?:derived-fact|wiki|lesson|attempt|checkpoint|document$|commit$)/;
const THREAD_SAMPLE = 50;

export type Authorship = Pick<Utterance, "source" | "saved">;

export function mayHaveNotes({ memory, sources }: Row): boolean {
  return sources.length === 0 && !NON_SPEECH_KINDS.test(memory.kind);
}

/** Identifies the authors of one scope's memories, reading each thread only once. */
export class Authors {
  readonly #reader: Reader;
  readonly #threads = new Map<string, Promise<Set<string | null>>>();

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  async of({ memory, keys }: Row, savedByAgent: boolean): Promise<Authorship> {
    const saved = memory.kind !== "message";
    if (savedByAgent || memory.kind === AGENT_NOTE || isMachine(memory.speaker))
      return { source: "assistant", saved };
    if (memory.speaker !== null) return { source: (await this.#isUser(memory)) ? "user" : "other", saved };
    // Text that was imported with no speaker may be anyone's, such as what another memory tool's model wrote.
    const isImported = memory.ref !== null || importKeyOf(keys) !== undefined;
    return { source: saved && !isImported ? "user" : "other", saved };
  }

  /** A named speaker is the user if the scope is named after them, or if they alone talk with an assistant. */
  async #isUser({ scope, speaker, thread }: Row["memory"]): Promise<boolean> {
    if (isUser(speaker) || scope.split("/").at(-1)?.toLowerCase() === speaker?.toLowerCase()) return true;
    if (thread === null) return false;
    const known = this.#threads.get(thread) ?? this.#speakersIn(scope, thread);
    this.#threads.set(thread, known);
    const speakers = [...(await known)];
    return speakers.some(isMachine) && speakers.every((each) => each === speaker || isMachine(each));
  }

  async #speakersIn(scope: string, thread: string): Promise<Set<Memory["speaker"]>> {
    const turns = await this.#reader.list(
      scope,
      { now: Date.now(), thread: [thread] },
      { limit: THREAD_SAMPLE },
    );
    return new Set(turns.map(({ speaker }) => speaker));
  }
}
