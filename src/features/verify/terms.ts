import { keywordsOf, type Word } from "../../core/text/analyse.ts";
import { figuresIn } from "./numbers.ts";

/** What a text is matched by: its telling words, and its numbers by their value. */
export function tellingTerms(text: string): Word[] {
  return [
    ...keywordsOf(text).filter(({ term }) => !/^(?:[\d.:/-]+|\d*(?:st|nd|rd|th))$/.test(term)),
    ...figuresIn(text),
  ];
}

export function termSet(text: string): Set<string> {
  return new Set(tellingTerms(text).map(({ term }) => term));
}
