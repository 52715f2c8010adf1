/**
 * A client of Ollama's own chat API. Its endpoint for OpenAI's clients cannot set the context, and cuts a longer
 * prompt without a word.
 */
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import * as z from "zod/mini";
import { classify } from "../failures.ts";
import { postJson } from "../post-json.ts";
import type { Endpoint } from "./providers.ts";
import {
  type ChatMessage,
  type ChatRequest,
  type Generate,
  type Generation,
  ModelError,
  parseToolInput,
  tokensOf,
} from "./types.ts";

/** Tokens that are left for a reply, and for the reasoning before it, if the request sets no limit. */
const REPLY_ROOM = 4_096;
/** Prose has about four bytes to a token. Digits and ids can have as few as one. */
const BYTES_PER_TOKEN = { usual: 3, least: 1 };
/** No prompt is cut to fewer tokens than this, so a lower count is not taken for a cut. */
const SHORTEST_CUT = 1_024;

const chunk = z.object({
  error: z.optional(z.string()),
  message: z.optional(
    z.object({
      content: z.nullish(z.string()),
      thinking: z.nullish(z.string()),
      tool_calls: z.nullish(
        z.array(
          z.object({
            id: z.optional(z.string()),
            function: z.object({ name: z.string(), arguments: z.optional(z.unknown()) }),
          }),
        ),
      ),
    }),
  ),
  done: z.optional(z.boolean()),
  done_reason: z.optional(z.string()),
  prompt_eval_count: z.optional(z.number()),
  eval_count: z.optional(z.number()),
});

type Chunk = z.output<typeof chunk>;

export function ollamaClient(model: string, { baseURL }: Endpoint): Generate {
  const url = `${baseURL.replace(/\/v1$/, "")}/api/chat`;
  // Ollama loads the model again whenever the context changes, so the context grows by doubling and never shrinks.
  let context = Number.parseInt(process.env.OLLAMA_CONTEXT_LENGTH ?? "", 10) || REPLY_ROOM;

  return async (request, signal, onText) => {
    async function attempt(bytesPerToken: number): Promise<Generation> {
      context = growToFit(context, request, bytesPerToken);
      const body = { model, ...toBody(request, context), stream: onText !== undefined };
      const chunks = await readChunks(await postJson(url, body, { signal }), onText);
      requireWholePrompt(model, request, chunks);
      return toGeneration(request, chunks);
    }
    const tried = growToFit(context, request, BYTES_PER_TOKEN.usual);
    return attempt(BYTES_PER_TOKEN.usual).catch((error) => {
      const mayFit = growToFit(tried, request, BYTES_PER_TOKEN.least) > tried;
      const isRejected =
        !(error instanceof ModelError) && classify(error, { name: model }).failure === "overflow";
      if (mayFit && isRejected) return attempt(BYTES_PER_TOKEN.least);
      throw error;
    });
  };
}

function growToFit(context: number, request: ChatRequest, bytesPerToken: number): number {
  const prompt = Buffer.byteLength(JSON.stringify([request.messages, request.tools])) / bytesPerToken;
  const needed = prompt + (request.maxTokens ?? REPLY_ROOM);
  return needed <= context ? context : 2 ** Math.ceil(Math.log2(needed));
}

function toBody({ messages, tools, schema, maxTokens }: ChatRequest, context: number): object {
  return {
    messages: messages.map(toWireMessage),
    tools: tools?.map((tool) => ({ type: "function", function: tool })),
    format: schema,
    options: { num_ctx: context, num_predict: maxTokens },
    // Ollama lowers the context to what the model was trained for. With these, a longer prompt is then an error.
    truncate: false,
    shift: false,
  };
}

function toWireMessage(message: ChatMessage): object {
  const { role, content } = message;
  if (message.role === "tool")
    return { role, content, tool_name: message.name, tool_call_id: message.callId };
  if (message.role !== "assistant") return { role, content };
  const calls = message.toolCalls?.map(({ id, name, input }) => ({
    id,
    function: { name, arguments: parseToolInput(input) },
  }));
  return { role, content, tool_calls: calls, thinking: message.reasoning?.parts?.[0]?.text };
}

/** A streamed reply is one JSON object to a line, and any other is a single object. */
async function readChunks(response: Response, onText?: (text: string) => void): Promise<Chunk[]> {
  const lines =
    onText && response.body
      ? createInterface({ input: Readable.from(response.body) })
      : [await response.text()];
  const chunks: Chunk[] = [];
  for await (const line of lines) {
    if (line.trim() === "") continue;
    const { data } = chunk.safeParse(JSON.parse(line));
    if (!data || data.error) throw new Error(data?.error ?? "The reply is not in Ollama's form.");
    if (data.message?.content) onText?.(data.message.content);
    chunks.push(data);
  }
  if (!chunks.at(-1)?.done) throw new Error("The reply broke off.");
  return chunks;
}

/** Older releases ignore `truncate`. A word is at least one token, so a count below the words shows a cut. */
function requireWholePrompt(model: string, { messages }: ChatRequest, chunks: Chunk[]): void {
  const read = chunks.at(-1)?.prompt_eval_count ?? 0;
  const words = messages.reduce(
    (sum, { content }) => sum + (content.match(/(?<!\S)\p{L}/gu)?.length ?? 0),
    0,
  );
  if (read < SHORTEST_CUT || read >= words) return;
  throw new ModelError(
    "overflow",
    `ollama/${model} read only ${read} tokens of a prompt of ${words} words. Use a model with a longer context.`,
  );
}

function toGeneration(request: ChatRequest, chunks: Chunk[]): Generation {
  const messages = chunks.flatMap(({ message }) => message ?? []);
  const text = messages.map(({ content }) => content).join("");
  const thinking = messages.map((message) => message.thinking).join("");
  const toolCalls = messages
    .flatMap(({ tool_calls: calls }) => calls ?? [])
    .map(({ id = `call_${randomUUID()}`, function: { name, arguments: input } }) => ({
      id,
      name,
      input: JSON.stringify(input ?? {}),
    }));
  const { done_reason: reason, prompt_eval_count: input, eval_count: output } = chunks[chunks.length - 1];
  return {
    text,
    toolCalls,
    reasoning: request.tools && thinking ? { parts: [{ text: thinking }] } : undefined,
    cutShort: reason === "length",
    tokens: tokensOf({ input, output }, request, { text, toolCalls }),
  };
}
