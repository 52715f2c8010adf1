import type { ChatReply } from "../models/chat/types.ts";
import { RunPaused } from "./pause.ts";

/**
 * Lets a workflow survive being killed. The workflow restarts from the top, and each journaled step is
 * replayed by its key. So anything that may differ a second time (a clock, an id, a recall) belongs in a
 * step, and whatever happens outside a step must be safe to do twice.
 */
export interface Steps {
  readonly signal?: AbortSignal;
  /** How many pieces of work may be under way at once. */
  readonly concurrency: number;
  /**
   * How many times the run has failed. A step whose key includes this number runs again after each failure.
   */
  readonly failures: number;
  /** Does `work` once, and journals its result as JSON. A failure is not journaled. */
  step<T>(key: string, work: () => T | Promise<T>): Promise<T>;
  /** A step whose result is a model's reply, which is added to the run's usage. */
  call<T extends PricedReply>(key: string, work: () => Promise<T>): Promise<T>;
  /** Call it before a memory's words go into a step or a prompt. Forgetting that memory erases every step. */
  restOn(memories: { scope: string; id: string }[]): Promise<void>;
}

export interface PricedReply extends ChatReply {
  cost: number | null;
}

/** For work that is too short to be a run. Nothing is kept. */
export function unjournaled(signal?: AbortSignal, concurrency = 1): Steps {
  const step = async <T>(_key: string, work: () => T | Promise<T>): Promise<T> => {
    signal?.throwIfAborted();
    return work();
  };
  return { signal, concurrency, failures: 0, step, call: step, restOn: async () => undefined };
}

/**
 * Works on every item, a few at a time, and leaves none under way when it ends. An item that waits for a
 * batch does not stop the others, so every request that is ready goes into the same file.
 */
export async function inParallel<Item, Result>(
  { concurrency }: Pick<Steps, "concurrency">,
  items: readonly Item[],
  work: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const waits: unknown[] = [];
  const stops: unknown[] = [];
  const queue = items.entries();
  async function worker(): Promise<void> {
    for (const [index, item] of queue) {
      if (stops.length > 0) return;
      try {
        results[index] = await work(item, index);
      } catch (error) {
        (error instanceof RunPaused && error.status === "waiting" ? waits : stops).push(error);
      }
    }
  }
  await Promise.all(Array.from({ length: concurrency }, worker));
  if (stops.length + waits.length > 0) throw stops.at(0) ?? waits[0];
  return results;
}
