import { setImmediate as breathe } from "node:timers/promises";
import { messageOf } from "../core/errors.ts";
import { KeyedQueue } from "../core/keyed-queue.ts";
import type { CalibratedEmbedder, Coefficients } from "../recall/coefficients/index.ts";
import { splitIntoPassages } from "../recall/passages.ts";
import type { BacklogEntry, Task } from "../store/backlog.ts";
import type { Database } from "../store/database.ts";
import type { Embedding, Report } from "./embedding.ts";

/** Links use larger batches, because the notes in one batch share the reads of their neighbours. */
const BATCH: Record<Task, number> = { index: 200, notes: 200, "notes-by-meaning": 200, links: 1_000 };
/** How many memories of each task a write or a recall processes before it answers. */
const CATCH_UP_BATCH = 32;
const NOTE_TASKS: Task[] = ["notes", "notes-by-meaning", "links"];

export interface CatchUp {
  /** Set by a process that is about to end: it loads no tokenizer, and leaves nothing running. */
  briefly?: boolean;
}

/** Does the work that follows writes: indexing again, vectors, notes and links, in that order. */
export class Upkeep {
  readonly #database: Database;
  readonly #embedding: Embedding;
  readonly #coefficients: Coefficients;
  /** A scope's batches go one at a time, so that no two work on the same memories. */
  readonly #queue = new KeyedQueue();
  #background: Promise<unknown> | undefined;

  constructor(database: Database, embedding: Embedding, coefficients: Coefficients) {
    this.#database = database;
    this.#embedding = embedding;
    this.#coefficients = coefficients;
  }

  /** Does all that waits in these scopes, or in all. If the embedder fails, the rest is done and a notice says so. */
  async finish(scopes: string[] | undefined, report?: Report, signal?: AbortSignal): Promise<string[]> {
    await this.reindex(scopes, report);
    const notices = await this.#embedding.suitLanguages(scopes, { patient: true });
    await this.#embedding.fill(scopes, report).catch((error) => {
      signal?.throwIfAborted();
      notices.push(`Some memories are found by keywords until they have vectors. ${messageOf(error)}`);
    });
    await this.#drain(scopes, NOTE_TASKS, "Finding notes", report);
    return notices;
  }

  /** Indexes again what was stored by an earlier analyser, or with a rough count of its tokens. */
  reindex(scopes: string[] | undefined, report?: Report): Promise<void> {
    return this.#drain(scopes, ["index"], "Indexing", report);
  }

  /** A failure here needs no report: the work stays in the backlog, and is tried again. */
  finishInBackground(scopes: string[] | undefined): void {
    this.#background ??= Promise.allSettled([this.finish(scopes)]).then(() => {
      this.#background = undefined;
    });
  }

  /**
   * Does the newest pending work now, and the rest in the background. Failed work is ignored, because a
   * read-only store must still be searchable. Resolves to notices, and to how many passages have no vector.
   */
  async catchUp(
    scopes: string[],
    { briefly = false }: CatchUp = {},
  ): Promise<{ notices: string[]; unembedded: number }> {
    const waiting = await this.#waiting(scopes, ["index", ...NOTE_TASKS]);
    const step = async (task: Task): Promise<void> => {
      if (waiting.length === 0) return;
      for (const { scope } of await this.#waiting(scopes, [task])) {
        await Promise.allSettled([this.#runBatch(scope, task, CATCH_UP_BATCH)]);
      }
    };
    if (!briefly) await step("index");
    const notices = briefly ? [] : await this.#embedding.suitLanguages(scopes).catch((): string[] => []);
    const unembedded = this.#embedding.enabled ? await this.#embedding.catchUp(scopes).catch(() => 0) : 0;
    for (const task of NOTE_TASKS) await step(task);
    const hasWorkLeft =
      unembedded > 0 ||
      (waiting.length > 0 && (await this.#waiting(scopes, ["index", ...NOTE_TASKS])).length > 0);
    if (hasWorkLeft && !briefly) this.finishInBackground(scopes);
    return { notices, unembedded };
  }

  async #drain(scopes: string[] | undefined, tasks: Task[], label: string, report?: Report): Promise<void> {
    let done = 0;
    for (const task of tasks) {
      for (const { scope } of await this.#waiting(scopes, [task])) {
        for (;;) {
          const count = await this.#runBatch(scope, task, BATCH[task]);
          if (count === 0) break;
          done += task === "links" ? 0 : count;
          await report?.({ task: label, done, unit: "items" });
          await breathe();
        }
      }
    }
  }

  async #waiting(scopes: string[] | undefined, tasks: Task[]): Promise<{ scope: string; task: Task }[]> {
    const waiting = await this.#database.read(({ backlog }) => backlog.waiting(scopes));
    return waiting.filter(
      ({ task }) => tasks.includes(task) && (task !== "notes-by-meaning" || this.#embedding.enabled),
    );
  }

  /** Does one batch of a task, and resolves to its size. */
  #runBatch(scope: string, task: Task, limit: number): Promise<number> {
    return this.#queue.run(scope, async () => {
      const entries = await this.#database.read(({ backlog }) => backlog.next(scope, task, limit));
      if (entries.length === 0) return 0;
      if (task === "index") return reindex(this.#database, entries);
      return this.#workOnNotes(scope, task, entries.reverse());
    });
  }

  /** Without a working embedder, notes are found by their words, and found again once there is one. */
  async #workOnNotes(scope: string, task: Task, entries: BacklogEntry[]): Promise<number> {
    const { calibrate, words, links } = this.#coefficients;
    const vectors: CalibratedEmbedder | undefined = await this.#embedding
      .embedder(scope)
      .then(calibrate)
      .catch(() => undefined);
    if (task === "links") {
      const { refreshLinks } = await import("./notes/relink.ts");
      await refreshLinks(this.#database, scope, entries, { network: links, cosines: vectors?.cosines });
      return entries.length;
    }
    const { refreshNotes } = await import("./notes/refresh.ts");
    const refresh = async (given: CalibratedEmbedder | undefined): Promise<boolean> =>
      refreshNotes(this.#database, scope, entries, { words: await words(), vectors: given });
    const isDone = (vectors && (await refresh(vectors))) || (task === "notes" && (await refresh(undefined)));
    return isDone ? entries.length : 0;
  }
}

async function reindex(database: Database, entries: BacklogEntry[]): Promise<number> {
  const passages = await Promise.all(entries.map(({ memory }) => splitIntoPassages(memory)));
  const scopes = entries.map(({ memory }) => memory.scope);
  await database.write(scopes, async (writer) => {
    for (const [place, { entry, memory }] of entries.entries()) {
      if (await writer.backlog.finish(entry)) await writer.reindex(memory.scope, memory.id, passages[place]);
    }
  });
  return entries.length;
}
