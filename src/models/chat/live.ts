import type { LimitFunction } from "p-limit";
import type { Server } from "../failures.ts";
import { circuitBreaker, withRetries } from "../retries.ts";
import { ContentRefusal, type Generate, type Replier } from "./types.ts";

/** After this many calls in a row have used up their retries, the rest fail at once for a while. */
const OUTAGES_IN_A_ROW = 5;
const COOLDOWN_MS = 30_000;

export interface LiveModel extends Server {
  generate: Generate;
  timeoutMs: number;
  limit: LimitFunction;
}

/** Calls a model with a timeout and bounded retries, as many at a time as the limit allows. */
export function replierFor({ generate, limit, ...server }: LiveModel): Replier {
  const unlessDown = circuitBreaker(OUTAGES_IN_A_ROW, COOLDOWN_MS);
  return (request, { signal, onText }) => {
    let streamed = false;
    const relay = (text: string): void => {
      streamed = true;
      onText?.(text);
    };
    // A call that has already streamed text is not retried, because the text has been shown.
    const call = { ...server, signal, mayRetry: () => !streamed };
    const attempt = async (either: AbortSignal): ReturnType<Replier> => {
      const start = performance.now();
      const reply = await generate(request, either, onText && relay);
      if ("refusal" in reply) throw ContentRefusal.by(server.name, reply.refusal);
      return { ...reply, milliseconds: performance.now() - start };
    };
    return limit(() => unlessDown(() => withRetries(call, attempt)));
  };
}
