/** The lines of OpenAI's batch files. */
import * as z from "zod/mini";
import { classify } from "../failures.ts";
import {
  type ChatMessage,
  type ChatReply,
  type ChatRequest,
  ContentRefusal,
  type ModelError,
  reasoningFields,
  tokensOf,
} from "./types.ts";

export function requestLine(id: string, model: string, request: ChatRequest): string {
  const { messages, tools, schema, maxTokens } = request;
  const body = {
    model,
    messages: messages.map(wireMessage),
    tools: tools?.map((tool) => ({ type: "function", function: tool })),
    response_format: schema && { type: "json_schema", json_schema: { name: "reply", schema } },
    max_completion_tokens: maxTokens,
  };
  return `${JSON.stringify({ custom_id: id, method: "POST", url: "/v1/chat/completions", body })}\n`;
}

function wireMessage(message: ChatMessage): object {
  const { role, content } = message;
  if (message.role === "tool") return { role, content, tool_call_id: message.callId };
  if (message.role !== "assistant") return { role, content };
  const calls = message.toolCalls?.map(({ id, name, input }) => ({
    id,
    type: "function",
    function: { name, arguments: input },
  }));
  return { role, content, ...message.reasoning?.fields, tool_calls: calls?.length ? calls : undefined };
}

/** Accepts a string, or a JSON value that a person wrote where the format expects a string of JSON. */
const textOrJson = z.pipe(
  z.unknown(),
  z.transform((value) => (typeof value === "string" ? value : JSON.stringify(value))),
);
const call = z.object({ name: z.string(), arguments: z.prefault(textOrJson, {}) });

const completion = z.object({
  choices: z.tuple(
    [
      z.object({
        finish_reason: z.nullish(z.string()),
        message: z.looseObject({
          content: z.nullish(z.string()),
          refusal: z.nullish(z.string()),
          tool_calls: z.nullish(z.array(z.object({ id: z.optional(z.string()), function: call }))),
        }),
      }),
    ],
    z.unknown(),
  ),
  // Invalid token counts are ignored, so that the reply need not be paid for again.
  usage: z.catch(
    z.nullish(z.partial(z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }))),
    null,
  ),
});

/** A line as OpenAI writes it, or the short form for replies by hand: `reply`, `tool_calls` or both. */
export const resultLine = z.object({
  custom_id: z.string(),
  response: z.nullish(z.object({ status_code: z.optional(z.int()), body: z.optional(z.unknown()) })),
  error: z.optional(z.unknown()),
  reply: z.optional(textOrJson),
  tool_calls: z.optional(z.array(call)),
});

export type ResultLine = z.output<typeof resultLine>;

const MODEL = "The batch model";

/**
 * Returns the line's reply, or an error that would only come again, such as a refusal. Undefined means that the
 * request is worth sending again.
 */
export function replyIn(line: ResultLine, request: ChatRequest): ChatReply | ModelError | undefined {
  const statusCode = line.response?.status_code;
  if (line.error || (statusCode ?? 200) !== 200) {
    const responseBody = line.error ? { error: line.error } : line.response?.body;
    const error = classify({ statusCode, responseBody }, { name: MODEL });
    return error.isAboutRequest ? error : undefined;
  }
  const byHand = { content: line.reply, tool_calls: line.tool_calls?.map((each) => ({ function: each })) };
  const { data } = completion.safeParse(line.response?.body ?? { choices: [{ message: byHand }] });
  if (!data) return undefined;
  const [{ message, finish_reason: reason }] = data.choices;
  if (message.refusal) return ContentRefusal.by(MODEL, "refusal");
  if (reason === "content_filter") return ContentRefusal.by(MODEL, reason);
  if (typeof message.content !== "string" && !message.tool_calls) return undefined;
  const text = message.content ?? "";
  const toolCalls = (message.tool_calls ?? []).map(({ id, function: { name, arguments: input } }, place) => ({
    id: id ?? `call_${line.custom_id.slice(-8)}_${place}`,
    name,
    input,
  }));
  const counted = { input: data.usage?.prompt_tokens, output: data.usage?.completion_tokens };
  const tokens = tokensOf(counted, request, { text, toolCalls });
  const reasoning = request.tools && reasoningFields(message);
  return { text, toolCalls, reasoning, cutShort: reason === "length", tokens, milliseconds: null };
}
