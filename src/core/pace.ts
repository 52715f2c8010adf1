import type { Stream } from "./batches.ts";
import { uptimeMs } from "./deadline.ts";

/** A request takes many turns of the event loop, and may wait this long for each. */
const SLICE_MS = 0.5;

/**
 * Makes a function for a long loop to await after each step. It yields to the event loop whenever the loop has
 * run for a slice of time, so that a server goes on answering other requests.
 */
export function createPacer(): () => Promise<void> {
  let since = uptimeMs();
  return async () => {
    if (uptimeMs() - since < SLICE_MS) return;
    await new Promise((resolve) => setImmediate(resolve));
    since = uptimeMs();
  };
}

/** The items of a stream, with a pause between two whenever producing and using them has taken a slice of time. */
export async function* paced<Item>(items: Stream<Item>): AsyncGenerator<Item> {
  const pace = createPacer();
  let isFirst = true;
  for await (const item of items) {
    if (!isFirst) await pace();
    isFirst = false;
    yield item;
  }
}
