import type { Weigh } from "../features/agent/choose-kept.ts";
import { type AnyMessage, type Fitted, fit } from "../features/agent/fit.ts";
import { compareTexts, summariseText } from "../features/agent/operations.ts";
import { WorkingContext } from "../features/agent/working-context.ts";
import { weighTexts } from "../features/policy/operations/use.ts";
import type { ChatMessage } from "../models/chat/types.ts";
import type { Call, InputOf } from "../operations/operation.ts";

export type ContextOptions = Pick<InputOf<typeof summariseText>, "model" | "roles" | "baseUrl">;

/** Creates a working context in the caller's process. Only the steps that need models call the store. */
export function workingContext(
  call: Call,
  scope: string,
  messages: readonly ChatMessage[],
  options: ContextOptions,
): WorkingContext {
  return new WorkingContext(messages, {
    similarity: (criteria, texts) => call(compareTexts, { scope, criteria, texts }),
    summarise: async (text, brief) =>
      (await call(summariseText, { ...options, ...brief, scope, text })).summary,
    weigh: byPolicy(call, scope),
  });
}

export function fitIn<Message extends AnyMessage>(
  call: Call,
  scope: string,
  messages: readonly Message[],
  budget: number,
): Promise<Fitted<Message>> {
  return fit(messages, budget, { weigh: byPolicy(call, scope) });
}

function byPolicy(call: Call, scope: string): Weigh {
  return async (texts, question) => (await call(weighTexts, { scope, texts, question })).weights ?? undefined;
}
