import type * as z from "zod/mini";
import { BethinkError } from "../core/errors.ts";
import { inputSchemaOf } from "../core/json-schema.ts";
import { validate } from "../core/validate.ts";
import { parseJson } from "../formats/json.ts";
import {
  type ChatReply,
  type ChatRequest,
  ContentRefusal,
  ModelError,
  readsAsRefusal,
  withoutReasoning,
} from "../models/chat/types.ts";
import type { Chat } from "./chat.ts";

export interface StructuredRequest<Schema extends z.ZodMiniObject> {
  system: string;
  prompt: string;
  /** Refinements are checked too. Their messages are sent to the model in the one request for a repair. */
  schema: Schema;
  /** The schema shown to the model, if it is stricter than `schema`. OpenAI accepts no optional fields. */
  asked?: z.ZodMiniObject;
  maxTokens?: number;
}

/** A reply that fits a schema, after at most one repair. */
export function structured<Schema extends z.ZodMiniObject>(
  chat: Chat,
  key: string,
  request: StructuredRequest<Schema>,
): Promise<z.output<Schema>> {
  return untilReadable(chat, key, (round) => askAndRepair(chat, round, request));
}

export type Reading<Value> = { value: Value } | { problem: string };

/**
 * Rejects with a `ModelError` if what `ask` gets cannot be read. The journal would only give the same reply
 * again, so once the run has failed and is resumed, `ask` is given a fresh key.
 */
export async function untilReadable<Value>(
  { name, steps }: Chat,
  key: string,
  ask: (key: string) => Promise<Reading<Value>>,
): Promise<Value> {
  for (let round = 0; ; round++) {
    const reading = await ask(`${key}/${round}`);
    if ("value" in reading) return reading.value;
    if ((await steps.step(`${key}/${round}/rejected`, () => steps.failures)) === steps.failures) {
      throw new ModelError("unreadable", `${name} gave no usable reply. ${reading.problem}`);
    }
  }
}

async function askAndRepair<Schema extends z.ZodMiniObject>(
  chat: Chat,
  key: string,
  { system, prompt, schema, asked = schema, maxTokens }: StructuredRequest<Schema>,
): Promise<Reading<z.output<Schema>>> {
  const shape = inputSchemaOf(asked);
  const form = `Reply with one JSON object and nothing else. It must fit this JSON Schema:\n${JSON.stringify(shape)}`;
  const request: ChatRequest = {
    messages: [
      { role: "system", content: `${system}\n\n${form}` },
      { role: "user", content: prompt },
    ],
    schema: shape,
    maxTokens,
  };
  const first = await chat.reply(key, request);
  const reading = parseReply(first, schema);
  if ("value" in reading) return reading;
  const messages: ChatRequest["messages"] = [
    ...request.messages,
    { role: "assistant", content: first.text || "(nothing)" },
    { role: "user", content: `${reading.problem}\nReply again, with the whole corrected JSON object alone.` },
  ];
  const second = await chat.reply(`${key}/repair`, { ...request, messages });
  const repaired = parseReply(second, schema);
  if ("problem" in repaired && [first, second].some(({ text }) => readsAsRefusal(text)))
    throw ContentRefusal.by(chat.name, "it declined in words");
  return repaired;
}

function parseReply<Schema extends z.ZodMiniObject>(
  { text, cutShort }: ChatReply,
  schema: Schema,
): Reading<z.output<Schema>> {
  // Models put a code fence or a sentence around the object.
  const answer = withoutReasoning(text);
  const object = answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1);
  try {
    const json = parseJson(
      object,
      cutShort ? "The reply was cut off for length" : "The reply is not a JSON object",
    );
    return { value: validate(schema, json, "The reply is not as asked") };
  } catch (error) {
    if (error instanceof BethinkError) return { problem: error.message };
    throw error;
  }
}
