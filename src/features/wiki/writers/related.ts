/** Shows a writer the wiki. All of it is bounded, so the cost of a source stays constant. */
import { groupBy } from "../../../core/batches.ts";
import { asData } from "../../../core/prompt.ts";
import type { Draft } from "../compile/draft.ts";
import { budgetFor, type FindPages, findNearby, topicsIn } from "../compile/nearby.ts";
import { showIndex } from "../compile/show-index.ts";
import type { Placed } from "../gates/changes.ts";
import { HEADING } from "../pages/sentences.ts";
import { type Cited, sourcePage } from "../vault/state.ts";
import { bodyOf } from "./tools.ts";

const OWN_PAGE = 3_000;

/** Formats the index, the sources' own pages, and the sentences of other pages that each passage touches. */
export async function showRelated(
  { vaultState }: Draft,
  part: Cited[],
  findPages: FindPages,
): Promise<string> {
  const { files } = vaultState;
  const own = [...new Set(part.map(({ source }) => source.about ?? sourcePage(source)))];
  const texts = await files.readAll(own.filter((page) => files.has(page)));
  const whole = new Set(
    [...texts].filter(([, text]) => bodyOf(text).length <= OWN_PAGE).map(([page]) => page),
  );
  const nearby = await findNearby(
    vaultState,
    findPages,
    topicsIn(part),
    budgetFor("writer", part),
    ({ page }) => !whole.has(page),
  );
  return [
    await showIndex(vaultState, part.map(({ source, text }) => `${source.title} ${text}`).join("\n")),
    ...[...texts].map(([path, text]) => showPage(path, text, OWN_PAGE)),
    ...[...groupBy(nearby, ({ page }) => page)].map(([path, sentences]) => showExcerpt(path, sentences)),
  ].join("\n\n");
}

export function showPage(path: string, text: string, length: number): string {
  return asData("page", shorten(bodyOf(text), length), { path });
}

function showExcerpt(path: string, sentences: Placed[]): string {
  const sections = [...groupBy(sentences, ({ section }) => section)].map(
    ([section, own]) => `${section && `## ${section}\n`}${own.map(({ text }) => text).join(" ")}`,
  );
  return asData("excerpt", sections.join("\n"), { path });
}

function shorten(body: string, length: number): string {
  if (body.length <= length) return body;
  const cut = Math.max(body.lastIndexOf("\n", length), 0);
  const headings = body
    .slice(cut)
    .split("\n")
    .filter((line) => HEADING.test(line));
  return `${body.slice(0, cut)}\n(The page goes on; read_page gives it all. Its last headings follow.)\n${headings.slice(-20).join("\n")}`;
}
