/** Tells from a provider's error whether to retry, to leave the text out, or to stop. */
import * as z from "zod/mini";
import { BethinkError, messageOf } from "../core/errors.ts";
import { withoutKey } from "./chat/providers.ts";
import { ContentRefusal, ModelError } from "./chat/types.ts";

/** The words and codes with which servers say that a prompt is too long. */
const OVERFLOW =
  /(prompt|input) (is )?too long|context[_ ](length|size|window|limit)|exceeds the maximum number of tokens|maximum (prompt|input) length|model token limit|(request|input)_too_large|too large to process/i;
/** The same for a filter that objects to the text. */
const FILTERED =
  /content[_ ](filter|policy|management policy|exists risk)|usage polic|invalid_prompt|(cyber|bio)_policy|data_?inspection_?failed|inappropriate content|considered high risk|requires moderation|prohibited_content|response was blocked/i;
/** The same for an account with no credit. It comes with the status of a rate limit, but waiting does not end it. */
const NO_CREDIT = /insufficient[_ ](quota|balance)|exceeded_current_quota|billing_(hard_limit|not_active)/i;
/** OpenAI's Responses API gives these codes inside a reply whose status is 200. */
const TRANSIENT = /\b(server_error|rate_limit_exceeded)\b/;

/** The words of a coding client that has no valid login. */
const LOGGED_OUT =
  /not logged in|\/login|(log|sign) ?in again|\b401\b|failed to authenticate|error authenticating|set an auth method|invalid api key|api.key (is )?not valid|must specify the \w+_API_KEY|manual authorization/i;
/** The same for a plan whose allowance is used up, which lasts for hours or days. */
const USAGE_LIMIT = /usage limit|hit your [\w -]*limit|exhausted your (?!.*reset after \d+s)|credit balance/i;
const UNKNOWN_MODEL =
  /model_?not_?found|issue with the selected model|\bmodels?\b.{0,80}(not found|not exist|not supported)/i;
/** The same for a version of the client that lacks a flag. Running it without the flag would not be safe. */
const UNKNOWN_FLAG = /unknown (option|argument)|unexpected argument|unrecognized subcommand/i;

/** The key is wrong or the account has no credit, so any other call would fail too. */
export class AccountRefusal extends ModelError {}

export interface Server {
  /** The model's name, for messages. */
  name: string;
  /** The API key, which is removed from every error message. */
  key?: string;
}

const text = z.catch(z.optional(z.string()), undefined);
const described = { message: text, code: text, type: text, param: text };

const errorBody = z.object({
  // Ollama's error is only a string.
  error: z.pipe(
    z.transform((error: unknown) => (typeof error === "string" ? { message: error } : error)),
    z.object({ ...described, details: z.catch(z.array(z.object({ retryDelay: text })), []) }),
  ),
});

/** The fields of the SDK's `APICallError`. An error inside a stream is a plain object with some of them. */
const thrownFields = z.catch(
  z.object({
    ...described,
    statusCode: z.optional(z.number()),
    isRetryable: z.optional(z.boolean()),
    responseHeaders: z.optional(z.record(z.string(), z.string())),
    responseBody: z.optional(z.unknown()),
  }),
  {},
);

/** What was thrown is not kept as the cause: it holds the prompt, and a server may have echoed the key. */
export function classify(thrown: unknown, { name, key }: Server): ModelError {
  if (thrown instanceof ModelError) return thrown;
  const { statusCode, isRetryable, responseHeaders = {}, responseBody, ...own } = thrownFields.parse(thrown);
  const { details = [], ...sent } = errorBody.safeParse(parseBody(responseBody)).data?.error ?? {
    message: undefined,
  };
  const root = findRootCause(thrown);
  const reason = sent.message ?? (statusCode ? own.message : describe(root));
  const said = withoutKey(reason ?? "", key).slice(0, 500);
  const message = `${name} failed${statusCode ? ` with status ${statusCode}` : ""}: ${said}`;
  const evidence = [own.code, own.type, ...Object.values(sent), said].join(" ");

  if (root instanceof BethinkError) return new ModelError("refused", message);
  if (NO_CREDIT.test(evidence) || statusCode === 401) return new AccountRefusal("refused", message);
  if (statusCode !== 429 && FILTERED.test(evidence)) return new ContentRefusal(message);
  if (statusCode !== 429 && OVERFLOW.test(evidence)) return new ModelError("overflow", message);
  if (statusCode === 413) return new ModelError("overflow", message);
  const isGarbled = statusCode === 200;
  if (isRetryable === false && !isGarbled && !TRANSIENT.test(evidence))
    return new ModelError("refused", message);
  // Gemini gives the wait in the body, as a number of seconds with an "s".
  const delay = details.find(({ retryDelay }) => retryDelay)?.retryDelay;
  return new ModelError("outage", message, retryAfter(responseHeaders) ?? inMilliseconds(delay));
}

/** Classifies what a coding client said as it failed. `login` tells the user how to log in to it. */
export function classifyClientFailure(said: string, name: string, login: string): ModelError {
  const quoted = said.trim().slice(0, 500);
  const refuse = (why: string): ModelError => new ModelError("refused", `${name} ${why} It said: ${quoted}`);
  const message = `${name} failed: ${quoted}`;
  if (UNKNOWN_FLAG.test(said)) return refuse("needs a newer version of its client. Update the client.");
  if (FILTERED.test(said)) return new ContentRefusal(message);
  if (OVERFLOW.test(said)) return new ModelError("overflow", message);
  if (USAGE_LIMIT.test(said) || NO_CREDIT.test(said)) return refuse("has reached its plan's usage limit.");
  if (LOGGED_OUT.test(said)) return refuse(`is not logged in. ${login}`);
  if (UNKNOWN_MODEL.test(said)) return refuse("is not a model that the client's account can use.");
  return new ModelError("outage", message);
}

function parseBody(body: unknown): unknown {
  try {
    // Google's endpoint for OpenAI's clients puts its error in a list.
    return [typeof body === "string" ? JSON.parse(body) : body].flat()[0];
  } catch {
    return undefined;
  }
}

/** `fetch` says only "fetch failed", and keeps the reason in a chain of causes. */
export function findRootCause(error: unknown): unknown {
  if (error instanceof AggregateError && error.errors.length > 0) return findRootCause(error.errors[0]);
  return error instanceof Error && error.cause instanceof Error ? findRootCause(error.cause) : error;
}

function describe(error: unknown): string {
  return thrownFields.parse(error).message ?? messageOf(error);
}

/** The wait that a response's headers ask for, in milliseconds. `Retry-After` is in seconds, or is a date. */
export function retryAfter(headers: Record<string, string>): number | undefined {
  const after = headers["retry-after"];
  const readings = [Number(headers["retry-after-ms"]), Number(after) * 1000, Date.parse(after) - Date.now()];
  // Hugging Face gives the seconds until its limit is reset in `RateLimit`, as in `"api";r=0;t=55`.
  const reset = /;\s*r=0;\s*t=(\d+)/.exec(headers.ratelimit ?? "")?.[1];
  return readings.find((milliseconds) => milliseconds >= 0) ?? inMilliseconds(reset);
}

function inMilliseconds(seconds: string | undefined): number | undefined {
  const milliseconds = Number.parseFloat(seconds ?? "") * 1000;
  return milliseconds >= 0 ? milliseconds : undefined;
}
