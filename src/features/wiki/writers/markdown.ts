/** Writes quotes as Markdown, with their citations and with links to the pages of their subjects. */
import { groupWhile } from "../../../core/batches.ts";
import { asText, cite, linkTo } from "../pages/inline.ts";
import { isLeadIn } from "../sources/quotable.ts";
import { identityOf } from "../vault/layout.ts";
import { isWholeSentence, type Quote, readsAs } from "./quotes.ts";
import { possibleMentions } from "./subjects.ts";

const LONGEST_HEADING = 90;

/** The pages of subjects, by the identity of each name that they go by. */
export type Pages = Map<string, string>;

export function asHeading(text: string): string {
  return asText(text.slice(0, LONGEST_HEADING).toWellFormed().trim());
}

export function asList(quotes: Quote[], unlinked: Pages): string {
  return quotes.map((each) => `- ${formatQuote(each, unlinked)}`).join("\n");
}

/** Formats quotes in the form that their passages have: paragraphs, lists and tables. Fragments become a list too. */
export function asParagraphs(quotes: Quote[], unlinked: Pages): string {
  const lines = groupWhile(quotes, (line, next) => continuesLine(line[line.length - 1], next));
  const formOf = ([first]: Quote[]): "table" | "paragraph" | "list" =>
    first.row ? "table" : first.opensItem || !endsSentence(first) ? "list" : "paragraph";
  const isOneBlock = (a: Quote[], b: Quote[]): boolean =>
    formOf(a) === formOf(b) && (formOf(a) === "list" || a[0].passage === b[0].passage);
  const join = (line: Quote[]): string => line.map((each) => formatQuote(each, unlinked)).join(" ");
  const render = {
    table: (block: Quote[][]) => asTable(block.flat()),
    list: (block: Quote[][]) => block.map((line) => `- ${join(line)}`).join("\n"),
    paragraph: (block: Quote[][]) => block.map(join).join("\n\n"),
  };
  return groupWhile(lines, ([first], next) => isOneBlock(first, next))
    .map((block) => render[formOf(block[0])](block))
    .join("\n\n");
}

function continuesLine(last: Quote, next: Quote): boolean {
  return (
    last.passage === next.passage &&
    !next.row &&
    !next.opensItem &&
    isWholeSentence(last) &&
    endsSentence(next)
  );
}

function endsSentence(quote: Quote): boolean {
  return isWholeSentence(quote) || isLeadIn(quote.text);
}

function asTable(rows: Quote[]): string {
  const line = (cells: string[] = [], citations = ""): string => `| ${cells.join(" | ")}${citations} |`;
  const head = rows[0].row?.head.map(asHeading);
  const body = rows.map(({ row, passage }) => line(row?.cells.map(asText), cite([passage.citation])));
  return [line(head), line(head?.map(() => "---")), ...body].join("\n");
}

/** Formats a quote. It links the first mention of each subject, and removes that subject from `unlinked`. */
function formatQuote(quote: Quote, unlinked: Pages): string {
  const { text, passage } = quote;
  let [linked, position] = ["", 0];
  for (const { name, start } of possibleMentions(text)) {
    const page = unlinked.get(identityOf(name));
    if (page === undefined || text[start - 1] === "!") continue;
    const longer = linked + asText(text.slice(position, start)) + linkTo(page, name);
    if (!readsAs(longer + asText(text.slice(start + name.length)), quote)) continue;
    for (const [alias, path] of unlinked) if (path === page) unlinked.delete(alias);
    [linked, position] = [longer, start + name.length];
  }
  return linked + asText(text.slice(position)) + cite([passage.citation]);
}
