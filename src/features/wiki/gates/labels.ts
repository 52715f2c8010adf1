/**
 * A title, a heading or a link's words can carry a claim, so the reviewer judges them as it does sentences.
 */
import type { Draft } from "../compile/draft.ts";
import { aliasesIn } from "../pages/aliases.ts";
import { fieldsOf } from "../pages/front-matter.ts";
import { LINK, plain } from "../pages/inline.ts";
import { HEADING, hasWords, LINE_MARKS, outlineOf } from "../pages/sentences.ts";
import { nameOf } from "../vault/layout.ts";
import type { Claimed } from "./changes.ts";

/** Lists the labels that a draft adds, except the sources' own titles and names. */
export async function labelsAdded({ vaultState, sources }: Draft): Promise<Claimed[]> {
  const { files } = vaultState;
  const base = files.base();
  const given = sources.flatMap(({ title, name }) => [title, name]);
  const added: Claimed[] = [];
  for (const [page, text] of await files.readAll(
    vaultState.changedPages().filter((each) => files.has(each)),
  )) {
    const before = base.has(page) ? findLabels(page, await base.read(page)) : [];
    const known = new Set([...given, ...before.map((label) => label.text)]);
    for (const label of findLabels(page, text)) {
      if (!known.has(label.text)) added.push(label);
      known.add(label.text);
    }
  }
  return added;
}

/** Lists a page's labels. Each gets the citations of the next sentence, or else of the last one. */
function findLabels(page: string, text: string): Claimed[] {
  const { labels, sentences } = outlineOf(text);
  const titles = [nameOf(page), String(fieldsOf(text).title ?? ""), ...aliasesIn(text)].map((title) => ({
    line: 1,
    text: title,
  }));
  const inBody = labels
    .filter(({ written }) => hasWords(withoutPageNames(written.replace(LINE_MARKS, ""))))
    .map(({ line, written }) => ({
      line,
      text: plain(HEADING.exec(written)?.[2] ?? written.replace(LINE_MARKS, "")),
    }));
  return [...titles, ...inBody]
    .filter((label) => label.text !== "")
    .map((label) => ({
      ...label,
      page,
      section: "",
      citations: (sentences.find(({ line }) => line > label.line) ?? sentences.at(-1))?.citations ?? [],
      form: "label",
    }));
}

/** Removes the links that show only a page's name, since they claim no more than that page's title. */
export function withoutPageNames(label: string): string {
  return label.replace(LINK, (link, target, words) =>
    words === undefined || words === nameOf(target) ? "" : link,
  );
}
