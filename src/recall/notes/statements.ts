import type { Span } from "../../core/memory.ts";
import { splitSentences } from "../../core/text/sentences.ts";
import { joinLists } from "./lists.ts";

/** A longer sentence is cut, as dictated text often has no full stops. */
const LONGEST = 260;
/** The places to cut a long sentence, best first. */
const CLAUSE_EDGES = [
  /[;；] ?|,? (?=(?:oh and|and also|also|anyway|by the way|btw|plus)\b)/gi,
  /, (?=(?:and|but|so|which)\b)/g,
  /,\s|[，、]| (?=(?:and|but|so)\b)/g,
  /\s/g,
];

/** The sentences of a message, each short enough to quote. A short list counts as one with its introduction. */
export function splitStatements(text: string): Span[] {
  const sentences = splitSentences(text, { casual: true }).flatMap((sentence) => cutLong(text, sentence));
  return joinLists(text, sentences);
}

function cutLong(text: string, { start, end }: Span): Span[] {
  const spans: Span[] = [];
  let from = start;
  while (end - from > LONGEST) {
    const window = text.slice(from, from + LONGEST);
    const edge = CLAUSE_EDGES.map((pattern) =>
      [...window.matchAll(pattern)].findLast(({ index }) => index > LONGEST / 3 && end - from - index > 40),
    ).find(Boolean);
    const length = edge ? edge.index + edge[0].length : window.toWellFormed().replace(/\ufffd$/, "").length;
    spans.push({ start: from, end: from + window.slice(0, length).trimEnd().length });
    from += length;
  }
  return [...spans, { start: from, end }];
}
