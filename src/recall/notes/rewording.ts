/** Compares two notes that are worded alike, such as "I live in Lisbon" and "I live in Porto". */
import type { NoteContext } from "./context.ts";
import { CUES } from "./cues.ts";

/** The most words in which two notes may differ, and still be one sentence with another detail. */
const DETAIL = 3;
/** Matches an opening that allows only one value at a time, such as "I live in". */
const HOLDS_ONE =
  /(?:\b(?:is|are)(?: (?:on|at|in|called|named|set to))?|\b(?:liv|work|bas|host|deploy|stor|run)\w* (?:in|at|on|for|to))$/;
/** A number, or a word for "now" or "not". */
const CONTRADICTS =
  /\d|n['’]t$|^(?:now|not?|never|jetzt|nun|nicht|kein\w*|ahora|ya|maintenant|pas|agora|não|ora|non|nu|niet|теперь|сейчас|не)$/;

/** Counts the words that two notes share at the start, and of the remaining words, at the end. */
export function sharedEnds(older: NoteContext, newer: NoteContext): { opening: number; ending: number } {
  const opening = commonPrefixLength(older.words, newer.words);
  const [before, after] = [older, newer].map(({ words }) => words.slice(opening).reverse());
  return { opening, ending: commonPrefixLength(before, after) };
}

/**
 * What the newer note does, if it is the older sentence with another detail. A home or a port number has one value, so
 * another "replaces" it. A second allergy or a second rule "adds" to the first.
 */
export function effectOfRewording(older: NoteContext, newer: NoteContext): "replaces" | "adds" | undefined {
  const { opening, ending } = sharedEnds(older, newer);
  const details = [older, newer].map(({ words }) => words.slice(opening, words.length - ending));
  if (opening === 0 || details.some(({ length }) => length > Math.min(DETAIL, opening + ending + 1)))
    return undefined;
  const contradicts =
    details.flat().some((word) => CONTRADICTS.test(word)) || CUES["has changed"].test(newer.text);
  return contradicts || HOLDS_ONE.test(older.words.slice(0, opening).join(" ")) ? "replaces" : "adds";
}

function commonPrefixLength(one: string[], other: string[]): number {
  const differs = one.findIndex((word, place) => word !== other[place]);
  return differs < 0 ? one.length : differs;
}
