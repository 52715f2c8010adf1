/** Splits a source's passages into the sentences and rows that a page can quote. */
import { asText, cite, plain } from "../pages/inline.ts";
import { HEADING, hasWords, LINE_MARKS, sentencesOf, TABLE_RULE } from "../pages/sentences.ts";
import { isLeadIn, splitQuotable, withoutImages } from "../sources/quotable.ts";
import type { Cited } from "../vault/state.ts";

const LIST_MARK = /^\s*(?:[-*+]|\d{1,9}[.)])\s/;
const OPEN_TASK = /^\s*[-*+] \[ \]/m;
const STOP = /[.!?。！？।؟]["'”’»」)]*$/;
/** Matches the headings of front and back matter, such as references and contents. */
const FRONT_OR_BACK_MATTER =
  /^[\d. ]*(?:references|bibliography|index|(?:table of )?contents|acknowledge?ments)$|free documentation license/i;
/** Matches the opening words of a sentence that depends on the one before it. */
const DEPENDENT_OPENING =
  /^(?:It|Its|This|These|That|Those|They|Their|He|She|His|Her|However|But|And|Also|Thus|Then|Otherwise|For example|Such|Here|So)\b|\b(?:these|those|this)\b/;
/** Matches a heading or an introduction under which sentences do not state what is so. */
const DISOWNS =
  /\b(?:myths?|misconceptions?|false|untrue|wrong|rejected|roadmap|planned|to[- ]?do|wish ?list|non-goals|hypothetical)\b/i;

export interface Quote {
  text: string;
  passage: Cited;
  /** Set if it begins an item of a list. */
  opensItem?: boolean;
  /** For a table row, its cells and those of the table's header. */
  row?: { cells: string[]; head: string[] };
}

/** Lists the sentences and table rows that could be quoted verbatim. */
export function quotesIn(passages: Cited[]): Quote[] {
  return passages
    .filter(
      (passage) =>
        !HEADING.test(passage.text) && !/^\s*(```|~~~)/.test(passage.text) && !isDecoration(passage),
    )
    .flatMap((passage) =>
      (rowsIn(passage.text) ?? sentencesIn(passage.text)).map((quote) => ({ ...quote, passage })),
    )
    .filter(({ text }) => hasWords(text));
}

/** Whether a passage has images, badges or the tags that lay them out. */
function isDecoration({ text }: Cited): boolean {
  return withoutImages(text) !== text;
}

export function isBackMatter({ headings }: Cited): boolean {
  return headings.some((heading) => FRONT_OR_BACK_MATTER.test(heading));
}

function sentencesIn(markdown: string): Omit<Quote, "passage">[] {
  return splitQuotable(plain(markdown)).map((sentence) => ({
    text: sentence.replace(LINE_MARKS, "").replace(/\s+/g, " "),
    opensItem: LIST_MARK.test(sentence),
  }));
}

function rowsIn(markdown: string): Omit<Quote, "passage">[] | undefined {
  const [first, rule = "", ...rows] = markdown.split("\n");
  if (!TABLE_RULE.test(rule)) return undefined;
  const splitCells = (line: string): string[] =>
    line
      .trim()
      .replace(/^\||\|$/g, "")
      .split(/(?<!\\)\|/)
      .map((cell) => plain(cell).replace(/\s+/g, " "));
  const head = splitCells(first);
  return rows.map(splitCells).map((cells) => ({ text: `| ${cells.join(" | ")} |`, row: { cells, head } }));
}

/** Whether a quote is a full sentence, and not a fragment of a table, a formula or a table of contents. */
export function isProse({ text, passage }: Quote): boolean {
  if (isBackMatter(passage)) return false;
  const letters = text.length - (text.match(/[^\p{L}\p{M} ]/gu)?.length ?? 0);
  const isLongEnough = text.length >= (/[\u3000-\u9fff]/.test(text) ? 10 : 25);
  return isLongEnough && STOP.test(text) && letters > 0.75 * text.length && !/\. ?\. ?\. ?\./.test(text);
}

/** Leaves out the passages that would mislead without the heading or the introduction above them. */
export function standingAlone(passages: Cited[]): Cited[] {
  let isDisowned = false;
  return passages.filter(({ text, headings }) => {
    if (HEADING.test(text)) isDisowned = false;
    isDisowned ||= text.split("\n").some((line) => isLeadIn(line) && DISOWNS.test(line));
    return !isDisowned && !headings.some((heading) => DISOWNS.test(heading)) && !OPEN_TASK.test(text);
  });
}

export function leans({ text }: Quote): boolean {
  return DEPENDENT_OPENING.test(text);
}

export function isWholeSentence({ text }: Quote): boolean {
  return STOP.test(text);
}

/** Whether the quote, once written to a page, would be parsed back as the same single sentence. */
export function survivesOnPage(quote: Quote): boolean {
  return quote.row !== undefined || readsAs(asText(quote.text), quote);
}

export function readsAs(markdown: string, { text, passage }: Quote): boolean {
  const read = sentencesOf(markdown + cite([passage.citation]));
  return read.length === 1 && read[0].text === text && read[0].form === "prose";
}
