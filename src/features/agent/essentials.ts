/** The names and numbers that a question needs, which no cut of the context may lose. */
import { keywordsOf, type Word } from "../../core/text/analyse.ts";
import { splitSentences } from "../../core/text/sentences.ts";

/** Up to this many tied sentences are all kept, since they may give conflicting answers. */
const MOST_TIES = 3;
const REMEMBERED_TEXTS = 2000;

export interface Sentence {
  text: string;
  terms: Set<string>;
  /** The terms that are names or numbers. */
  details: string[];
}

const analysed = new Map<string, Sentence[]>();

/** Splits a text into analysed sentences. Results are cached, as the same context is trimmed repeatedly. */
export function sentencesOf(text: string): Sentence[] {
  if (analysed.size >= REMEMBERED_TEXTS) analysed.clear();
  const sentences =
    analysed.get(text) ?? splitSentences(text).map(({ start, end }) => sentenceOf(text.slice(start, end)));
  analysed.set(text, sentences);
  return sentences;
}

export function sentenceOf(text: string): Sentence {
  const words = keywordsOf(text);
  return {
    text,
    terms: new Set(words.map(({ term }) => term)),
    details: words.filter(isDetail).map(({ term }) => term),
  };
}

function isDetail({ source }: Word): boolean {
  return /^\p{Lu}|\d/u.test(source);
}

/**
 * The fewest sentences that cover the question's words, best first. One counts only if it adds a name or
 * number of the question, or two of its other words.
 */
export function neededFor(question: string, sentences: Sentence[]): Sentence[] {
  const { terms, details } = sentenceOf(question);
  const enough = Math.min(2, Math.max(1, terms.size));
  const needed: Sentence[] = [];
  for (let open = [...terms]; ; ) {
    const gains = sentences.map((sentence) =>
      open.reduce(
        (gain, term) => gain + (sentence.terms.has(term) ? (details.includes(term) ? 2 : 1) : 0),
        0,
      ),
    );
    const most = gains.reduce((a, b) => Math.max(a, b), 0);
    if (most < enough) return needed;
    const best = sentences.filter((_, place) => gains[place] === most).slice(-MOST_TIES);
    needed.push(...best);
    open = open.filter((term) => !best.some((sentence) => sentence.terms.has(term)));
  }
}

/** Returns the needed sentences that have a name or number missing from all of the texts. */
export function lostFrom(texts: string[], needed: Sentence[]): Sentence[] {
  const left = texts.flatMap(sentencesOf);
  return needed.filter(({ details }) => details.some((term) => !left.some(({ terms }) => terms.has(term))));
}
