/** Automatic upkeep of changed pages, which keeps links, footnotes and the index consistent. */
import { keywordsOf, termsOf } from "../../../core/text/analyse.ts";
import { updateIndex } from "../vault/books.ts";
import { isPage, nameOf, WIKI } from "../vault/layout.ts";
import { type Cited, textPath, type VaultState } from "../vault/state.ts";
import { withFootnotes, withoutFootnotes } from "./footnotes.ts";
import { asText, citationsIn, LINK, linksIn, linkTo } from "./inline.ts";
import { linkResolver } from "./links.ts";
import { removeLines, reviseSentences } from "./rewrite.ts";
import { HEADING, outlineOf, sentencesOf } from "./sentences.ts";

const LISTED_LINK = new RegExp(`${LINK.source}[ ·,;]*`, "g");

/** Deletes the changed pages that are empty, unlinks them, and updates the footnotes and the index. */
export async function tidy(vaultState: VaultState): Promise<void> {
  const { files } = vaultState;
  const base = files.base();
  const isNew = (path: string): boolean => !base.has(path);
  for (const [path, page] of await files.readAll(vaultState.changedPages())) {
    if (files.has(path) && sentencesOf(page).length > 0) continue;
    // A page of only links is kept as a hub, unless it had sentences before.
    const isHub =
      linksIn(page).length > 0 && (isNew(path) || sentencesOf(await base.read(path)).length === 0);
    if (!isHub) await deletePage(vaultState, path);
  }
  const changed = vaultState.changedPages();
  await Promise.all(
    changed.filter((path) => files.has(path)).map((path) => writeFootnotes(vaultState, path)),
  );
  await updateIndex(vaultState, changed);
}

/**
 * Removes each sentence that cites a missing passage, and resolves to how many were removed. A sentence is
 * kept if its other citations contain every keyword that it shared with the passages in `lost`.
 */
export async function withdrawUnfounded(
  vaultState: VaultState,
  pages: string[],
  lost: Cited[] = [],
): Promise<number> {
  const textsOf = (passages: Cited[]): Map<string, string> =>
    new Map(passages.map(({ citation, text }) => [citation, text]));
  const gone = textsOf(lost);
  let withdrawn = 0;
  for (const [path, page] of await vaultState.files.readAll(pages)) {
    const standing = textsOf(await vaultState.cited(citationsIn(page)));
    const revised = reviseSentences(page, ({ text, citations }) => {
      const left = citations.filter((citation) => standing.has(citation));
      if (left.length === citations.length) return left;
      if (left.length === 0 || !citations.every((each) => standing.has(each) || gone.has(each))) return null;
      const [had, has] = [gone, standing].map((texts) =>
        termsOf(citations.map((each) => texts.get(each)).join(" ")),
      );
      return keywordsOf(text).every(({ term }) => has.includes(term) || !had.includes(term)) ? left : null;
    });
    withdrawn += sentencesOf(page).length - sentencesOf(revised).length;
    if (revised !== page) vaultState.files.write(path, revised);
  }
  return withdrawn;
}

/** Replaces each dead link with its text. In a line of only links, removes it with its separator. */
export function withoutLinks(page: string, isGone: (target: string) => boolean): string {
  const isDead = (link: string): boolean => isGone(linksIn(link)[0].target);
  const lines = page.split("\n");
  const emptied: number[] = [];
  for (const { line, written } of outlineOf(page).labels) {
    if (HEADING.test(written) || !linksIn(written).some(({ target }) => isGone(target))) continue;
    const left = written.replace(LISTED_LINK, (link) => (isDead(link) ? "" : link));
    lines[line - 1] = left.replace(/[\s·,;]+$/, "");
    if (linksIn(left).length === 0) emptied.push(line);
  }
  return removeLines(lines.join("\n"), emptied).replace(LINK, (link) =>
    isDead(link) ? asText(linksIn(link)[0].words) : link,
  );
}

function linkToPassage({ source, block, label }: Cited): string {
  const words = label === null ? source.name : `${source.name}, ${label}`;
  return linkTo(`${textPath(source).replace(/\.md$/, "")}#^${block}`, words);
}

export async function deletePage({ files }: VaultState, path: string): Promise<void> {
  const resolve = linkResolver({
    has: (each) => each === path || files.has(each),
    under: () => [path, ...files.under("")],
  });
  files.delete(path);
  const linking = (await files.holding(nameOf(path), [WIKI])).filter(isPage);
  for (const [other, page] of await files.readAll(linking)) {
    const unlinked = withoutLinks(page, (target) => resolve(target) === path);
    if (unlinked !== page) files.write(other, unlinked);
  }
}

export async function writeFootnotes(vaultState: VaultState, path: string): Promise<void> {
  const page = await vaultState.files.read(path);
  const passages = await vaultState.cited(citationsIn(withoutFootnotes(page)));
  const notes = passages.map((passage) => ({ citation: passage.citation, link: linkToPassage(passage) }));
  vaultState.files.write(path, withFootnotes(page, notes));
}
