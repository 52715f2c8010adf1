/** The writer that needs no model: its pages are the sources' own sentences, chosen and cross-linked. */
import { amend, type Draft, type Writer } from "../compile/draft.ts";
import { subjectOf } from "../gates/structure.ts";
import { withoutFootnotes } from "../pages/footnotes.ts";
import { asText, cite, linkTo } from "../pages/inline.ts";
import { addToSection } from "../pages/rewrite.ts";
import { sentencesOf } from "../pages/sentences.ts";
import { fileNameFor, pagePath, typeOf } from "../vault/layout.ts";
import { type Source, sourcePage, type VaultState } from "../vault/state.ts";
import { fullName, mentionsIn, subjectsOf } from "./names.ts";
import {
  digestOf,
  isProse,
  isWholeSentence,
  leans,
  type Quote,
  quotesIn,
  readsAs,
  survivesOnPage,
} from "./quotes.ts";

const QUOTES_PER_SUBJECT = 4;
/** A page this long gets no more quotes, only links to it, so the cost of a source stays constant. */
const FULL_PAGE = 30_000;
const LONGEST_HEADING = 90;

/** The pages of the subjects that a source mentions, by name. */
type Pages = Map<string, string>;

export const quotingWriter: Writer = {
  name: null,
  async write(_key, draft) {
    const existing = new Map(
      draft.vaultState
        .pages()
        .filter((page) => typeOf(page) !== "source")
        .map((page) => [subjectOf(page), page]),
    );
    for (const source of draft.sources) await quote(draft, source, existing);
    draft.reason = "It has no sentence to quote that the wiki lacks.";
  },
  repair: (_key, draft, findings) => amend(draft, findings),
};

async function quote({ vaultState }: Draft, source: Source, existing: Map<string, string>): Promise<void> {
  const quotes = quotesIn(await vaultState.passagesOf(source));
  if (source.about !== undefined) {
    await add(vaultState, source.about, "Corrections", digestOf(quotes), (fresh) =>
      asParagraphs(fresh, new Map()),
    );
    return;
  }
  const prose = quotes.filter(isProse);
  const pages = pagesFor(source, prose, existing);
  const mentions = new Map(prose.map((each) => [each, mentionsIn(each.text)]));
  await vaultState.files.readAll([...pages.values()]);
  for (const page of new Set(pages.values())) {
    const startOf = (each: Quote): number | undefined =>
      mentions.get(each)?.find(({ name }) => pages.get(name) === page)?.start;
    const about = prose.filter((each) => startOf(each) !== undefined);
    // A sentence that names its subject early is most likely about it.
    const distance = (each: Quote): number =>
      (startOf(each) ?? 0) + (leans(each) ? 200 : 0) + about.indexOf(each);
    const best = about.toSorted((a, b) => distance(a) - distance(b)).slice(0, QUOTES_PER_SUBJECT);
    const chosen = about.filter((each) => best.includes(each) && survivesOnPage(each));
    const others = new Map([...pages].filter(([, other]) => other !== page));
    const isFull = (await vaultState.files.read(page)).length > FULL_PAGE;
    if (!isFull)
      await add(vaultState, page, `From ${linkTo(sourcePage(source))}`, chosen, (fresh) =>
        asList(fresh, others),
      );
  }
  await writeSourcePage(vaultState, source, digestOf(quotes), pages);
}

/** Maps the source's subjects to pages. One mention links to an existing page, but a new page needs more. */
function pagesFor({ title }: Source, prose: Quote[], existing: Map<string, string>): Pages {
  const sentences = prose.map(({ text }) => text);
  const most = Math.min(30, 6 + Math.floor(sentences.length / 40));
  const pathOf = (name: string): string => pagePath("entity", fileNameFor(name));
  const known = subjectsOf(sentences, 1).filter((name) => existing.has(subjectOf(pathOf(name))));
  const names = [
    ...subjectsOf(sentences, sentences.length > 300 ? 4 : 2).slice(0, most),
    ...known.slice(0, most),
  ];
  return new Map(
    names.map((name) => {
      const path = pathOf(fullName(name, names, title));
      const page = existing.get(subjectOf(path)) ?? path;
      existing.set(subjectOf(page), page);
      return [name, page];
    }),
  );
}

