import { BethinkError } from "../../core/errors.ts";
import type { JsonSchema } from "../../core/json-schema.ts";
import type { Json } from "../../core/memory.ts";

export type ChatMessage =
  | { role: "system" | "user"; content: string }
  | { role: "assistant"; content: string; toolCalls?: ToolCall[] }
  | { role: "tool"; content: string; callId: string; name: string };

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote it, so it may not be JSON. */
  input: string;
  /** What the provider wants back with the call, such as Gemini's thought signature. */
  provider?: Record<string, Record<string, Json>>;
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

export type Failure =
  /** The server is down, slow or busy. */
  | "outage"
  /** The server rejected the key, the model or the request. */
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
