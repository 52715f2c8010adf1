/** The units in which a context is cut. */
import type { TokenCounter } from "../../core/text/tokens.ts";
import type { ChatMessage } from "../../models/chat/types.ts";
import { linesIn, listing, withoutLabel } from "./listing.ts";

/** About what a chat template adds around a message. */
const FRAMING_TOKENS = 4;

/** A message, with the results of its tool calls if it made any. Providers refuse one without the other. */
export type Exchange = ChatMessage[];

/** What can be removed on its own: an exchange, or one line of the memories that it retrieved. */
export interface Part {
  text: string;
  exchange: Exchange;
  line?: string;
}

export function exchangesOf(messages: ChatMessage[]): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const message of messages) {
    if (message.role === "tool" && exchanges.length > 0) exchanges[exchanges.length - 1].push(message);
    else exchanges.push([message]);
  }
  return exchanges;
}

export function callsOf([first]: Exchange): { name: string; input: string }[] {
  return (first.role === "assistant" && first.toolCalls) || [];
}

/** Whether an exchange must stay: a system message, the current question, or a call awaiting its result. */
export function isFixed(exchange: Exchange, question: ChatMessage | undefined): boolean {
  const [first] = exchange;
  return first.role === "system" || first === question || exchange.length <= callsOf(exchange).length;
}

export function textOf(exchange: Exchange): string {
  return exchange.flatMap(({ content }) => content || []).join("\n");
}

export function partsOf(exchange: Exchange): Part[] {
  const listings = exchange.slice(1).map(({ content }) => linesIn(content));
  const lines = listings.flatMap((each) => each ?? []);
  if (lines.length === 0 || listings.includes(undefined)) return [{ text: textOf(exchange), exchange }];
  return lines.map((line) => ({ text: withoutLabel(line), exchange, line }));
}

/** Removes parts from an exchange. A retrieval that loses every line is removed entirely. */
export function without(exchange: Exchange, removed: Part[]): Exchange {
  const gone = removed.filter((part) => part.exchange === exchange).map(({ line }) => line);
  if (gone.length === 0) return exchange;
  if (gone.length === partsOf(exchange).length) return [];
  const [call, ...results] = exchange;
  const rest = (content: string): string[] => (linesIn(content) ?? []).filter((line) => !gone.includes(line));
  return [call, ...results.map((result) => ({ ...result, content: listing(rest(result.content)) }))];
}

const sizes = new WeakMap<ChatMessage, number>();
const surcharges = new WeakMap<ChatMessage, number>();

/** Makes a message cost more than its text, for a part such as an image that the text only stands for. */
export function withSurcharge(message: ChatMessage, tokens: number): ChatMessage {
  surcharges.set(message, tokens);
  return message;
}

export function sizeOf(messages: ChatMessage[], count: TokenCounter): number {
  return messages.reduce((total, message) => {
    const calls = callsOf([message]).map(({ name, input }) => ` ${name} ${input}`);
    const size = sizes.get(message) ?? FRAMING_TOKENS + count(message.content + calls.join(""));
    sizes.set(message, size);
    return total + size + (surcharges.get(message) ?? 0);
  }, 0);
}
