import type { Period } from "../core/memory.ts";
import { DAY } from "../core/text/dates.ts";

const WEEK = 7 * DAY;
/** A longer period gets no terms, because it would match too much to be useful. */
const LONGEST = 15 * WEEK;

/**
 * A term for each week that a period touches, so that postings find what happened in it.
 * They only propose candidates: ranking compares the exact times.
 */
export function calendarTerms({ since, until }: Period): string[] {
  if (until - since > LONGEST) return [];
  const first = Math.floor(since / WEEK);
  const last = Math.floor((until - 1) / WEEK);
  return Array.from({ length: last - first + 1 }, (_, place) => `week ${first + place}`);
}
