import * as z from "zod/mini";
import type { Scope } from "../../app/scope.ts";
import type { Store } from "../../app/store.ts";
import { withTimeout } from "../../core/deadline.ts";
import { messageOf } from "../../core/errors.ts";
import { validate } from "../../core/validate.ts";
import { recall } from "../../features/memories/operations/read.ts";
import type { Effort } from "../../recall/types.ts";
import { recallFor } from "./chat-memory.ts";
import { Conversations } from "./conversations.ts";
import { rememberReply, rememberSaid } from "./storing.ts";
import { type CallParams, type Part, type Turn, textOf, turnOf, withAdditions } from "./turn.ts";

export interface MemoryOptions {
  /** The notes and memories added to a call are together at most this many tokens: 1,000 by default. */
  budget?: number;
  effort?: Effort;
  /** A memory that is less relevant to a message than this, from 0 to 1, is not added. */
  minRelevance?: number;
  /** Whose turns are stored: both sides' by default. */
  remember?: "both" | "user" | "none";
  /** How long a chat waits for its memory, in milliseconds: 5,000 by default. */
  timeout?: number;
  /** Told when memory failed and the chat went on without it. By default, a process warning. */
  onError?: (error: unknown) => void;
}

const OPTIONS = z.strictObject({
  budget: recall.input.shape.budget,
  effort: recall.input.shape.effort,
  minRelevance: recall.input.shape.minRelevance,
  remember: z.optional(z.enum(["both", "user", "none"])),
  timeout: z.optional(z.number().check(z.minimum(0))),
  onError: z.optional(
    z.custom<(error: unknown) => void>((value) => typeof value === "function", "must be a function"),
  ),
});

interface Finish {
  finishReason?: { unified: string };
}

type StreamPart = Finish & { type: string; delta?: unknown };

/** Generic, so that it is middleware to either version of the SDK. */
export interface MemoryMiddleware {
  specificationVersion: "v3";
  transformParams<Params extends CallParams>(call: { params: Params }): Promise<Params>;
  wrapGenerate<Result extends Finish & { content: Part[] }>(call: {
    params: CallParams;
    doGenerate(): PromiseLike<Result>;
  }): Promise<Result>;
  wrapStream<Result extends { stream: ReadableStream<StreamPart> }>(call: {
    params: CallParams;
    doStream(): PromiseLike<Result>;
  }): Promise<Result>;
}

/** Recalls before each call and remembers after it, in the scope that `providerOptions.bethink` names. */
export function memoryMiddleware(
  store: Store | Promise<Store>,
  options: MemoryOptions = {},
): MemoryMiddleware {
  const {
    budget = 1_000,
    effort,
    minRelevance,
    remember = "both",
    timeout = 5_000,
    onError = warn,
  } = validate(OPTIONS, options, "memoryMiddleware");
  const turns = new WeakMap<CallParams, { turn: Turn; startedAt: number | undefined }>();
  const conversations = new Conversations();
  Promise.resolve(store).catch(onError);

  /** Runs work with a timeout and never rejects. Work that times out continues in the background. */
  function attempt<Result>(turn: Turn, work: (scope: Scope) => Promise<Result>): Promise<Result | undefined> {
    const done = Promise.resolve(store).then((opened) => work(opened.scope(turn.scope)));
    return withTimeout(timeout, done).catch((error) => void onError(error));
  }

  /** Stores the user's message now, and returns a function that stores the reply. */
  function record(params: CallParams): (reply: string, finish: Finish | undefined) => Promise<unknown> {
    const { turn, startedAt } = turns.get(params) as { turn: Turn; startedAt?: number };
    const said = remember !== "none" && attempt(turn, (scope) => rememberSaid(scope, turn, startedAt));
    return async (reply, finish) => {
      await said;
      const isFinal = /^(stop|length|other)$/.test(finish?.finishReason?.unified ?? "");
      return remember === "both" && isFinal && attempt(turn, (scope) => rememberReply(scope, turn, reply));
    };
  }

  return {
    specificationVersion: "v3",
    async transformParams({ params }) {
      const turn = turnOf(params);
      let startedAt: number | undefined;
      const additions = await attempt(turn, async (scope) => {
        startedAt = await conversations.startOf(scope, turn);
        return recallFor(scope, turn, startedAt, { budget, effort, minRelevance });
      });
      const informed = withAdditions(params, additions ?? { notes: "", memories: "" });
      turns.set(informed, { turn, startedAt });
      return informed;
    },
    async wrapGenerate({ params, doGenerate }) {
      const finish = record(params);
      const result = await doGenerate();
      await finish(textOf(result.content), result);
      return result;
    },
    async wrapStream({ params, doStream }) {
      const finish = record(params);
      const result = await doStream();
      return { ...result, stream: result.stream.pipeThrough(watching(finish)) };
    },
  };
}

/** Passes each part on at once. The stream ends only when the reply is stored, so a serverless host waits for it. */
function watching(
  onEnd: (text: string, finish: Finish | undefined) => Promise<unknown>,
): TransformStream<StreamPart, StreamPart> {
  let text = "";
  let finish: Finish | undefined;
  return new TransformStream({
    transform(part, controller) {
      if (part.type === "text-delta") text += part.delta;
      if (part.type === "finish") finish = part;
      controller.enqueue(part);
    },
    flush: async () => void (await onEnd(text, finish)),
  });
}

function warn(error: unknown): void {
  process.emitWarning(`The chat went on without its memory: ${messageOf(error)}`, "BethinkWarning");
}
