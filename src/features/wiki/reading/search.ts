import { type Filter, WIKI_KIND, WIKI_KINDS, WIKI_SOURCE_KIND } from "../../../core/memory.ts";
import { localTimestamp } from "../../../core/time.ts";
import { search } from "../../../memory/search.ts";
import type { Reranker } from "../../../models/embedder.ts";
import type { Effort } from "../../../recall/types.ts";
import type { Database } from "../../../store/database.ts";
import type { OpenedWiki } from "../wiki.ts";
import { type Indexed, indexCollection } from "./index-records.ts";

export interface WikiHit {
  /** The path of a page, or of a source's text. */
  page: string;
  title: string;
  /** The lines of the page that hold it, as `get` takes them. */
  from: number;
  to: number;
  text: string;
  /** `reviewed` or `unreviewed`. Null for a page that a person wrote. */
  review: string | null;
  /** Set for the text of a source, which no gate has checked. */
  source?: { citations: string[] };
  score: number;
}

interface Request {
  query: string;
  limit: number;
  effort: Effort;
}

type Found = { items: WikiHit[]; notices: string[] };

/** Returns the filter that selects a vault's passages among a scope's memories. */
export function passagesOnly(
  { vault }: OpenedWiki,
  kind = WIKI_KINDS,
): Required<Pick<Filter, "kind" | "metadata">> {
  return { kind, metadata: { vault: vault.id } };
}

/** Searches the pages alone. */
export function searchPages(wiki: OpenedWiki, request: Request): Promise<Found> {
  return searchVault(wiki, { ...request, kinds: [WIKI_KIND] });
}

/** Searches the pages and the sources together. */
export async function searchVault(
  wiki: OpenedWiki,
  { kinds, ...request }: Request & { kinds?: string[] },
  reranker?: Reranker,
): Promise<Found> {
  const { vault, services, scope } = wiki;
  const now = Date.now();
  const whole = { ...request, budget: Infinity, now: localTimestamp(now), explain: false };
  const { items, notices } = await search(
    { ...services, reranker },
    [scope],
    { now, ...passagesOnly(wiki, kinds) },
    whole,
  );
  const hits: WikiHit[] = [];
  for (const { id, kind, text, score, metadata } of items) {
    const { page, title, review } = metadata as Pick<WikiHit, "page" | "title" | "review">;
    const indexed = await services.database.read(({ records }) =>
      records.get<Indexed>(indexCollection(scope, vault.id), String(page)),
    );
    // Anyone can write a memory that looks like a passage, so only those in the index count.
    const lines = indexed?.passages.find((passage) => passage.id === id);
    const source = kind === WIKI_SOURCE_KIND && { source: { citations: metadata.citations as string[] } };
    if (lines) hits.push({ page, title, from: lines.from, to: lines.to, text, review, ...source, score });
  }
  return { items: hits, notices };
}

/** The pages and sources that these memories are passages of. */
export function pagesBehind(database: Database, scope: string, ids: string[]): Promise<string[]> {
  return database.read(async (reader) => {
    const pages = new Set<string>();
    for (const id of ids) {
      const memory = await reader.get(scope, id);
      if (memory && WIKI_KINDS.includes(memory.kind) && memory.thread !== null) pages.add(memory.thread);
    }
    return [...pages];
  });
}
