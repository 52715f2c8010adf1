import type { Awaitable } from "./dialect.ts";

/**
 * A row of the keyword index is numbered `passage * LENGTHS + length`, so that a posting brings its
 * passage's length along and scoring needs no second look-up.
 */
export const LENGTHS = 1024;
export const KEYWORD_ROW = `(id * ${LENGTHS} + CASE WHEN length < ${LENGTHS} THEN length ELSE ${LENGTHS - 1} END)`;

/** A passage, and how many terms it has. */
export interface KeywordEntry {
  id: number;
  length: number;
}

export function keywordRow({ id, length }: KeywordEntry): number {
  return id * LENGTHS + Math.min(length, LENGTHS - 1);
}

/** An engine's keyword index. A passage's tokens are those of `termToken`, joined by spaces. */
export interface Keywords {
  add(passage: KeywordEntry, tokens: string): Awaitable<unknown>;
  remove(passage: KeywordEntry): Awaitable<unknown>;
  /** The tokens that a passage was added with, unless they are lost. */
  tokens(passage: KeywordEntry): Awaitable<string | undefined>;
  /** For each token, the row of each of its occurrences, in ascending order. */
  occurrences(tokens: string[]): Awaitable<number[][]>;
  /** Makes the postings anew from the tokens of the passages that exist, and drops those of any other. */
  rebuild(): Awaitable<unknown>;
}
