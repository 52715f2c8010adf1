/** Parses a page for the gates. Every line is a heading, a row of links, or sentences. */
import type { Span } from "../../../core/memory.ts";
import { splitSentences } from "../../../core/text/sentences.ts";
import { isFootnote } from "./footnotes.ts";
import { splitPage } from "./front-matter.ts";
import { CITATION, CODE, citationsIn, LINK, plain } from "./inline.ts";

export interface Sentence extends Span {
  /** The line number, counting from 1. */
  line: number;
  /** The raw Markdown. */
  written: string;
  /** The text without markup. */
  text: string;
  citations: string[];
  /** The nearest heading above the sentence. */
  section: string;
  /** A block quotation or a code block must match its source verbatim. */
  form: "prose" | "quotation" | "code";
}

export interface Outline {
  sentences: Sentence[];
  /** Headings, table headers, and lines of only links or marks. They need no citation. */
  labels: { line: number; written: string }[];
}

/** List marks, quotation marks and task boxes. */
export const LINE_MARKS = /^(?:\s*(?:>|[-*+](?: \[[ x]\])?(?=\s|$)|\d{1,9}[.)](?=\s|$)))*\s*/;
export const HEADING = /^(#{1,6})\s+(.*)/;
export const TABLE_RULE = /^\s*\|[\s:|-]*-[\s:|-]*$/;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
export const QUOTATION = /“[^“”]*”|"[^"]*"|「[^「」]*」|«[^«»]*»/g;
const CITATIONS = new RegExp(`(?: ?${CITATION.source})+`, "g");
const CITED_FENCE = new RegExp(`^( *(?:\`{3,}|~{3,})) *(${CITATIONS.source}) *$`, "gm");
const STOP = /[.!?…。！？।؟]["'”’»」)*_]{0,4}$/;

export function sentencesOf(page: string): Sentence[] {
  return outlineOf(page).sentences;
}

export function outlineOf(page: string): Outline {
  const { sentences, labels }: Outline = { sentences: [], labels: [] };
  const lines = page.split("\n");
  const { head } = splitPage(page);
  let section = "";
  for (let index = head.split("\n").length - 1, start = head.length; index < lines.length; ) {
    const last = fenceEnd(lines, index);
    const written = lines.slice(index, last + 1).join("\n");
    const place = { line: index + 1, section };
    const heading = HEADING.exec(written);
    if (last > index) {
      const text = lines.slice(index + 1, last).join("\n");
      const citations = sentences.at(-1)?.citations ?? [];
      sentences.push({
        ...place,
        start,
        end: start + written.length,
        written,
        text,
        citations,
        form: "code",
      });
    } else if (isOnlyCitations(written)) {
      const before = sentences.at(-1);
      if (before && page.slice(before.end, start).trim() === "")
        sentences[sentences.length - 1] = extend(before, page.slice(before.end, start + written.length));
      else labels.push({ line: index + 1, written });
    } else if (heading || isLabel(written, lines[index + 1])) {
      section = heading ? plain(heading[2]) : section;
      labels.push({ line: index + 1, written });
    } else if (!isFootnote(written)) {
      sentences.push(...parseLine(written, start).map((sentence) => ({ ...place, ...sentence })));
    }
    start += written.length + 1;
    index = last + 1;
  }
  return { sentences, labels };
}

/**
 * Returns the index of the line that closes the fence opened by `lines[first]`, or `lines.length` if it is
 * never closed. Returns `first` if that line opens no fence.
 */
export function fenceEnd(lines: string[], first: number): number {
  const fence = FENCE.exec(lines[first])?.[1];
  if (fence === undefined) return first;
  const closing = new RegExp(`^\\s*${fence}${fence[0]}*\\s*$`);
  let last = first + 1;
  while (last < lines.length && !closing.test(lines[last])) last++;
  return last;
}

/** Whether a code block has citations of its own, on a line below it. Otherwise it shares those above it. */
export function hasOwnCitations({ form, written }: Sentence): boolean {
  return form !== "code" || isOnlyCitations(written.slice(written.lastIndexOf("\n") + 1));
}

/** Moves citations off a closing fence, where Markdown would not end the block, to the line below. */
export function withFencesClosed(markdown: string): string {
  return markdown.replace(CITED_FENCE, "$1\n$2");
}

function isOnlyCitations(line: string): boolean {
  return citationsIn(line).length > 0 && line.replace(LINE_MARKS, "").replace(CITATIONS, "").trim() === "";
}

/** Gives a sentence the line of citations that follows it. */
function extend(sentence: Sentence, below: string): Sentence {
  const own = hasOwnCitations(sentence) ? sentence.citations : [];
  return {
    ...sentence,
    end: sentence.end + below.length,
    written: sentence.written + below,
    citations: [...new Set([...own, ...citationsIn(below)])],
  };
}

function isLabel(line: string, next = ""): boolean {
  if (/^>\s*\[!\w+\]/.test(line) || (line.startsWith("|") && TABLE_RULE.test(next))) return true;
  return line.trim() !== "" && !hasWords(line.replace(LINE_MARKS, "").replace(LINK, ""));
}

function parseLine(line: string, offset: number): Omit<Sentence, "line" | "section">[] {
  const marks = LINE_MARKS.exec(line)?.[0] ?? "";
  const content = line.slice(marks.length).trimEnd();
  const spans = content.startsWith("|") ? [{ start: 0, end: content.length }] : findSentenceSpans(content);
  return spans.map(({ start, end }) => {
    const written = content.slice(start, end);
    const text = plain(written);
    const at = offset + marks.length;
    const form = marks.includes(">") ? "quotation" : "prose";
    return { start: at + start, end: at + end, written, text, citations: citationsIn(written), form };
  });
}

/**
 * Splits a line into sentences. A sentence includes the citations that follow it, and never ends inside a
 * link, code or a quotation.
 */
function findSentenceSpans(line: string): Span[] {
  const fill = (text: string): string => "X".repeat(text.length);
  const masked = line
    .replace(CODE, fill)
    .replace(LINK, fill)
    .replace(QUOTATION, (quoted) => quoted.replace(/[.!?…。！？](?!.$)/g, ","));
  const spans: Span[] = [];
  let start = 0;
  const cutAt = (end: number): void => {
    const piece = masked.slice(start, end).replace(CITATIONS, fill);
    spans.push(
      ...splitSentences(piece).map((span) => ({ start: start + span.start, end: start + span.end })),
    );
    start = end;
  };
  for (const { 0: group, index } of masked.matchAll(CITATIONS)) {
    if (!STOP.test(line.slice(Math.max(start, index - 5), index))) continue;
    cutAt(index);
    start = index + group.length;
    if (spans.length > 0) spans[spans.length - 1].end = start;
  }
  cutAt(masked.length);
  return spans;
}

export function hasWords(text: string): boolean {
  return /[\p{L}\p{N}]/u.test(text);
}
