import type { Chat } from "../../../runs/chat.ts";
import { fit } from "../../agent/fit.ts";
import { byToolCalls } from "../../agent/loop.ts";
import type { Player } from "./player.ts";

/** Stage 1 tests the store, not the context, so its context is simply trimmed to this many tokens. */
const READING_TOKENS = 8192;

/** A chat model that calls the tools as it sees fit. */
export function chatPlayer(chat: Chat): Player {
  const decide = byToolCalls(chat);
  return {
    writes: true,
    meet:
      ({ stage }) =>
      async (key, messages, tools) =>
        decide(key, stage === 1 ? await fit(messages, READING_TOKENS) : messages, tools),
  };
}