/** Writes a source's page, following the source's outline. An existing page gains only the new quotes. */
async function writeSourcePage(
  { files }: VaultState,
  source: Source,
  digest: Quote[],
  pages: Pages,
): Promise<void> {
  const page = sourcePage(source);
  const unlinked = new Map([...pages].filter(([, path]) => files.has(path)));
  const links = [...new Set(unlinked.values())].map((path) => linkTo(path)).join(" · ");
  const before = withoutFootnotes(await files.read(page));
  const said = new Set(sentencesOf(before).map(({ text }) => text));
  const fresh = digest.filter(({ text }) => !said.has(text));
  const sections = groupAdjacent(fresh, (a, b) => a.passage.headings === b.passage.headings).map(
    (quotes) => ({
      headings: quotes[0].passage.headings.filter((heading) => heading !== source.title).map(asHeading),
      text: asParagraphs(quotes, unlinked),
    }),
  );
  if (sections.length === 0) return;
  if (said.size > 0) {
    files.write(
      page,
      sections.reduce((sum, { headings, text }) => addToSection(sum, headings.at(-1) ?? "", text), before),
    );
    return;
  }
  const body = sections.flatMap(({ headings, text }, place) => {
    const first = headings.findIndex((heading, depth) => heading !== sections[place - 1]?.headings[depth]);
    const marked = headings.map((heading, depth) => `${"#".repeat(Math.min(depth + 2, 6))} ${heading}`);
    return [...(first < 0 ? [] : marked.slice(first)), text];
  });
  files.write(
    page,
    [before.trim(), ...body, links && `## Mentions\n\n${links}`].filter(Boolean).join("\n\n"),
  );
}

function asHeading(text: string): string {
  return asText(text.slice(0, LONGEST_HEADING).toWellFormed().trim());
}

/** Adds under a heading the quotes that the page does not have yet. */
async function add(
  { files }: VaultState,
  page: string,
  heading: string,
  quotes: Quote[],
  render: (fresh: Quote[]) => string,
): Promise<void> {
  const text = await files.read(page);
  const said = new Set(sentencesOf(text).map((sentence) => sentence.text));
  const fresh = quotes.filter((each) => !said.has(each.text));
  if (fresh.length > 0) files.write(page, addToSection(text, heading, render(fresh)));
}

function asList(quotes: Quote[], unlinked: Pages): string {
  return quotes.map((each) => `- ${formatQuote(each, unlinked)}`).join("\n");
}

/** Formats quotes: sentences of one passage as a paragraph, rows as a table, and fragments as a list. */
function asParagraphs(quotes: Quote[], unlinked: Pages): string {
  const formOf = (quote: Quote): "table" | "paragraph" | "list" =>
    quote.row ? "table" : isWholeSentence(quote) ? "paragraph" : "list";
  const belong = (a: Quote, b: Quote): boolean =>
    formOf(a) === formOf(b) && (formOf(a) === "list" || a.passage === b.passage);
  const render = {
    table: asTable,
    list: (run: Quote[]) => asList(run, unlinked),
    paragraph: (run: Quote[]) => run.map((each) => formatQuote(each, unlinked)).join(" "),
  };
  return groupAdjacent(quotes, belong)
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
  for (const { name, start } of mentionsIn(text)) {
    const page = unlinked.get(name);
    if (page === undefined || text[start - 1] === "!") continue;
    const longer = linked + asText(text.slice(position, start)) + linkTo(page, name);
    if (!readsAs(longer + asText(text.slice(start + name.length)), quote)) continue;
    for (const [alias, path] of unlinked) if (path === page) unlinked.delete(alias);
    [linked, position] = [longer, start + name.length];
  }
  return linked + asText(text.slice(position)) + cite([passage.citation]);
}

function groupAdjacent<Each>(all: Each[], belong: (before: Each, next: Each) => boolean): Each[][] {
  const runs: Each[][] = [];
  for (const [place, each] of all.entries()) {
    if (place > 0 && belong(all[place - 1], each)) runs[runs.length - 1].push(each);
    else runs.push([each]);
  }
  return runs;
}
