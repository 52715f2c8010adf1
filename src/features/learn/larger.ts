import { ModelError } from "../../models/chat/types.ts";
import type { Chat } from "../../runs/chat.ts";

/** Wraps a chat so that a request which overflows its context goes to the larger model, if there is one. */
export function orLarger(chat: Chat, larger: Chat | undefined): Chat {
  if (!larger) return chat;
  const reply: Chat["reply"] = (key, request) =>
    chat.reply(key, request).catch((error) => {
      if (error instanceof ModelError && error.failure === "overflow") return larger.reply(key, request);
      throw error;
    });
  return { ...chat, reply };
}
