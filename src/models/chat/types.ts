import { BethinkError } from "../../core/errors.ts";
import type { JsonSchema } from "../../core/json-schema.ts";
import type { Json } from "../../core/memory.ts";

export type ChatMessage =
  | { role: "system" | "user"; content: string }
  | { role: "assistant"; content: string; toolCalls?: ToolCall[]; reasoning?: Reasoning }
  | { role: "tool"; content: string; callId: string; name: string };

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote it, so it may not be JSON. */
  input: string;
  /** What the provider wants back with the call, such as Gemini's thought signature. */
  provider?: ProviderData;
}

/** Values that mean something only to a provider, under its name. */
export type ProviderData = Record<string, Record<string, Json>>;

/** A model's reasoning. In a tool loop it goes back with the reply, or some providers refuse the next turn. */
export interface Reasoning {
  parts?: { text: string; provider?: ProviderData }[];
  /** What came with the reply's text, such as the id that ties it to the reasoning. */
  ofText?: ProviderData;
  /** The fields of a Chat Completions message that held the reasoning, since servers differ in their names. */
  fields?: Record<string, Json>;
}

export interface ToolDescription {
  name: string;
  description: string;
  parameters: JsonSchema;
}

export interface ChatRequest {
  messages: ChatMessage[];
  tools?: ToolDescription[];
  /** Sent to servers that can constrain a reply to a schema. The prompt must ask for the schema too. */
  schema?: JsonSchema;
  maxTokens?: number;
}

export interface Tokens {
  input: number;
  output: number;
}

export interface ChatReply {
  text: string;
  toolCalls: ToolCall[];
  /** Kept only if the request offered tools. */
  reasoning?: Reasoning;
  /** Whether the reply was cut off by the limit on output tokens. */
  cutShort: boolean;
  tokens: Tokens;
  /** Null for a reply from a batch. */
  milliseconds: number | null;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** Called with each piece of the reply's text. */
  onText?: (text: string) => void;
}

/** Resolves to a reply, or rejects with a `ModelError`. */
export type Replier = (request: ChatRequest, options: CallOptions) => Promise<ChatReply>;

/** A reply, or the provider's word for why the model or its filter gave none. */
export type Generation = Omit<ChatReply, "milliseconds"> | { refusal: string };

/** Makes one attempt at a call. What it throws is still to be classified. */
export type Generate = (
  request: ChatRequest,
  signal: AbortSignal,
  onText?: (text: string) => void,
) => Promise<Generation>;

export type Failure =
  /** The server is down, slow or busy. */
  | "outage"
  /** The server rejected the key, the model or the request, or the model declined to answer. */
  | "refused"
  /** The request is longer than the model's context. */
  | "overflow"
  /** The reply was not what was asked for, even after a repair. */
  | "unreadable";

/** A model gave no usable reply. That is never a result: it must not be stored or scored as one. */
export class ModelError extends BethinkError {
  readonly failure: Failure;
  /** How long the server asked the client to wait before retrying. */
  readonly retryAfterMs: number | undefined;

  constructor(failure: Failure, message: string, retryAfterMs?: number) {
    super("unavailable", message);
    this.failure = failure;
    this.retryAfterMs = retryAfterMs;
  }

  /** Whether this request would fail again while others succeed, so that a run should go on without it. */
  get isAboutRequest(): boolean {
    return this.failure === "overflow";
  }
}

/** The model, or a filter in front of it, objects to the text of one request. */
export class ContentRefusal extends ModelError {
  constructor(message: string) {
    super("refused", message);
  }

  static by(model: string, reason: string): ContentRefusal {
    return new ContentRefusal(`${model} refused the request, or its content filter did (${reason}).`);
  }

  override get isAboutRequest(): boolean {
    return true;
  }
}

/** Whether a reply is a short refusal in words. Local models, and some hosted ones, do not flag theirs. */
export function readsAsRefusal(text: string): boolean {
  const refusal =
    /^(?:(?:I['’]m|I am) sorry|Sorry|I apologi[sz]e)?[,.]? ?(?:but )?I(?: can['’]t| cannot| won['’]t| will not|(?:['’]m| am) (?:unable|not able) to) (?:help|assist|comply|fulfil|provide|process|do that)/i;
  const said = withoutReasoning(text).trim();
  return said.length < 600 && refusal.test(said);
}

/** Picks out of a Chat Completions message the fields that hold its reasoning. */
export function reasoningFields(message: Record<string, unknown>): Reasoning | undefined {
  const fields = Object.entries(message).filter(
    ([name, value]) => /^reasoning(_content|_details)?$/.test(name) && value !== null,
  );
  return fields.length > 0 ? { fields: Object.fromEntries(fields) as Reasoning["fields"] } : undefined;
}

/** Providers refuse a history with a malformed call in it, even one that their own model made. */
export function parseToolInput(input: string): object {
  try {
    const value = JSON.parse(input);
    return value?.constructor === Object ? value : {};
  } catch {
    return {};
  }
}

/** Some local models put their reasoning in the text, ahead of the reply. */
export function withoutReasoning(text: string): string {
  return text.replace(/^\s*<think>[\s\S]*?(?:<\/think>|$)/, "");
}

/** About four characters to a token: for caps, dry runs and servers that report no usage. */
export function estimateTokens(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / 4);
}

/** What the server counted, or an estimate where it did not. */
export function tokensOf(
  counted: Partial<Tokens>,
  request: ChatRequest,
  { text, toolCalls }: Pick<ChatReply, "text" | "toolCalls">,
): Tokens {
  return {
    input: counted.input ?? estimateTokens(request),
    output: counted.output ?? estimateTokens([text, toolCalls]),
  };
}
