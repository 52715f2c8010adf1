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
