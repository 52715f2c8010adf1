import { BethinkError } from "../../core/errors.ts";
import type { ChatMessage } from "../../models/chat/types.ts";
import { chooseKept, type Weigh } from "./choose-kept.ts";
import { withSurcharge } from "./exchanges.ts";

/** A model is charged for an image by its pixels, not its bytes. This is about what a large one costs. */
const IMAGE_TOKENS = 1_600;

/** A message of this library, of the AI SDK, or of OpenAI's or Anthropic's API. */
export interface AnyMessage {
  role: string;
  content?: unknown;
}

export type Fitted<Message> = (Message | { role: "user"; content: string })[];

/**
 * Keeps a conversation within `budget` tokens. The system message and the last user message stay, and no tool
 * call is parted from its result. The messages that stay are the very objects given; one summary may join them.
 */
export async function fit<Message extends AnyMessage>(
  messages: readonly Message[],
  budget: number,
  { weigh }: { weigh?: Weigh } = {},
): Promise<Fitted<Message>> {
  if (!Array.isArray(messages) || !messages.every((message) => typeof message?.role === "string")) {
    throw new BethinkError("invalid", "fit takes an array of messages, each with a role and content.");
  }
  const originals = new Map(messages.map((message) => [standInFor(message), message]));
  const standIns = [...originals.keys()];
  const question = standIns.findLast(({ role }) => role === "user");
  const kept = await chooseKept(standIns, budget, question, weigh);
  return kept.map((message) => originals.get(message) ?? { role: "user", content: message.content });
}

function standInFor({ role, content, ...others }: AnyMessage): ChatMessage {
  const blocks: { type?: string; text?: string }[] = Array.isArray(content) ? content : [];
  const { toolCalls, tool_calls } = others as Record<string, unknown[] | undefined>;
  const said = Array.isArray(content) ? blocks.map((block) => block?.text ?? block) : [content ?? []].flat();
  let images = 0;
  const withoutImages = (_key: string, part: unknown): unknown => {
    if (part === null || typeof part !== "object" || !isImage(part)) return part;
    images++;
    return "image";
  };
  const text = [...said, ...(toolCalls ?? tool_calls ?? [])]
    .map((piece) => (typeof piece === "string" ? piece : JSON.stringify(piece, withoutImages)))
    .join("\n");
  const isResult = role === "tool" || blocks.some((block) => block?.type === "tool_result");
  return withSurcharge(toChatMessage(isResult ? "tool" : role, text), images * IMAGE_TOKENS);
}

function isImage(part: unknown): boolean {
  const { type, mediaType } = Object(part);
  return /^(?:image|image_url|input_image)$/.test(type) || /^image\//.test(mediaType);
}

function toChatMessage(role: string, text: string): ChatMessage {
  if (role === "tool") return { role: "tool", content: text, callId: "", name: "" };
  if (role === "system" || role === "developer") return { role: "system", content: text };
  return { role: role === "user" ? "user" : "assistant", content: text };
}
