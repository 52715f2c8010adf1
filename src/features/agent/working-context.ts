import { loadTokenCounter } from "../../core/text/tokens.ts";
import type { ChatMessage } from "../../models/chat/types.ts";
import { chooseKept, type Weigh } from "./choose-kept.ts";
import { lostFrom, neededFor, type Sentence, sentencesOf } from "./essentials.ts";
import {
  callsOf,
  type Exchange,
  exchangesOf,
  isFixed,
  type Part,
  partsOf,
  sizeOf,
  without,
} from "./exchanges.ts";
import type { Transcript } from "./loop.ts";
import { byWords, type Similarity } from "./similarity.ts";
import { type Brief, extract, summaryMessage } from "./summary.ts";

export const FILTER_THRESHOLD = 0.6;
/** A summary aims at this share of what it stands for. */
const SUMMARY_SHARE = 1 / 3;
export const HOUSEKEEPING = ["summarize_context", "filter_context"];

/** The optional models that a working context can use. */
export interface Aids {
  similarity?: Similarity;
  /** An empty text leaves the summary to extraction. */
  summarise?(text: string, brief: Brief): Promise<string>;
  weigh?: Weigh;
}

export interface Change {
  /** How many messages or retrieved memories were removed. */
  removed: number;
  /** How many were spared, or sentences put back, because the question needs their names or numbers. */
  spared: number;
  tokensSaved: number;
}

/** The messages that a model is shown. Every cut keeps the originals, and can be undone. */
export class WorkingContext implements Transcript {
  readonly #aids: Aids;
  readonly #originals: ChatMessage[];
  readonly #before: { shown: ChatMessage[]; added: number }[] = [];
  #shown: ChatMessage[];
  #asked: ChatMessage | undefined;

  constructor(messages: readonly ChatMessage[] = [], aids: Aids = {}) {
    this.#originals = [...messages];
    this.#shown = [...messages];
    this.#aids = aids;
  }

  add(message: ChatMessage): void {
    this.#originals.push(message);
    this.#shown.push(message);
  }

