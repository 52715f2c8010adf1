import { ModelError } from "../../models/chat/types.ts";
import type { Chat } from "../../runs/chat.ts";

export function isOverflow(error: unknown): error is ModelError {
  return error instanceof ModelError && error.failure === "overflow";
}

/** Wraps a chat so that a request which overflows its context goes to the larger model, if there is one. */
export function orLarger(chat: Chat, larger: Chat | undefined): Chat {
  if (!larger) return chat;
  const reply: Chat["reply"] = (key, request) =>
    chat.reply(key, request).catch((error) => {
      if (isOverflow(error)) return larger.reply(key, request);
      throw error;
    });
  return { ...chat, reply };
}
