import type { Timestamp } from "../../core/memory.ts";
import { type Tokens, withoutReasoning } from "../../models/chat/types.ts";
import type { Chat } from "../../runs/chat.ts";
import { untilReadable } from "../../runs/structured.ts";
import { type Cited, checkCitations, type NumberedContext } from "./citations.ts";
import { ABSTENTION, answerPrompt } from "./prompt.ts";

export interface Question extends NumberedContext {
  question: string;
  now: Timestamp;
  maxTokens?: number;
}

export interface Generated extends Cited {
  abstained: boolean;
  tokens: Tokens;
  milliseconds: number | null;
}

/**
 * Has a model answer from a context alone. `onText` is given the checked answer piece by piece, and nothing if
 * the model abstains. A reply that is empty or cut off is a `ModelError`.
 */
export async function answerFrom(
  chat: Chat,
  key: string,
  { question, now, maxTokens, ...evidence }: Question,
  onText?: (text: string) => void,
): Promise<Generated> {
  const stream = onText && checkedStream(evidence, onText);
  const request = { messages: answerPrompt(question, evidence.context, now), maxTokens };
  return untilReadable<Generated>(chat, key, async (round) => {
    const { text, cutShort, tokens, milliseconds } = await chat.reply(round, request, stream?.add);
    const said = withoutReasoning(text).trim();
    if (cutShort) return { problem: "The reply was cut off by the limit on its length." };
    if (said === "") return { problem: "The reply was empty." };
    if (abstains(said))
      return { value: { text: "", cited: [], invented: [], abstained: true, tokens, milliseconds } };
    const checked = checkCitations(said, evidence);
    stream?.showUpTo(checked.text);
    return { value: { ...checked, abstained: false, tokens, milliseconds } };
  });
}

function abstains(text: string): boolean {
  return text.replace(/^\W+/, "").toUpperCase().startsWith(ABSTENTION) && !/\[\d/.test(text);
}

/** Holds back whatever may yet turn out to be an abstention, a model's reasoning or a false citation. */
function checkedStream(
  evidence: NumberedContext,
  onText: (text: string) => void,
): Record<"add" | "showUpTo", (text: string) => void> {
  let received = "";
  let shown = 0;
  function showUpTo(text: string): void {
    if (text.length <= shown) return;
    onText(text.slice(shown));
    shown = text.length;
  }
  function add(piece: string): void {
    received += piece;
    const said = withoutReasoning(received).trimStart();
    const opening = said.replace(/^\W+/, "");
    if (opening.length < ABSTENTION.length || opening.toUpperCase().startsWith(ABSTENTION)) return;
    showUpTo(checkCitations(said.replace(/\[[\d,;\s]*$/, "").trimEnd(), evidence).text);
  }
  return { add, showUpTo };
}
