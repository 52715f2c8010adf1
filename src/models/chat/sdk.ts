/** Makes one attempt at a call through the AI SDK's model interface, in any of its versions 2 to 4. */
import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3GenerateResult,
  LanguageModelV3Message,
} from "@ai-sdk/provider";
import { COMPATIBLE, type SdkModel } from "./providers.ts";
import { type ChatMessage, type ChatReply, type ChatRequest, type ToolCall, tokensOf } from "./types.ts";

type Generated = Pick<LanguageModelV3GenerateResult, "content" | "finishReason" | "usage">;

export async function generate(
  given: SdkModel,
  request: ChatRequest,
  abortSignal: AbortSignal,
  onText?: (text: string) => void,
): Promise<ChatReply> {
  const model = given as LanguageModelV3;
  const options = { ...toCallOptions(request, model), abortSignal };
  const start = performance.now();
  const generated = onText ? await stream(model, options, onText) : await model.doGenerate(options);
  return { ...toReply(generated, request), milliseconds: performance.now() - start };
}

async function stream(
  model: LanguageModelV3,
  options: LanguageModelV3CallOptions,
  onText: (text: string) => void,
): Promise<Generated> {
  const content: Generated["content"] = [];
  for await (const part of (await model.doStream(options)).stream) {
    if (part.type === "error") throw part.error;
    if (part.type === "finish") return { ...part, content };
    if (part.type === "tool-call") content.push(part);
    if (part.type === "text-delta") {
      content.push({ type: "text", text: part.delta });
      onText(part.delta);
    }
  }
  throw new Error("The reply broke off.");
}

function toCallOptions(
  { messages, tools, schema, maxTokens }: ChatRequest,
  { provider }: LanguageModelV3,
): LanguageModelV3CallOptions {
  return {
    prompt: messages.map(toSdkMessage),
    maxOutputTokens: maxTokens,
    tools: tools?.map(({ name, description, parameters }) => ({
      type: "function",
      name,
      description,
      inputSchema: parameters as object,
    })),
    // Small local models need output constrained to the schema. Hosted models follow the prompt, and their
    // providers differ in which schemas they accept.
    ...(schema &&
      provider.startsWith(COMPATIBLE) && {
        responseFormat: { type: "json", schema: schema as object },
        providerOptions: { openaiCompatible: { strictJsonSchema: false } },
      }),
  };
}

function toSdkMessage(message: ChatMessage): LanguageModelV3Message {
  const text = { type: "text" as const, text: message.content };
  switch (message.role) {
    case "system":
      return { role: "system", content: message.content };
    case "user":
      return { role: "user", content: [text] };
    case "assistant": {
      const calls = (message.toolCalls ?? []).map(({ id, name, input, provider }) => ({
        type: "tool-call" as const,
        toolCallId: id,
        toolName: name,
        input: parseToolInput(input),
        providerOptions: provider,
      }));
      return { role: "assistant", content: message.content === "" ? calls : [text, ...calls] };
    }
    case "tool": {
      const { callId: toolCallId, name: toolName, content: value } = message;
      const output = { type: "text" as const, value };
      return { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] };
    }
  }
}

/** Providers refuse a history with a malformed call in it, even one that their own model made. */
function parseToolInput(input: string): object {
  try {
    const value = JSON.parse(input);
    return value?.constructor === Object ? value : {};
  } catch {
    return {};
  }
}

function toReply(
  { content, finishReason, usage }: Generated,
  request: ChatRequest,
): Omit<ChatReply, "milliseconds"> {
  // Version 2 has plain values where later ones have objects.
  const reason = typeof finishReason === "object" ? finishReason.unified : finishReason;
  const [input, output] = [usage.inputTokens, usage.outputTokens].map((count) =>
    typeof count === "object" ? count.total : count,
  );
  if (reason === "error" || reason === "content-filter") throw new Error(`The reply ended with: ${reason}.`);
  const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
  const toolCalls = content
    .filter((part) => part.type === "tool-call")
    .map(({ toolCallId: id, toolName: name, input, providerMetadata }) => ({
      id,
      name,
      input,
      provider: providerMetadata as ToolCall["provider"],
    }));
  const tokens = tokensOf({ input, output }, request, { text, toolCalls });
  return { text, toolCalls, cutShort: reason === "length", tokens };
}