  /**
   * Adds a question, which stays current until the next `ask`. By default the last user message is current.
   */
  ask(question: string): void {
    this.#asked = { role: "user", content: question };
    this.add(this.#asked);
  }

  /** What to send to the model. A call that only tidied the context is shown until something follows it. */
  view(): ChatMessage[] {
    return this.#exchanges().flat();
  }

  /** Every message that was ever added, as it was. */
  originals(): ChatMessage[] {
    return [...this.#originals];
  }

  /** What a filter or a summary may remove. */
  parts(): Part[] {
    return this.#removable().flatMap(partsOf);
  }

  async tokens(): Promise<number> {
    return sizeOf(this.view(), await loadTokenCounter());
  }

  /**
   * Removes the parts whose similarity to any criterion is at least `threshold`. `closest` is the highest
   * similarity below it.
   */
  async filter(
    criteria: string | string[],
    threshold = FILTER_THRESHOLD,
  ): Promise<Change & { closest: number }> {
    const texts = [...new Set(this.parts().map(({ text }) => text))];
    const scores = await (this.#aids.similarity ?? byWords)([criteria].flat(), texts);
    const close = new Set(texts.filter((_, place) => scores[place] >= threshold));
    const closest = scores.reduce((most, score) => (score < threshold ? Math.max(most, score) : most), 0);
    const change = await this.#cut((exchanges) => {
      const matched = this.#removable(exchanges)
        .flatMap(partsOf)
        .filter(({ text }) => close.has(text));
      const lost = this.#lostWithout(matched, exchanges, []);
      const removed = matched.filter(({ text }) => !lost.some((sentence) => text.includes(sentence.text)));
      const shown = exchanges.flatMap((exchange) => without(exchange, removed));
      return { shown, removed: removed.length, spared: matched.length - removed.length };
    });
    return { ...change, closest };
  }

  /** Puts one summary in the place of all the messages, or of the last few, unless it would be no shorter. */
  async summarise(last = Number.POSITIVE_INFINITY): Promise<Change> {
    const count = await loadTokenCounter();
    const span = takeLast(this.#removable(), last);
    const texts = span.flatMap(partsOf).map(({ text }) => text);
    const size = sizeOf(span.flat(), count);
    const brief = { question: this.#question()?.content ?? "", tokens: Math.ceil(size * SUMMARY_SHARE) };
    const written = span.length > 0 && (await this.#aids.summarise?.(texts.join("\n"), brief));
    const draft =
      written || extract(texts, brief, neededFor(brief.question, texts.flatMap(sentencesOf)), count);
    const covered = new Set(span.flat());
    return this.#cut((exchanges) => {
      const gone = exchanges.filter(([first]) => covered.has(first));
      const lost = this.#lostWithout(gone.flatMap(partsOf), exchanges, [draft]);
      const text = [draft, ...lost.map((sentence) => sentence.text)].join("\n").trim();
      const summary = summaryMessage(text);
      if (text === "" || sizeOf([summary], count) >= sizeOf(gone.flat(), count))
        return { shown: exchanges.flat(), removed: 0, spared: 0 };
      const shown = exchanges.flatMap((each) =>
        each === gone[0] ? [summary] : covered.has(each[0]) ? [] : each,
      );
      return { shown, removed: gone.flat().length, spared: lost.length };
    });
  }

  /** Cuts the context down to `budget` tokens, and gives it. */
  async fit(budget: number): Promise<ChatMessage[]> {
    const whole = this.view();
    const added = this.#originals.length;
    const kept = await chooseKept(whole, budget, this.#question(), this.#aids.weigh);
    if (whole.some((message, place) => message !== kept[place]))
      this.#show([...kept, ...this.#originals.slice(added)]);
    return kept;
  }

  /** Takes back the latest filter, summary or fit, and keeps what was added since. False if there was none. */
  undo(): boolean {
    const before = this.#before.pop();
    if (before) this.#shown = [...before.shown, ...this.#originals.slice(before.added)];
    return before !== undefined;
  }

  /** Applies an edit. `edit` is synchronous and sees the latest context, since tools may run concurrently. */
  async #cut(
    edit: (exchanges: Exchange[]) => Omit<Change, "tokensSaved"> & { shown: ChatMessage[] },
  ): Promise<Change> {
    const count = await loadTokenCounter();
    const exchanges = this.#exchanges();
    const { shown, removed, spared } = edit(exchanges);
    if (removed > 0) this.#show(shown);
    return { removed, spared, tokensSaved: sizeOf(exchanges.flat(), count) - sizeOf(shown, count) };
  }

  #show(messages: ChatMessage[]): void {
    this.#before.push({ shown: this.#shown, added: this.#originals.length });
    this.#shown = messages;
  }

  /** The sentences that the question needs, and whose names or numbers would go with these parts. */
  #lostWithout(parts: Part[], exchanges: Exchange[], replacements: string[]): Sentence[] {
    const texts = this.#removable(exchanges)
      .flatMap(partsOf)
      .map(({ text }) => text);
    const needed = neededFor(this.#question()?.content ?? "", texts.flatMap(sentencesOf));
    const gone = new Set(parts.map(({ text }) => text));
    return lostFrom([...texts.filter((text) => !gone.has(text)), ...replacements], needed);
  }

  #exchanges(): Exchange[] {
    return exchangesOf(this.#shown).filter(
      (exchange, place, all) => place === all.length - 1 || !isHousekeeping(exchange),
    );
  }

  #removable(exchanges = this.#exchanges()): Exchange[] {
    const question = this.#question();
    return exchanges.filter((exchange) => !isFixed(exchange, question) && !isHousekeeping(exchange));
  }

  #question(): ChatMessage | undefined {
    return this.#asked ?? this.#originals.findLast(({ role }) => role === "user");
  }
}

function isHousekeeping(exchange: Exchange): boolean {
  const calls = callsOf(exchange);
  return calls.length > 0 && calls.every(({ name }) => HOUSEKEEPING.includes(name));
}

/** The exchanges that hold the last `count` messages. */
function takeLast(exchanges: Exchange[], count: number): Exchange[] {
  let start = exchanges.length;
  for (let taken = 0; start > 0 && taken < count; ) taken += exchanges[--start].length;
  return exchanges.slice(start);
}
