import { asData, DATA_NOTICE } from "../../core/prompt.ts";
import type { TokenCounter } from "../../core/text/tokens.ts";
import {
  type ChatMessage,
  type ChatRequest,
  readsAsRefusal,
  withoutReasoning,
} from "../../models/chat/types.ts";
import type { Chat } from "../../runs/chat.ts";
import { unlessRefused } from "../../runs/refusals.ts";
import { type Sentence, sentenceOf, sentencesOf } from "./essentials.ts";

export interface Brief {
  question: string;
  /** The most that the summary should take. */
  tokens: number;
}

export function summaryMessage(text: string): ChatMessage {
  return { role: "user", content: asData("summary", text) };
}

/**
 * Extracts the most informative sentences per token, verbatim and in order. Those in `first` take priority.
 */
export function extract(texts: string[], brief: Brief, first: Sentence[], count: TokenCounter): string {
  const asked = [...sentenceOf(brief.question).terms];
  const wanted = new Set(first.map(({ text }) => text));
  const ranked = [...new Map(texts.flatMap(sentencesOf).map((each) => [each.text, each])).values()]
    .map(({ text, terms, details }) => {
      const size = count(text) + 1;
      const worth = 2 * asked.filter((term) => terms.has(term)).length + details.length;
      return { text, size, worth: worth / Math.sqrt(size), wanted: Number(wanted.has(text)) };
    })
    .sort((a, b) => b.wanted - a.wanted || b.worth - a.worth);
  const chosen = new Set<string>();
  let tokensLeft = brief.tokens;
  for (const { text, size } of ranked) {
    if (size > tokensLeft) continue;
    chosen.add(text);
    tokensLeft -= size;
  }
  const lines = texts.map((text) => sentencesOf(text).filter((sentence) => chosen.delete(sentence.text)));
  return lines.flatMap((line) => line.map(({ text }) => text).join(" ") || []).join("\n");
}

/** Returns an empty text if the model refuses or is cut off, which leaves the summary to extraction. */
export async function summariseWith(chat: Chat, key: string, text: string, brief: Brief): Promise<string> {
  const instructions = [
    `Summarise the conversation in at most ${Math.ceil(brief.tokens * 0.7)} words, for someone who must answer the question.`,
    "Keep every name, number and date that bears on it exactly as written. Add nothing, and do not answer it.",
    DATA_NOTICE,
  ];
  const request: ChatRequest = {
    messages: [
      { role: "system", content: instructions.join("\n") },
      { role: "user", content: `${asData("conversation", text)}\n${asData("question", brief.question)}` },
    ],
  };
  const outcome = await unlessRefused(chat.steps, key, () => chat.reply(key, request));
  if ("refusal" in outcome || outcome.value.cutShort || readsAsRefusal(outcome.value.text)) return "";
  return withoutReasoning(outcome.value.text).trim();
}
