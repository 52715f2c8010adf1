import { setTimeout as sleep } from "node:timers/promises";
import { APICallError } from "@ai-sdk/provider";
import type { LimitFunction } from "p-limit";
import { messageOf } from "../../core/errors.ts";
import { type SdkModel, withoutKey } from "./providers.ts";
import { generate } from "./sdk.ts";
import { type CallOptions, type ChatReply, type ChatRequest, ModelError, type Replier } from "./types.ts";

const RETRIES = 3;
const FIRST_PAUSE_MS = 500;
/** If a server asks for a longer wait than this, the call fails without a retry. */
const LONGEST_PAUSE_MS = 120_000;
/** After this many calls in a row have used up their retries, the rest fail at once for a while. */
const OUTAGES_IN_A_ROW = 5;
const COOLDOWN_MS = 30_000;

/** How Anthropic, OpenAI, Google, llama.cpp and vLLM each say that a prompt is too long. */
const OVERFLOW = /prompt is too long|context[_ ](length|size|window)|exceeds the maximum number of tokens/i;

export interface LiveModel {
  name: string;
  model: SdkModel;
  /** The API key, which is removed from every error message. */
  key?: string;
  timeoutMs: number;
  limit: LimitFunction;
}

/** Calls a model with a timeout and bounded retries, as many at a time as the limit allows. */
export function replierFor(live: LiveModel): Replier {
  let outages = 0;
  let latest = { at: 0, error: new ModelError("outage", "") };
  return (request, options) =>
    live.limit(async () => {
      if (outages >= OUTAGES_IN_A_ROW && Date.now() - latest.at < COOLDOWN_MS) throw latest.error;
      try {
        const reply = await withRetries(live, request, options);
        outages = 0;
        return reply;
      } catch (error) {
        if (error instanceof ModelError && error.failure === "outage") {
          outages++;
          latest = { at: Date.now(), error };
        }
        throw error;
      }
    });
}

async function withRetries(
  live: LiveModel,
  request: ChatRequest,
  { signal, onText }: CallOptions,
): Promise<ChatReply> {
  let streamed = false;
  const relay = (text: string): void => {
    streamed = true;
    onText?.(text);
  };
  for (let retry = 0; ; retry++) {
    signal?.throwIfAborted();
    const timeout = AbortSignal.timeout(live.timeoutMs);
    try {
      const either = AbortSignal.any(signal ? [signal, timeout] : [timeout]);
      return await generate(live.model, request, either, onText && relay);
    } catch (cause) {
      signal?.throwIfAborted();
      const error = timeout.aborted
        ? new ModelError("outage", `${live.name} gave no reply in ${live.timeoutMs / 1000} s.`)
        : classify(cause, live);
      const pause = error.retryAfterMs ?? FIRST_PAUSE_MS * 2 ** retry * (1 + Math.random() / 2);
      // A call that has already streamed text is not retried, because the text has been shown.
      if (error.failure !== "outage" || retry === RETRIES || streamed || pause > LONGEST_PAUSE_MS)
        throw error;
      await sleep(pause, undefined, { signal });
    }
  }
}

/** The SDK's error is not kept as the cause: it holds the prompt, and a server may have echoed the key. */
function classify(cause: unknown, { name, key }: LiveModel): ModelError {
  const said = withoutKey(messageOf((cause as Error | undefined)?.message ?? cause), key).slice(0, 500);
  if (!APICallError.isInstance(cause)) return new ModelError("outage", `${name} failed: ${said}`);
  const { statusCode, isRetryable, responseHeaders = {} } = cause;
  const message = `${name} failed${statusCode ? ` with status ${statusCode}` : ""}: ${said}`;
  if (statusCode !== 429 && OVERFLOW.test(said)) return new ModelError("overflow", message);
  const garbled = statusCode === 200;
  return new ModelError(isRetryable || garbled ? "outage" : "refused", message, retryAfter(responseHeaders));
}

/** `Retry-After` is a number of seconds or a date. OpenAI also sends milliseconds. */
function retryAfter(headers: Record<string, string>): number | undefined {
  const after = headers["retry-after"];
  const readings = [Number(headers["retry-after-ms"]), Number(after) * 1000, Date.parse(after) - Date.now()];
  return readings.find((milliseconds) => milliseconds >= 0);
}
