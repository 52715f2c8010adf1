/** Writes quotes as Markdown, with their citations and with links to the pages of their subjects. */
import { groupWhile } from "../../../core/batches.ts";
import { asText, cite, linkTo } from "../pages/inline.ts";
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

/** Formats quotes: sentences of one passage as a paragraph, rows as a table, and fragments as a list. */
export function asParagraphs(quotes: Quote[], unlinked: Pages): string {
  const formOf = (quote: Quote): "table" | "paragraph" | "list" =>
    quote.row ? "table" : isWholeSentence(quote) ? "paragraph" : "list";
  const belong = (a: Quote, b: Quote): boolean =>
    formOf(a) === formOf(b) && (formOf(a) === "list" || a.passage === b.passage);
  const render = {
    table: asTable,
    list: (run: Quote[]) => asList(run, unlinked),
    paragraph: (run: Quote[]) => run.map((each) => formatQuote(each, unlinked)).join(" "),
  };
  return groupWhile(quotes, (run, next) => belong(run[run.length - 1], next))
    .map((run) => render[formOf(run[0])](run))
    .join("\n\n");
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
