import { keywordsOf, type Word } from "../../core/text/analyse.ts";
import { figuresIn } from "./numbers.ts";

/** Returns the terms that a text is matched by: its keywords, and its numbers by value. */
export function tellingTerms(text: string): Word[] {
  return [
    ...keywordsOf(text).filter(({ term }) => !/^(?:[\d.:/-]+|\d*(?:st|nd|rd|th))$/.test(term)),
    ...figuresIn(text),
  ];
}

export function termSet(text: string): Set<string> {
  return new Set(tellingTerms(text).map(({ term }) => term));
}

/** The terms of a text that are no month and hold no number: of "CRC-32", only "crc". */
export function wordSet(text: string): Set<string> {
  return new Set([...termSet(text)].filter((term) => !isFigure(term) && !/\d/.test(term)));
}

export function isFigure(term: string): boolean {
  return /^(?:number|month) /.test(term);
}

export function countShared(terms: Iterable<string>, others: Set<string>): number {
  return [...terms].filter((term) => others.has(term)).length;
}

export function hasAll(terms: Set<string>, wanted: Iterable<string>): boolean {
  return [...wanted].every((term) => terms.has(term));
}
