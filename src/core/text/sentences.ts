import type { Span } from "../memory.ts";

/** Matches sentence-ending punctuation with any closing quotes and brackets, or a line break. */
const EDGE = /[.!?…]["'”’»)\]*_]{0,4}(?:\[\d{1,3}\]){0,9}(?=\s)|[。！？।॥؟۔።។။]+[”’」』）]{0,4}|\n/g;
/** Initials and titles, whose full stop ends no sentence. */
const ABBREVIATION =
  /(?:^|[\s(.])(?:\p{Lu}|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rep|Rev|Col|Lt|Capt|Figs?|vs?|cf|e\.g|i\.e)\.$/u;
/** These end a sentence unless a number follows. */
const BEFORE_NUMBER = /\b(?:Nos?|Vol|pp?|ca?|approx|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)\.$/;
/** What opens a Markdown heading, list item, quotation or table row. */
const BLOCK_MARK = /^(?:#{1,6}\s|[-*+•]\s|\d{1,3}[.)]\s|>|\||```)/;
/** A shorter line was ended by its author, not by the margin. */
const WRAPPED_LINE = 50;
const LOOK_AROUND = 16;

/**
 * The sentences of a text in any script, in order; only white space lies outside them. A heading or list
 * item is a sentence, and lines that were wrapped at a margin are joined. `Intl.Segmenter` does neither, cuts
 * after "Dr.", and on Node 20 takes time by the square of the length.
 *
 * In `casual` text, such as a chat message, a sentence may begin in lower case.
 */
export function splitSentences(text: string, { casual = false } = {}): Span[] {
  const spans: Span[] = [];
  let start = 0;
  let lineStart = 0;
  const cutAt = (end: number): void => {
    const piece = text.slice(start, end);
    if (piece.trim() !== "")
      spans.push({ start: end - piece.trimStart().length, end: start + piece.trimEnd().length });
    start = end;
  };
  for (const { 0: edge, index } of text.matchAll(EDGE)) {
    const end = index + edge.length;
    const after = text.slice(end, end + LOOK_AROUND);
    if (edge === "\n") {
      if (!isWrapped(text.slice(lineStart, index).trim(), after)) cutAt(end);
      lineStart = end;
    } else {
      const next = casual ? after.trimStart().toUpperCase() : after.trimStart();
      if (isStop(text.slice(Math.max(start, end - LOOK_AROUND), end), next)) cutAt(end);
    }
  }
  cutAt(text.length);
  return spans;
}

function isStop(before: string, after: string): boolean {
  if (!/[.!?…]\S*$/.test(before)) return true;
  const isListNumber = /^\s*\d{1,3}\.$/.test(before);
  const isAbbreviation = ABBREVIATION.test(before) || (BEFORE_NUMBER.test(before) && /^\d/.test(after));
  return !isListNumber && !isAbbreviation && !/^(?:[,;:]|\p{Ll}+(?![\p{L}\d]))/u.test(after);
}

function isWrapped(line: string, after: string): boolean {
  const next = after.replace(/^[^\S\n]+/, "");
  if (line === "" || /^[#|]/.test(line) || next.startsWith("\n") || BLOCK_MARK.test(next)) return false;
  return !/[.!?]$/.test(line) && (line.length >= WRAPPED_LINE || /^\p{Ll}/u.test(next));
}
