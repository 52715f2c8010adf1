/** Makes one attempt at a call through the AI SDK's model interface, in any of its versions 2 to 4. */
import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3GenerateResult,
  LanguageModelV3Message,
} from "@ai-sdk/provider";
import * as z from "zod/mini";
import { portableSchema } from "../../core/tool-input.ts";
import { COMPATIBLE, type SdkModel } from "./providers.ts";
import {
  type ChatMessage,
  type ChatRequest,
  type Generate,
  type Generation,
  type ProviderData,
  parseToolInput,
  type Reasoning,
  reasoningFields,
  tokensOf,
} from "./types.ts";

type Generated = Pick<LanguageModelV3GenerateResult, "content" | "finishReason" | "usage" | "response">;

/** Finish reasons of compatible servers that the SDK does not know. */
const OTHER_REASONS = {
  refusal: /^(content_filter|sensitive|refusal)/,
  length: /^(model_length|max_(output_)?tokens|model_context_window_exceeded|length)/i,
  outage: /^(error|insufficient_system_resource)/,
};

export function sdkClient(given: SdkModel): Generate {
  const model = given as LanguageModelV3;
  return async (request, abortSignal, onText) => {
    const options = { ...toCallOptions(request, model), abortSignal };
    const generated = onText ? await stream(model, options, onText) : await model.doGenerate(options);
    return toGeneration(generated, request, model);
  };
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
  { provider, modelId }: LanguageModelV3,
): LanguageModelV3CallOptions {
  const isResponses = provider.endsWith(".responses");
  const isGemini = /gemini/i.test(modelId) || provider.startsWith("google");
  return {
    prompt: messages.map(toSdkMessage),
    maxOutputTokens: maxTokens,
    tools: tools?.map(({ name, description, parameters }) => ({
      type: "function",
      name,
      description,
      inputSchema: (isGemini ? portableSchema(parameters) : parameters) as object,
      // Left to itself, the Responses API makes a schema strict, so that the model must fill every optional field.
      ...(isResponses && { strict: false }),
    })),
    // The Responses API keeps what it is sent unless told not to.
    ...(isResponses && { providerOptions: { openai: { store: false } } }),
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
      const { parts = [], ofText, fields } = message.reasoning ?? {};
      const thoughts = parts.map(({ text, provider }) => ({
        type: "reasoning" as const,
        text,
        providerOptions: provider,
      }));
      const said = message.content === "" ? [] : [{ ...text, providerOptions: ofText }];
      const calls = (message.toolCalls ?? []).map(({ id, name, input, provider }) => ({
        type: "tool-call" as const,
        toolCallId: id,
        toolName: name,
        input: parseToolInput(input),
        // The SDK saves a compatible server's thought signature under that server's name, and looks under Google's.
        providerOptions: provider?.[COMPATIBLE] ? { google: provider[COMPATIBLE] } : provider,
      }));
      const providerOptions = fields && { openaiCompatible: fields };
      return { role: "assistant", content: [...thoughts, ...said, ...calls], providerOptions };
    }
    case "tool": {
      const { callId: toolCallId, name: toolName, content: value } = message;
      const output = { type: "text" as const, value };
      return { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] };
    }
  }
}

function toGeneration(generated: Generated, request: ChatRequest, model: LanguageModelV3): Generation {
  const { content, finishReason, usage } = generated;
  // Version 2 has plain values where later ones have objects.
  const reason = typeof finishReason === "object" ? finishReason.unified : finishReason;
  const raw = finishReason?.raw ?? "";
  const [input, output] = [usage.inputTokens, usage.outputTokens].map((count) =>
    typeof count === "object" ? count.total : count,
  );
  if (reason === "content-filter" || OTHER_REASONS.refusal.test(raw))
    return { refusal: raw === "" || raw === "stop" ? "refusal" : raw };
  if (reason === "error" || OTHER_REASONS.outage.test(raw))
    throw new Error(`The reply ended with: ${raw || reason}.`);
  const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
  const toolCalls = content
    .filter((part) => part.type === "tool-call")
    .map(({ toolCallId: id, toolName: name, input, providerMetadata }) => ({
      id,
      name,
      input,
      provider: providerMetadata as ProviderData | undefined,
    }));
  const tokens = tokensOf({ input, output }, request, { text, toolCalls });
  const reasoning = request.tools && findReasoning(generated, model);
  const cutShort = reason === "length" || OTHER_REASONS.length.test(raw);
  return { text, toolCalls, reasoning, cutShort, tokens };
}

const completion = z.object({ choices: z.array(z.object({ message: z.record(z.string(), z.unknown()) })) });

function findReasoning(
  { content, response }: Generated,
  { provider }: LanguageModelV3,
): Reasoning | undefined {
  // The SDK would send any reasoning back as `reasoning_content`, which servers that use another name refuse.
  if (provider.startsWith(COMPATIBLE))
    return reasoningFields(completion.safeParse(response?.body).data?.choices[0]?.message ?? {});
  const parts = content
    .filter((part) => part.type === "reasoning")
    .map(({ text, providerMetadata }) => ({ text, provider: providerMetadata as ProviderData | undefined }));
  const ofText = content.findLast((part) => part.type === "text")?.providerMetadata as
    | ProviderData
    | undefined;
  return parts.length > 0 || ofText ? { parts, ofText } : undefined;
}
