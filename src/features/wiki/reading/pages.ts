/** Reading the vault as it is now, hand edits included. */
import { BethinkError } from "../../../core/errors.ts";
import { fieldsOf } from "../pages/front-matter.ts";
import { isMarked, linksIn } from "../pages/inline.ts";
import { linkResolver } from "../pages/links.ts";
import { sentencesOf } from "../pages/sentences.ts";
import { redactStrings } from "../secrets/markdown.ts";
import { citesOutdated, findChangedThreads } from "../sources/outdated.ts";
import {
  INBOX,
  INDEX,
  INSTRUCTIONS,
  isPage,
  LOG,
  nameOf,
  type PageType,
  TEXT,
  typeOf,
  WIKI,
} from "../vault/layout.ts";
import { textPath, type VaultState } from "../vault/state.ts";
import type { Tree } from "../vault/tree.ts";
import type { Vault } from "../vault/vault.ts";
import type { OpenedWiki } from "../wiki.ts";

const READABLE = [WIKI, TEXT, INBOX, INDEX, LOG, INSTRUCTIONS];

export interface PageSummary {
  page: string;
  title: string;
  type: PageType | null;
  review: string | null;
  tags: string[];
}

export interface PageText extends PageSummary {
  text: string;
  from: number;
  to: number;
  /** How many lines the whole page has. */
  lines: number;
  /** Names the lines that cite a message which is no longer current, if there are any. */
  notices: string[];
}

export interface CitedPassage {
  citation: string;
  /** The source's name and key. */
  source: string;
  key: string;
  /** The path of the source's text file, in which the passage is `slice(start, end)`. */
  file: string;
  start: number;
  end: number;
  /** The page or time in the original. */
  label: string | null;
  text: string;
}

export interface CitedSentence {
  line: number;
  section: string;
  text: string;
  /** Whether it is labelled as unverified. */
  marked: boolean;
  evidence: CitedPassage[];
}

export async function getPage(
  { vault, services }: OpenedWiki,
  named: string,
  { from = 1, to = Infinity },
): Promise<PageText> {
  const vaultState = await vault.working(READABLE);
  const page = pageNamed(vaultState, named, READABLE);
  const written = await vaultState.files.read(page);
  // The page is redacted whole, because a range of lines may part a credential from its label.
  const text = vault.redacts ? await redactStrings(written) : written;
  const lines = text.replace(/\n$/, "").split("\n");
  if (from > Math.min(to, lines.length)) {
    throw new BethinkError("invalid", `${page} has lines 1 to ${lines.length}, and none in that range.`);
  }
  const shown = lines.slice(from - 1, to);
  const outdated = sentencesOf(text)
    .filter(({ line }) => line >= from && line <= to)
    .filter(citesOutdated(await findChangedThreads(services.database, vaultState)));
  const outdatedLines = [...new Set(outdated.map(({ line }) => line))].join(", ");
  return {
    ...summarisePage(page, text),
    text: shown.join("\n"),
    from,
    to: from + shown.length - 1,
    lines: lines.length,
    notices: outdatedLines ? [`These lines are outdated until the next compile: ${outdatedLines}.`] : [],
  };
}

export async function listPages(vault: Vault): Promise<PageSummary[]> {
  const vaultState = await vault.working([WIKI]);
  return [...(await vaultState.files.readAll(vaultState.pages().sort()))].map(([page, text]) =>
    summarisePage(page, text),
  );
}

export async function linkGraph(
  vault: Vault,
): Promise<{ pages: PageSummary[]; links: { from: string; to: string }[] }> {
  const vaultState = await vault.working([WIKI]);
  const texts = await vaultState.files.readAll(vaultState.pages().sort());
  const pages = [...texts].map(([page, text]) => summarisePage(page, text));
  return { pages, links: findLinks(vaultState.files, texts) };
}

export function findLinks(files: Tree, texts: Map<string, string>): { from: string; to: string }[] {
  const resolve = linkResolver(files);
  return [...texts].flatMap(([from, text]) => {
    const targets = new Set(linksIn(text).flatMap(({ target }) => resolve(target) ?? []));
    return [...targets].filter((to) => isPage(to) && to !== from).map((to) => ({ from, to }));
  });
}

export async function citedSentences(
  vault: Vault,
  named: string,
): Promise<PageSummary & { sentences: CitedSentence[] }> {
  const vaultState = await vault.working([WIKI, TEXT]);
  const page = pageNamed(vaultState, named);
  const text = await vaultState.files.read(page);
  const sentences = sentencesOf(text).map(
    async ({ line, section, text, citations }): Promise<CitedSentence> => {
      const evidence = (await vaultState.cited(citations)).map(
        ({ citation, source, start, end, label, text }) => ({
          citation,
          source: source.name,
          key: source.key,
          file: textPath(source),
          start,
          end,
          label,
          text,
        }),
      );
      return { line, section, text, marked: isMarked(text), evidence };
    },
  );
  return { ...summarisePage(page, text), sentences: await Promise.all(sentences) };
}

/** Resolves a page's path, or any name that a link could use. Only files under `places` can be found. */
export function pageNamed({ files }: VaultState, named: string, places = [WIKI]): string {
  const isReadable = (path: string): boolean =>
    path.endsWith(".md") && places.some((place) => path.startsWith(place));
  const readable = {
    has: (path: string) => isReadable(path) && files.has(path),
    under: () => files.under("").filter(isReadable),
  };
  const page = linkResolver(readable)(named.normalize("NFC").replace(/\.md$/, ""));
  if (page) return page;
  throw new BethinkError(
    "not_found",
    `The wiki has no page ${JSON.stringify(named)}. Search for it, or get ${INDEX}.`,
  );
}

function summarisePage(page: string, text: string): PageSummary {
  const { title = nameOf(page), review, tags = [] } = fieldsOf(text);
  return {
    page,
    title: String(title),
    type: typeOf(page) ?? null,
    review: typeof review === "string" ? review : null,
    tags: [tags ?? []].flat().map(String),
  };
}
