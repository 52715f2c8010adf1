import { setImmediate } from "node:timers/promises";

const MOST_URGENT_FIRST = ["query", "rerank", "passage"] as const;

export type Urgency = (typeof MOST_URGENT_FIRST)[number];

/** Runs one piece of work at a time: the most urgent, and among equals the one that has waited longest. */
export class Turns {
  readonly #waiting: Record<Urgency, (() => Promise<void>)[]> = { query: [], rerank: [], passage: [] };
  #running = false;

  take<Result>(urgency: Urgency, work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting[urgency].push(() => work().then(resolve, reject));
      if (!this.#running) void this.#run();
    });
  }

  async #run(): Promise<void> {
    this.#running = true;
    for (let turn = this.#next(); turn; turn = this.#next()) {
      await turn();
      // Yield to the event loop, so that requests that arrived meanwhile join the queues.
      await setImmediate();
    }
    this.#running = false;
  }

  #next(): (() => Promise<void>) | undefined {
    return MOST_URGENT_FIRST.map((urgency) => this.#waiting[urgency])
      .find((queue) => queue.length > 0)
      ?.shift();
  }
}
