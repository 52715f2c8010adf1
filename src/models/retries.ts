/** When a call to a model's server is tried again. */
import { setTimeout as sleep } from "node:timers/promises";
import { ModelError } from "./chat/types.ts";
import { AccountRefusal, classify, type Server } from "./failures.ts";

const RETRIES = 3;
const FIRST_PAUSE_MS = 500;
/** If a server asks for a longer wait than this, the call fails without a retry. */
const LONGEST_PAUSE_MS = 120_000;

/** How long to wait after a failed try, counted from 0. Undefined if there should be no further try. */
export function pauseAfter(retry: number, askedMs: number | undefined): number | undefined {
  const pause = askedMs ?? FIRST_PAUSE_MS * 2 ** retry * (1 + Math.random() / 2);
  return retry < RETRIES && pause <= LONGEST_PAUSE_MS ? pause : undefined;
}

export interface Call extends Server {
  /** How long one try may take. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** Asked before each pause. */
  mayRetry?(pauseMs: number): boolean;
}

/** Repeats `attempt` through an outage. Rejects with a `ModelError`, or with the reason of the call's signal. */
export async function withRetries<Result>(
  call: Call,
  attempt: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { name, timeoutMs, signal, mayRetry = () => true } = call;
  for (let retry = 0; ; retry++) {
    signal?.throwIfAborted();
    const timeout = AbortSignal.timeout(Math.ceil(timeoutMs));
    try {
      return await attempt(AbortSignal.any(signal ? [signal, timeout] : [timeout]));
    } catch (cause) {
      signal?.throwIfAborted();
      const error = timeout.aborted
        ? new ModelError("outage", `${name} gave no reply in ${timeoutMs / 1000} s.`)
        : classify(cause, call);
      const pause = pauseAfter(retry, error.retryAfterMs);
      if (error.failure !== "outage" || pause === undefined || !mayRetry(pause)) throw error;
      await sleep(pause, undefined, { signal });
    }
  }
}

/** Returns a wrapper for calls. After `limit` outages or refusals of the account in a row, calls fail at once for a while. */
export function circuitBreaker(
  limit: number,
  cooldownMs: number,
): <Result>(call: () => Promise<Result>) => Promise<Result> {
  let outages = 0;
  let latest: { at: number; error: ModelError } | undefined;
  return async (call) => {
    if (latest && outages >= limit && Date.now() - latest.at < cooldownMs) throw latest.error;
    try {
      const result = await call();
      outages = 0;
      return result;
    } catch (error) {
      if (error instanceof AccountRefusal || (error instanceof ModelError && error.failure === "outage")) {
        outages++;
        latest = { at: Date.now(), error };
      }
      throw error;
    }
  };
}
