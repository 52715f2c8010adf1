/** Chooses the part of a passage that is worth handing over. */

import type { Memory, Span } from "../../core/memory.ts";
import { termsOf } from "../../core/text/analyse.ts";
import { overlap } from "../../recall/notes/find.ts";
import { splitStatements } from "../../recall/notes/statements.ts";
import type { Hit } from "../../recall/rank.ts";

/** A quotation's maximum length in characters, from `doubtful` at relevance 0 to `certain` at relevance 1. */
const LENGTH = { doubtful: 120, certain: 640 };

/**
 * The sentence that best fits the query, and as many of its neighbours as there is room for. If that sentence lies in one of
 * the `shown` spans, another is quoted only if it holds a keyword that those lack.
 */
export function spanToQuote(hit: Hit, { text, kind }: Memory, shown: Span[]): Span | undefined {
  // A part of an attempt would lack its task, or what solved it.
  if (kind === "attempt") return shown.length > 0 ? undefined : { start: 0, end: text.length };
  const { entry, candidate, relevance, updated } = hit;
  const matched = new Set(termsOf(hit.matched().join(" ")));
  const notes = [...updated.map(({ successor }) => successor), ...candidate.notes];
  const sentences = splitStatements(text.slice(entry.start, entry.end)).map(({ start, end }) => {
    const span = { start: entry.start + start, end: entry.start + end };
    const words = new Set(termsOf(text.slice(span.start, span.end)).filter((term) => matched.has(term)));
    const place = notes.findIndex((note) => overlap(note, span));
    const asNote = place < 0 ? 0 : notes[place].lasting * (place === 0 ? 1.2 : 0.6);
    return { ...span, words, worth: asNote + (candidate.coverage * words.size) / Math.max(matched.size, 1) };
  });
  const isShown = ({ start, end }: Span): boolean =>
    shown.some((each) => each.start <= start && end <= each.end);
  const byWorth = sentences.toSorted((a, b) => b.worth - a.worth);
  const covered = new Set(sentences.filter(isShown).flatMap(({ words }) => [...words]));
  const best = byWorth.find(
    (each, place) => !isShown(each) && (place === 0 || [...each.words].some((word) => !covered.has(word))),
  );
  if (!best) return undefined;
  let first = sentences.indexOf(best);
  let last = first;

  // A note is quoted whole, with the sentence that leads into it.
  const note = notes.find((each) => overlap(each, sentences[first]));
  while (note && first > 0 && overlap(note, sentences[first - 1])) first--;
  while (note && last + 1 < sentences.length && overlap(note, sentences[last + 1])) last++;

  const maxLength = LENGTH.doubtful + (LENGTH.certain - LENGTH.doubtful) * relevance;
  for (;;) {
    const [before, after] = [sentences[first - 1], sentences[last + 1]];
    const fitsBefore = before !== undefined && sentences[last].end - before.start <= maxLength;
    const fitsAfter = after !== undefined && after.end - sentences[first].start <= maxLength;
    if (fitsBefore && (!fitsAfter || before.worth > after.worth)) first--;
    else if (fitsAfter) last++;
    else return { start: sentences[first].start, end: sentences[last].end };
  }
}
