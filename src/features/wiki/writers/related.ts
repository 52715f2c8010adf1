/** Chooses the pages to show a writer. Their number is limited, so the cost of a source stays constant. */
import { asData } from "../../../core/prompt.ts";
import type { Draft } from "../compile/draft.ts";
import { subjectOf } from "../gates/structure.ts";
import { plain } from "../pages/inline.ts";
import { HEADING } from "../pages/sentences.ts";
import { fileNameFor, isPage, pagePath } from "../vault/layout.ts";
import { type Cited, sourcePage, type VaultState } from "../vault/state.ts";
import { subjectsOf } from "./names.ts";
import { bodyOf, type FindPages } from "./tools.ts";

const MOST_PAGES = 10;
const MOST_NAMED = 200;
const BRIEF = 3_000;
const WHOLE = 30_000;

/** Lists the sources' own pages, the pages of the names that they mention, and pages found by search. */
export async function relatedPages(
  { vaultState }: Draft,
  part: Cited[],
  findPages: FindPages,
): Promise<string[]> {
  const sources = [...new Set(part.map(({ source }) => source))];
  const names = subjectsOf(
    part.map(({ text }) => plain(text)),
    1,
  );
  const bySubject = new Map(vaultState.pages().map((page) => [subjectOf(page), page]));
  const named = names.flatMap(
    (name) => bySubject.get(subjectOf(pagePath("entity", fileNameFor(name)))) ?? [],
  );
  const query = [
    ...sources.map(({ title }) => title),
    ...names.slice(0, 10),
    part[0].text.slice(0, 300),
  ].join(" ");
  const found = (await findPages(query)).map(({ page }) => page);
  const own = sources.map((source) => source.about ?? sourcePage(source));
  return [...new Set([...own, ...named, ...found])]
    .filter((page) => vaultState.files.has(page))
    .slice(0, MOST_PAGES);
}

/** Formats these pages for a prompt, with the paths of the other pages that the draft has changed. */
export async function showPages(
  vaultState: VaultState,
  pages: string[],
  extent: "in brief" | "whole",
): Promise<string> {
  const { files } = vaultState;
  const texts = await files.readAll(pages.filter((page) => isPage(page) && files.has(page)));
  const others = vaultState.changedPages().filter((page) => files.has(page) && !texts.has(page));
  return [
    ...[...texts].map(([path, text]) =>
      asData("page", shortened(bodyOf(text), extent === "whole" ? WHOLE : BRIEF), { path }),
    ),
    ...(others.length > 0 ? [asData("other-pages", others.slice(0, MOST_NAMED).join("\n"))] : []),
  ].join("\n\n");
}

function shortened(body: string, length: number): string {
  if (body.length <= length) return body;
  const cut = Math.max(body.lastIndexOf("\n", length), 0);
  const headings = body
    .slice(cut)
    .split("\n")
    .filter((line) => HEADING.test(line));
  return `${body.slice(0, cut)}\n(The page goes on; read_page gives it all. Its last headings follow.)\n${headings.slice(-20).join("\n")}`;
}
