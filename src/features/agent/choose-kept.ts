import { BethinkError } from "../../core/errors.ts";
import { loadTokenCounter, type TokenCounter } from "../../core/text/tokens.ts";
import type { ChatMessage } from "../../models/chat/types.ts";
import { neededFor, type Sentence, sentencesOf } from "./essentials.ts";
import { type Exchange, exchangesOf, isFixed, sizeOf, textOf } from "./exchanges.ts";
import { extract, summaryMessage } from "./summary.ts";

/** The share of the free tokens that is reserved for a summary of the dropped messages. */
const SUMMARY_SHARE = 0.2;

/** Scores how much each text is worth keeping. If it returns undefined, the most recent texts are kept. */
export type Weigh = (texts: string[], question: string) => Promise<number[] | undefined>;

/**
 * Chooses the messages that fit a budget, in order. Fixed messages always stay. Next come the latest exchange
 * and those that the question needs, then the rest by weight or recency. Dropped ones are summarised.
 */
export async function chooseKept(
  messages: ChatMessage[],
  budget: number,
  question: ChatMessage | undefined,
  weigh?: Weigh,
): Promise<ChatMessage[]> {
  if (!(budget >= 0)) throw new BethinkError("invalid", "The budget must be a number of tokens, 0 or more.");
  const count = await loadTokenCounter();
  if (sizeOf(messages, count) <= budget) return [...messages];
  const exchanges = exchangesOf(messages);
  const removable = exchanges.filter((exchange) => !isFixed(exchange, question));
  const fixedSize = sizeOf(messages, count) - sizeOf(removable.flat(), count);
  if (fixedSize > budget) {
    throw new BethinkError(
      "invalid",
      `The system message and the current question take ${fixedSize} tokens, and the budget is ${budget}.`,
    );
  }

  const asked = question?.content ?? "";
  const texts = removable.map(textOf);
  const needed = neededFor(asked, texts.flatMap(sentencesOf));
  const weights = await weigh?.(texts, asked);
  const isNeeded = (place: number): boolean =>
    place === removable.length - 1 || needed.some(({ text }) => texts[place].includes(text));
  const ranked = removable
    .map((exchange, place) => ({ exchange, needed: isNeeded(place), weight: weights?.[place] ?? place }))
    .sort((a, b) => Number(b.needed) - Number(a.needed) || b.weight - a.weight);

  const dropped = new Set<Exchange>();
  let tokensLeft = budget - fixedSize;
  const reserve = tokensLeft * SUMMARY_SHARE;
  for (const { exchange, needed } of ranked) {
    const size = sizeOf(exchange, count);
    if (size <= tokensLeft - (needed ? 0 : reserve)) tokensLeft -= size;
    else dropped.add(exchange);
  }

  const gone = removable.filter((exchange) => dropped.has(exchange));
  const summary = summaryWithin(tokensLeft, gone.map(textOf), asked, needed, count);
  return exchanges.flatMap((exchange) =>
    exchange === gone[0] ? summary : dropped.has(exchange) ? [] : exchange,
  );
}

function summaryWithin(
  tokensLeft: number,
  texts: string[],
  question: string,
  needed: Sentence[],
  count: TokenCounter,
): ChatMessage[] {
  // Sentences may take more tokens joined than apart, so the message itself is measured.
  for (let tokens = tokensLeft - sizeOf([summaryMessage("")], count); ; ) {
    const text = extract(texts, { question, tokens }, needed, count);
    if (text === "") return [];
    const summary = [summaryMessage(text)];
    const excess = sizeOf(summary, count) - tokensLeft;
    if (excess <= 0) return summary;
    tokens -= excess;
  }
}
