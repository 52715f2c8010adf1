/** The writer that needs no model. It quotes each source's leading passages, and gathers what they say of a subject. */
import { groupBy } from "../../../core/batches.ts";
import { amend, type Draft, type Writer } from "../compile/draft.ts";
import { withoutFootnotes } from "../pages/footnotes.ts";
import { linkTo } from "../pages/inline.ts";
import { addToSection } from "../pages/rewrite.ts";
import { sentencesOf } from "../pages/sentences.ts";
import { isLeadIn } from "../sources/quotable.ts";
import { fileNameFor, identityOf, nameOf, pagePath, typeOf } from "../vault/layout.ts";
import { type Source, sourcePage, type VaultState } from "../vault/state.ts";
import { asHeading, asList, asParagraphs, type Pages } from "./markdown.ts";
import { outlineSource, type Section } from "./outline.ts";
import { isProse, leans, type Quote, quotesIn, standingAlone, survivesOnPage } from "./quotes.ts";
import { findSubjects, isAbout, possibleMentions } from "./subjects.ts";

const QUOTES_PER_SUBJECT = 4;
/** A page this long gets no more quotes, only links to it, so the cost of a source stays constant. */
const FULL_PAGE = 30_000;

export const quotingWriter: Writer = {
  name: null,
  async write(_key, draft) {
    const { vaultState, sources } = draft;
    const documents = sources.filter(({ about }) => about === undefined);
    const prose = new Map<Source, Quote[]>();
    for (const source of documents)
      prose.set(source, quotesIn(standingAlone(await vaultState.passagesOf(source))).filter(isProse));
    const homes = findHomes(vaultState, documents);
    const pages = mapSubjectsToPages([...prose.values()].flat(), homes);
    const homeOf = (source: Source): string => homes.get(identityOf(source.name)) ?? sourcePage(source);
    for (const source of documents)
      await writeOutline(vaultState, source, homeOf(source), pages, prose.get(source) ?? []);
    for (const source of documents)
      await quoteOnSubjects(vaultState, homeOf(source), pages, prose.get(source) ?? []);
    for (const source of sources) await quoteCorrection(draft, source);
    draft.reason = "It has no sentence to quote that the wiki lacks.";
  },
  repair: (_key, draft, findings) => amend(draft, findings),
};

/** The page of each name. A source and a subject of the same name share a page: whichever of the two came first. */
function findHomes(vaultState: VaultState, documents: Source[]): Pages {
  const pages = [...documents.map(sourcePage), ...vaultState.pages()];
  return new Map(pages.map((page) => [identityOf(nameOf(page)), page]));
}

/** Any mention leads to a page that exists, but only a notable subject gets a new one. */
function mapSubjectsToPages(prose: Quote[], homes: Pages): Pages {
  const entities = [...homes.values()].filter((page) => typeOf(page) === "entity");
  return new Map(
    findSubjects(prose, entities.map(nameOf)).flatMap(({ name, forms, isNotable }) => {
      const home = [...forms].map((form) => homes.get(form)).find(Boolean);
      const page = home ?? (isNotable && pagePath("entity", fileNameFor(name)));
      return page ? [...forms].map((form) => [form, page] as const) : [];
    }),
  );
}

/** Writes a source's outline and leading passages. A page that has text already gains only the passages it lacks. */
async function writeOutline(
  vaultState: VaultState,
  source: Source,
  page: string,
  pages: Pages,
  prose: Quote[],
): Promise<void> {
  const { files } = vaultState;
  const before = withoutFootnotes(await files.read(page));
  const said = new Set(sentencesOf(before).map(({ text }) => text));
  const unlinked = without(pages, page);
  const sections = outlineSource(await vaultState.passagesOf(source)).map(({ headings, quotes }) => {
    const fresh = new Set(quotes.filter(({ text }) => !said.has(text)).map(({ passage }) => passage));
    return {
      headings: headings.filter((heading) => heading !== source.title).map(asHeading),
      quotes: quotes.filter(({ passage }) => fresh.has(passage)),
    };
  });
  const quoted = sections.filter(({ quotes }) => quotes.length > 0);
  if (quoted.length === 0) return;
  if (said.size > 0) {
    const addSection = (text: string, { headings, quotes }: Section): string =>
      addToSection(text, headings.at(-1) ?? "", asParagraphs(quotes, unlinked));
    return files.write(page, quoted.reduce(addSection, before));
  }
  const links = [...findMentioned(prose, unlinked).keys()].map((path) => linkTo(path)).join(" · ");
  const body = sections.flatMap(({ headings, quotes }, place) => {
    const first = headings.findIndex((heading, depth) => heading !== sections[place - 1]?.headings[depth]);
    const marked = headings.map((heading, depth) => `${"#".repeat(Math.min(depth + 2, 6))} ${heading}`);
    return [...(first < 0 ? [] : marked.slice(first)), asParagraphs(quotes, unlinked)];
  });
  files.write(
    page,
    [before.trim(), ...body, links && `## Mentions\n\n${links}`].filter(Boolean).join("\n\n"),
  );
}

/** Adds to each subject's page the source's best sentences about it. */
async function quoteOnSubjects(
  vaultState: VaultState,
  home: string,
  pages: Pages,
  prose: Quote[],
): Promise<void> {
  const mentioned = findMentioned(prose, without(pages, home));
  for (const [page, text] of await vaultState.files.readAll([...mentioned.keys()])) {
    const candidates = (mentioned.get(page) ?? []).filter(
      ({ quote }) => !isLeadIn(quote.text) && survivesOnPage(quote),
    );
    const best = candidates.toSorted((a, b) => a.distance - b.distance).slice(0, QUOTES_PER_SUBJECT);
    const chosen = candidates.filter((each) => best.includes(each)).map(({ quote }) => quote);
    if (text.length <= FULL_PAGE)
      await add(vaultState, page, `From ${linkTo(home)}`, chosen, (fresh) =>
        asList(fresh, without(pages, page)),
      );
  }
}

async function quoteCorrection({ vaultState }: Draft, source: Source): Promise<void> {
  if (source.about === undefined) return;
  const quotes = quotesIn(await vaultState.passagesOf(source)).filter(survivesOnPage);
  await add(vaultState, source.about, "Corrections", quotes, (fresh) => asParagraphs(fresh, new Map()));
}

/** The sentences that name each page's subject. The lower a `distance`, the more likely the sentence is about it. */
function findMentioned(prose: Quote[], pages: Pages): Map<string, { quote: Quote; distance: number }[]> {
  const uses = prose.flatMap((quote, place) => {
    const named = possibleMentions(quote.text).filter(({ name }) => pages.has(identityOf(name)));
    return [...groupBy(named, ({ name }) => pages.get(identityOf(name)) as string)].map(([page, [first]]) => {
      const isAside = !isAbout(quote.text, first, first.name.includes(" "));
      const distance =
        first.start + 100 * Number(isAside) + 200 * Number(leans(quote)) + place / prose.length;
      return { page, quote, distance };
    });
  });
  return groupBy(uses, ({ page }) => page);
}

function without(pages: Pages, page: string): Pages {
  return new Map([...pages].filter(([, other]) => other !== page));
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
  const fresh = quotes.filter((each) => !said.has(each.text) && said.add(each.text));
  if (fresh.length > 0) files.write(page, addToSection(text, heading, render(fresh)));
}
