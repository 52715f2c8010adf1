import type { Filter } from "../../../core/memory.ts";
import { WIKI_KIND } from "../../../core/memory.ts";
import { localTimestamp } from "../../../core/time.ts";
import { search } from "../../../memory/search.ts";
import type { Reranker } from "../../../models/embedder.ts";
import type { Effort } from "../../../recall/types.ts";
import type { Database } from "../../../store/database.ts";
import type { OpenedWiki } from "../wiki.ts";
import { type Indexed, indexCollection } from "./index-records.ts";

export interface WikiHit {
  page: string;
  title: string;
  /** The lines of the page that hold it, as `get` takes them. */
  from: number;
  to: number;
  text: string;
  /** `reviewed` or `unreviewed`. Null for a page that a person wrote. */
  review: string | null;
  score: number;
}

/** Returns the filter that selects a vault's passages among a scope's memories. */
export function passagesOnly({ vault }: OpenedWiki): Required<Pick<Filter, "kind" | "metadata">> {
  return { kind: [WIKI_KIND], metadata: { vault: vault.id } };
}

export async function searchPages(
  wiki: OpenedWiki,
  request: { query: string; limit: number; effort: Effort },
  reranker?: Reranker,
): Promise<{ items: WikiHit[]; notices: string[] }> {
  const { vault, services, scope } = wiki;
  const now = Date.now();
  const whole = { ...request, budget: Infinity, now: localTimestamp(now), explain: false };
  const { items, notices } = await search(
    { ...services, reranker },
    [scope],
    { now, ...passagesOnly(wiki) },
    whole,
  );
  const hits: WikiHit[] = [];
  for (const { id, text, score, metadata } of items) {
    const { page, title, review } = metadata as Pick<WikiHit, "page" | "title" | "review">;
    const indexed = await services.database.read(({ records }) =>
      records.get<Indexed>(indexCollection(scope, vault.id), String(page)),
    );
    // Anyone can write a memory that looks like a passage, so only those in the index count.
    const lines = indexed?.passages.find((passage) => passage.id === id);
    if (lines) hits.push({ page, title, from: lines.from, to: lines.to, text, review, score });
  }
  return { items: hits, notices };
}

/** The pages that these memories are passages of. */
export function pagesBehind(database: Database, scope: string, ids: string[]): Promise<string[]> {
  return database.read(async (reader) => {
    const pages = new Set<string>();
    for (const id of ids) {
      const memory = await reader.get(scope, id);
      if (memory?.kind === WIKI_KIND && memory.thread !== null) pages.add(memory.thread);
    }
    return [...pages];
  });
}
