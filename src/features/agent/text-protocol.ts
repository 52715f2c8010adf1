import { parseAction, toolsAsText } from "../../models/chat/text-tools.ts";
import type { Chat } from "../../runs/chat.ts";
import type { Decide } from "./loop.ts";

/** A chat model that has no tool calls of its own, and writes one action a turn as text. */
export function byText(chat: Chat, maxTokens?: number): Decide {
  return async (key, messages, tools) => {
    const { text } = await chat.reply(key, { messages: toolsAsText(messages, tools), maxTokens });
    return parseAction(text, `call_${messages.length}`, tools);
  };
}
