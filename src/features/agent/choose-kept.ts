import { BethinkError } from "../../core/errors.ts";
import { loadTokenCounter, type TokenCounter } from "../../core/text/tokens.ts";
import type { ChatMessage } from "../../models/chat/types.ts";
import { neededFor, type Sentence, sentencesOf } from "./essentials.ts";
import { type Exchange, exchangesOf, isFixed, sizeOf, textOf } from "./exchanges.ts";
import { extract, summaryMessage } from "./summary.ts";

/** The share of the free room that is set aside for a summary of what is dropped. */
const SUMMARY_SHARE = 0.2;

/** How much each text is worth keeping; the higher, the sooner. Undefined leaves it to recency. */
export type Weigh = (texts: string[], question: string) => Promise<number[] | undefined>;

/**
 * The messages that stay within a budget, in order. What is fixed always does; then the latest of the others and
 * those that the question needs; then the weightiest or the latest. Sentences of the rest make a summary.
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
  const loose = exchanges.filter((exchange) => !isFixed(exchange, question));
  const fixedSize = sizeOf(messages, count) - sizeOf(loose.flat(), count);
  if (fixedSize > budget) {
    throw new BethinkError(
      "invalid",
      `The system message and the current question take ${fixedSize} tokens, and the budget is ${budget}.`,
    );
  }

  const asked = question?.content ?? "";
  const texts = loose.map(textOf);
  const needed = neededFor(asked, texts.flatMap(sentencesOf));
  const weights = await weigh?.(texts, asked);
  const isNeeded = (place: number): boolean =>
    place === loose.length - 1 || needed.some(({ text }) => texts[place].includes(text));
  const ranked = loose
    .map((exchange, place) => ({ exchange, needed: isNeeded(place), weight: weights?.[place] ?? place }))
    .sort((a, b) => Number(b.needed) - Number(a.needed) || b.weight - a.weight);

  const dropped = new Set<Exchange>();
  let room = budget - fixedSize;
  const reserve = room * SUMMARY_SHARE;
  for (const { exchange, needed } of ranked) {
    const size = sizeOf(exchange, count);
    if (size <= room - (needed ? 0 : reserve)) room -= size;
    else dropped.add(exchange);
  }

  const gone = loose.filter((exchange) => dropped.has(exchange));
  const summary = summaryWithin(room, gone.map(textOf), asked, needed, count);
  return exchanges.flatMap((exchange) =>
    exchange === gone[0] ? summary : dropped.has(exchange) ? [] : exchange,
  );
}

function summaryWithin(
  room: number,
  texts: string[],
  question: string,
  needed: Sentence[],
  count: TokenCounter,
): ChatMessage[] {
  // Sentences may take more tokens joined than apart, so the message itself is measured.
  for (let tokens = room - sizeOf([summaryMessage("")], count); ; ) {
    const text = extract(texts, { question, tokens }, needed, count);
    if (text === "") return [];
    const summary = [summaryMessage(text)];
    const excess = sizeOf(summary, count) - room;
    if (excess <= 0) return summary;
    tokens -= excess;
  }
}
