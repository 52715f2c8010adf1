import { keywordsOf } from "../core/text/analyse.ts";
import type { SearchIndex } from "../store/search.ts";
import { bm25, type Scored, scoreOf, sum } from "./keywords.ts";
import type { Query } from "./query.ts";
import type { Ranked } from "./rank.ts";

/** How many passages from the head of a ranking have their names followed. */
const LEADERS = 2;
const MOST_NAMES = 24;
/** A name links passages only if few hold it: this many, or this share of a large scope. */
const RARE = { count: 5, share: 1 / 200 };

/**
 * Follows names from the top passages to others: "Mara runs billing" leads to "Mara is on leave". Returns, by
 * passage, the BM25 score of the rare names that it shares with a top passage of another thread.
 */
export async function linksIn(
  ranking: Ranked[],
  query: Query,
  index: SearchIndex,
): Promise<Map<number, number>> {
  const leaders = ranking.slice(0, LEADERS).map(({ entry }) => entry);
  const memories = await index.memories(leaders.map(({ memory }) => memory));
  const links = new Map<number, number>();
  for (const leader of leaders) {
    const text = memories.get(leader.memory)?.text.slice(leader.start, leader.end) ?? "";
    const sharing = await sharingNames(text, query, index);
    for (const { entry } of ranking) {
      if (entry.thread === leader.thread) continue;
      links.set(entry.passage, Math.max(links.get(entry.passage) ?? 0, scoreOf(sharing, entry.passage)));
    }
  }
  return links;
}

/** Scores passages by the text's rare names. A name is any capitalised word that is not in the query. */
async function sharingNames(text: string, query: Query, index: SearchIndex): Promise<Scored> {
  const asked = new Set(query.keywords.map(({ term }) => term));
  const names = keywordsOf(text).filter(
    ({ term, source }) => source !== source.toLowerCase() && !asked.has(term),
  );
  const lists = await index.postings(names.slice(0, MOST_NAMES).map(({ term }) => term));
  const most = Math.max(RARE.count, RARE.share * index.statistics.passages);
  return sum(lists.filter(({ frequency }) => frequency <= most).map((list) => bm25(list, index.statistics)));
}
