import { Interrupted } from "../../operations/command.ts";

export const EXIT = { done: 0, failed: 1, usage: 2, paused: 3, interrupted: 130 } as const;

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Lets `work` stop at a safe point on Ctrl-C. A second Ctrl-C ends the process at once. */
export async function interruptibly<Result>(
  outcome: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const stop = (): void => controller.abort(new Interrupted(`Stopped. ${outcome}`));
  for (const signal of SIGNALS) process.once(signal, stop);
  try {
    return await work(controller.signal);
  } catch (error) {
    throw controller.signal.aborted && !(error instanceof Interrupted) ? controller.signal.reason : error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}
