/** Chooses which of a source's sentences to quote on a page. */
import { keywordsOf } from "../../../core/text/analyse.ts";
import { asText, cite, plain } from "../pages/inline.ts";
import { HEADING, LINE_MARKS, sentencesOf, TABLE_RULE } from "../pages/sentences.ts";
import { partsOf } from "../sources/passages.ts";
import { splitQuotable } from "../sources/quotable.ts";
import type { Cited } from "../vault/state.ts";

/** A source of up to this many sentences is quoted whole. A longer one gives `PER_PART` from each part. */
const WHOLE = 120;
const PER_PART = 40;
const LONGEST = 900;

const STOP = /[.!?。！？।؟]["'”’»」)]*$/;
/** Matches the headings of front and back matter, such as references and contents. */
const FRONT_OR_BACK_MATTER =
  /^[\d. ]*(?:references|bibliography|index|(?:table of )?contents|acknowledge?ments)$|free documentation license/i;
/** Matches the opening words of a sentence that depends on the one before it. */
const DEPENDENT_OPENING =
  /^(?:It|Its|This|These|That|Those|They|Their|He|She|His|Her|However|But|And|Also|Thus|Then|Otherwise|For example|Such|Here|So)\b/;

export interface Quote {
  text: string;
  passage: Cited;
  /** Set if the quote is the first of its section, or else of its passage. */
  opens: "section" | "passage" | undefined;
  /** For a table row, its cells and those of the table's header. */
  row?: { cells: string[]; head: string[] };
}

/** Lists the distinct sentences and table rows that could be quoted verbatim. */
export function quotesIn(passages: Cited[]): Quote[] {
  const quotes: Quote[] = [];
  const seen = new Set<string>();
  for (const passage of passages) {
    if (HEADING.test(passage.text) || /^\s*(```|~~~)/.test(passage.text)) continue;
    for (const [place, { text, row }] of (rowsIn(passage.text) ?? sentencesIn(passage.text)).entries()) {
      if (seen.has(text) || text.length > LONGEST || !/\p{L}/u.test(text)) continue;
      seen.add(text);
      const isNewSection = quotes.at(-1)?.passage.headings !== passage.headings;
      quotes.push({
        text,
        row,
        passage,
        opens: isNewSection ? "section" : place === 0 ? "passage" : undefined,
      });
    }
  }
  return quotes;
}

function sentencesIn(markdown: string): Pick<Quote, "text" | "row">[] {
  return splitQuotable(plain(markdown)).map((sentence) => ({
    text: sentence.replace(LINE_MARKS, "").replace(/\s+/g, " "),
  }));
}

function rowsIn(markdown: string): Pick<Quote, "text" | "row">[] | undefined {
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

/** Selects the best quotes, in the source's order. Every part of a long source contributes some. */
export function digestOf(quotes: Quote[]): Quote[] {
  if (quotes.length <= WHOLE) return quotes.filter(survivesOnPage);
  const prose = quotes.filter(isProse);
  return partsOf(prose.length >= PER_PART ? prose : quotes).flatMap((part) => {
    const scores = scoreQuotes(part);
    const ranked = part.toSorted((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0));
    const best = new Set(ranked.slice(0, PER_PART));
    return part.filter((quote) => best.has(quote) && survivesOnPage(quote));
  });
}

/** Whether a quote is a full sentence, and not a fragment of a table, a formula or a table of contents. */
export function isProse({ text, passage }: Quote): boolean {
  if (passage.headings.some((heading) => FRONT_OR_BACK_MATTER.test(heading))) return false;
  const letters = text.length - (text.match(/[^\p{L}\p{M} ]/gu)?.length ?? 0);
  const isLongEnough = text.length >= (/[\u3000-\u9fff]/.test(text) ? 10 : 25);
  return (
    isLongEnough &&
    STOP.test(text) &&
    !/^\p{Ll}/u.test(text) &&
    letters > 0.75 * text.length &&
    !/\. ?\. ?\. ?\./.test(text)
  );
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

/**
 * Scores each quote. Opening a section or passage counts most, and then having words that recur in the part
 * without being everywhere in it.
 */
function scoreQuotes(quotes: Quote[]): Map<Quote, number> {
  const terms = quotes.map(({ text }) => keywordsOf(text).map(({ term }) => term));
  const counts = new Map<string, number>();
  for (const term of terms.flat()) counts.set(term, (counts.get(term) ?? 0) + 1);
  const weightOf = (term: string): number =>
    Math.log(counts.get(term) ?? 1) * Math.log(quotes.length / (counts.get(term) ?? 1));
  return new Map(
    quotes.map((quote, place) => {
      const typical = terms[place].reduce((sum, term) => sum + weightOf(term), 0) / (terms[place].length + 4);
      const position = quote.opens === "section" ? 3 : quote.opens === "passage" ? 1 : 0;
      return [quote, typical + position - (leans(quote) && quote.opens !== "section" ? 3 : 0)];
    }),
  );
}
