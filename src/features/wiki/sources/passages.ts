/**
 * Stores a source's text as a file of passages that Obsidian can link to. A passage's id is a hash of its
 * text, so after a correction the citations of unchanged passages still resolve, and the others do not.
 */
import { hexDigest } from "../../../core/digest.ts";
import type { Span } from "../../../core/memory.ts";
import { splitSentences } from "../../../core/text/sentences.ts";
import { splitPassages } from "../../../core/text/split.ts";
import type { Document } from "../../../formats/documents/index.ts";
import { splitPage } from "../pages/front-matter.ts";
import { plain } from "../pages/inline.ts";
import { fenceEnd, HEADING } from "../pages/sentences.ts";

/** `start` and `end` are offsets into the file of the text. */
export interface Passage extends Span {
  citation: string;
  /** Obsidian's id of the block. */
  block: string;
  /** As Markdown. */
  text: string;
  /** The page or the time in the original: "p. 3", "12:05". */
  label: string | null;
  /** The headings above the passage, outermost first. Passages of one section share the array. */
  headings: string[];
}

/** Characters of a source that a model is given at once. */
export const PART = 48_000;
const PASSAGE = 1_000;
/** Code and tables are not cut, up to this length. */
const LONGEST_WHOLE = 8_000;

const BLOCK_ID = /(?: |\n\n)\^([a-z\d]{5})$/gm;
const LABEL = /^\n*(?:###### (.+)\n\n)?/;
/** Matches the blocks, such as lists and tables, whose id Obsidian requires on a line of its own. */
const STRUCTURED = /^\s*(?:[-*+>|#]|\d+[.)]|```|~~~)|\n/;

export function renderPassages({ text, marks, format }: Document): string {
  const taken = new Set<string>();
  const repeats = new Map<string, number>();
  const pageStarts = format === "pdf" ? marks.map(({ start }) => start) : [];
  let [mark, shown] = [-1, -1];
  const blocks = splitIntoBlocks(text).flatMap((block) => splitBlock(text, block, pageStarts));
  const rendered = blocks.map(({ start, end }) => {
    while (marks[mark + 1]?.start <= start) mark++;
    const label = mark === shown ? "" : `###### ${marks[mark].label}\n\n`;
    shown = mark;
    const words = text
      .slice(start, end)
      .replace(/^#{6}(?= )/, "#####")
      .replace(/\^[a-z\d]{5}$/gm, "\\$&");
    repeats.set(words, (repeats.get(words) ?? 0) + 1);
    const id = freshId(`${repeats.get(words)} ${words}`, 5, taken);
    return `${label}${words}${STRUCTURED.test(words) ? "\n\n" : " "}^${id}\n`;
  });
  return rendered.join("\n");
}

export function passagesIn(file: string, key: string): Passage[] {
  let position = splitPage(file).head.length;
  let label: string | null = null;
  let headings: string[] = [];
  const byLevel: string[] = [];
  const ids = [...file.matchAll(BLOCK_ID)].filter(({ index }) => index >= position);
  return ids.map(({ 0: written, 1: block, index: end }) => {
    const [lead = "", newLabel] = LABEL.exec(file.slice(position, end)) ?? [];
    const start = position + lead.length;
    const text = file.slice(start, end);
    position = end + written.length;
    label = newLabel ?? label;
    const [, level, heading] = HEADING.exec(text) ?? [];
    if (level) {
      byLevel.length = level.length;
      byLevel[level.length - 1] = plain(heading);
      headings = byLevel.filter(Boolean);
    }
    return { citation: `${key}-${block}`, block, text, start, end, label, headings };
  });
}

/** Groups passages into parts that a model can read at once. */
export function partsOf<Each extends { text: string }>(passages: Each[]): Each[][] {
  const parts: Each[][] = [];
  let size = Infinity;
  for (const passage of passages) {
    size += passage.text.length;
    if (size > PART) {
      parts.push([]);
      size = passage.text.length;
    }
    parts[parts.length - 1].push(passage);
  }
  return parts;
}

/** Derives an alphanumeric id from a text that is not yet in `taken`, and adds it to `taken`. */
export function freshId(text: string, length: number, taken: Set<string>): string {
  for (let digest = hexDigest(text, 12); ; digest = hexDigest(digest, 12)) {
    const id = Number.parseInt(digest, 16).toString(36).padStart(length, "0").slice(-length);
    if (taken.has(id)) continue;
    taken.add(id);
    return id;
  }
}

/** Splits a text at blank lines, except inside fenced code. A heading is a block by itself. */
function splitIntoBlocks(text: string): Span[] {
  const lines = text.split("\n");
  const blocks: Span[] = [];
  let isOpen = false;
  for (let index = 0, start = 0; index < lines.length; ) {
    const last = Math.min(fenceEnd(lines, index), lines.length - 1);
    const end = start + lines.slice(index, last + 1).join("\n").length;
    const [isBlank, standsAlone] = [lines[index].trim() === "", last > index || HEADING.test(lines[index])];
    if (isOpen && !isBlank && !standsAlone) blocks[blocks.length - 1].end = end;
    else if (!isBlank) blocks.push({ start, end });
    isOpen = !isBlank && !standsAlone;
    [index, start] = [last + 1, end + 1];
  }
  return blocks;
}

/**
 * Splits a block into passages of whole sentences. A page break starts a new passage, so that each sentence
 * is cited with the page that it begins on.
 */
function splitBlock(text: string, { start, end }: Span, pageStarts: number[]): Span[] {
  const block = text.slice(start, end);
  if (/^\s*(```|~~~|\|)/.test(block) && block.length <= LONGEST_WHOLE) return [{ start, end }];
  const pageBreaks = pageStarts.filter((at) => at > start && at < end);
  if (pageBreaks.length === 0 && block.length <= PASSAGE) return [{ start, end }];
  const within = (outer: number, span: Span): Span => ({ start: outer + span.start, end: outer + span.end });
  const sentences = splitSentences(block)
    .map((span) => within(start, span))
    .flatMap((span) =>
      span.end - span.start <= PASSAGE
        ? [span]
        : splitPassages(text.slice(span.start, span.end)).map((piece) => within(span.start, piece)),
    );
  const passages: Span[] = [];
  for (const sentence of sentences) {
    const last = passages.at(-1);
    const fits = last && sentence.end - last.start <= PASSAGE;
    if (fits && !pageBreaks.some((at) => at > last.start && at <= sentence.start)) last.end = sentence.end;
    else passages.push(sentence);
  }
  return passages;
}
