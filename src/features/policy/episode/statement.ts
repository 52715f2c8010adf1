import { termsOf } from "../../../core/text/analyse.ts";
import type { TokenCounter } from "../../../core/text/tokens.ts";
import { sentenceOf } from "../../agent/essentials.ts";
import { noteOf } from "../tasks.ts";

export interface Wording {
  terms: Set<string>;
  /** The terms that are names or numbers. */
  details: Set<string>;
  /** Neighbouring terms, with stop words left out. */
  pairs: Set<string>;
}

/** One sentence as a player sees it, with no label. */
export interface Statement {
  /** The sentence as it would be stored in a note. */
  text: string;
  tokens: number;
  /** Its place in its piece, from 0. */
  position: number;
  /** The sentence, and its title less any remark in brackets, both in lower case. */
  sentence: string;
  subject: string;
  wording: Wording;
  title: Wording;
}

/** The sentences that arrive together. */
export type Piece = Statement[];

export function pieceOf(title: string, sentences: string[], count: TokenCounter): Piece {
  const subject = title.replace(/\s*\(.*\)$/, "");
  const ofTitle = { subject: subject.toLowerCase(), title: analyseWording(subject) };
  return sentences.map((sentence, position) => {
    const text = noteOf(title, sentence);
    return {
      text,
      tokens: count(text),
      position,
      sentence: sentence.toLowerCase(),
      wording: analyseWording(sentence),
      ...ofTitle,
    };
  });
}

function analyseWording(text: string): Wording {
  const { terms, details } = sentenceOf(text);
  const sequence = termsOf(text).filter((term) => terms.has(term));
  const pairs = sequence.slice(1).map((term, place) => `${sequence[place]} ${term}`);
  return { terms, details: new Set(details), pairs: new Set(pairs) };
}

export function tokensOf(statements: { tokens: number }[]): number {
  return statements.reduce((total, { tokens }) => total + tokens, 0);
}

export function overlap(some: Set<string>, others: Set<string>): number {
  let shared = 0;
  for (const each of some) if (others.has(each)) shared++;
  return shared;
}
