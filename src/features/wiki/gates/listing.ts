/** Numbered lists of sentences, which a reviewer must answer in full. */
import * as z from "zod/mini";

export const MOST_AT_ONCE = 80;

/** Checks that a reply has exactly one entry for each number from 1 to `count`. */
export function exactlyThese(count: number): z.core.$ZodCheck<{ sentence: number }[]> {
  const isWhole = (entries: { sentence: number }[]): boolean =>
    entries.length === count &&
    entries
      .map(({ sentence }) => sentence)
      .sort((a, b) => a - b)
      .every((number, place) => number === place + 1);
  return z.refine(
    isWhole,
    count === 0 ? "must be empty" : `must have one entry for each sentence from 1 to ${count}`,
  );
}
