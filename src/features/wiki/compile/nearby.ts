/** Finds what the wiki already says on the matters of a text, within a budget that no vault's size changes. */
import { chunksOf } from "../../../core/batches.ts";
import { keywordsOf } from "../../../core/text/analyse.ts";
import { splitSentences } from "../../../core/text/sentences.ts";
import { type Placed, sentencesOn } from "../gates/changes.ts";
import { plain } from "../pages/inline.ts";
import { nameOf } from "../vault/layout.ts";
import type { Cited, VaultState } from "../vault/state.ts";

/** Searches the published pages, and returns the best matches first. */
export type FindPages = (query: string) => Promise<{ page: string; text: string }[]>;

/** Characters of the wiki that each reader gets: so many for each character of the source, within bounds. */
export const NEARBY = {
  writer: { share: 0.6, least: 3_000, most: 16_000 },
  reviewer: { share: 1, least: 6_000, most: 24_000 },
};
const MOST_SEARCHES = 120;
const MOST_PAGES = 150;
const MATCHES_FOR_SENTENCE = 4;
const SAME_PLACE = { page: 1.5, section: 3 };
/** How much a long text is marked down, since it shares more keywords by chance. */
const LENGTH_WEIGHT = 0.5;

export interface Topic {
  /** The title that the text stands under, since a sentence often leaves its subject unnamed. */
  subject: string;
  text: string;
  /** Where the writer put it, if it is a sentence of a draft. */
  place?: Pick<Placed, "page" | "section">;
}

export function budgetFor(reader: keyof typeof NEARBY, passages: Cited[]): number {
  const { share, least, most } = NEARBY[reader];
  const size = passages.reduce((sum, { text }) => sum + text.length, 0);
  return Math.min(Math.max(share * size, least), most);
}

export function topicsIn(passages: Cited[]): Topic[] {
  return passages.map(({ source, text }) => ({ subject: source.title, text: plain(text) }));
}

/**
 * Searches for each topic, then matches each of its sentences against the pages found and the draft's own.
 * The closest matches are taken first. The result is in the order of the pages.
 */
export async function findNearby(
  vaultState: VaultState,
  findPages: FindPages,
  topics: Topic[],
  budget: number,
  isWanted: (sentence: Placed) => boolean,
): Promise<Placed[]> {
  const own = vaultState.changedPages();
  const hasOthers = vaultState.pages().some((page) => !own.includes(page));
  const pages = hasOthers ? [...own, ...(await searchEach(findPages, topics))] : own;
  const candidates = (await sentencesOn(vaultState.files, [...new Set(pages)].sort())).filter(isWanted);
  const match = createMatcher(candidates, ({ page, section, text }) => `${nameOf(page)} ${section} ${text}`);
  const ranked = topics
    .flatMap(({ subject, text, place }) =>
      splitSentences(text).flatMap(({ start, end }) =>
        match(`${subject} ${text.slice(start, end)}`, MATCHES_FOR_SENTENCE, (other) =>
          weighPlace(place, other),
        ),
      ),
    )
    .sort((a, b) => b.score - a.score);
  const chosen = new Set<Placed>();
  let left = budget;
  for (const { item } of ranked) {
    if (chosen.has(item) || item.text.length > left) continue;
    chosen.add(item);
    left -= item.text.length;
  }
  return candidates.filter((sentence) => chosen.has(sentence));
}

/** A writer puts a sentence beside those on the same matter, even where they share few words. */
function weighPlace(place: Topic["place"], other: Placed): number {
  if (place?.page !== other.page) return 1;
  return place.section === other.section ? SAME_PLACE.section : SAME_PLACE.page;
}

/** Lists the pages that the topics find, with each topic's best page before any second best. */
async function searchEach(findPages: FindPages, topics: Topic[]): Promise<string[]> {
  const found: { page: string; rank: number }[] = [];
  for (const some of chunksOf(topics, Math.ceil(topics.length / MOST_SEARCHES) || 1)) {
    const hits = await findPages([some[0].subject, ...some.map(({ text }) => text)].join(" "));
    found.push(...hits.map(({ page }, rank) => ({ page, rank })));
  }
  return [...new Set(found.sort((a, b) => a.rank - b.rank).map(({ page }) => page))].slice(0, MOST_PAGES);
}

/** Returns a function that gives the items which share the rarest keywords with a query, best first. */
export function createMatcher<Item>(
  items: Item[],
  textOf: (item: Item) => string,
): (query: string, limit: number, weigh?: (item: Item) => number) => { item: Item; score: number }[] {
  const keywords = items.map((item) => keywordsOf(textOf(item)));
  const meanLength = keywords.reduce((sum, { length }) => sum + length, 0) / items.length;
  const holders = new Map<string, number[]>();
  for (const [place, words] of keywords.entries()) {
    for (const { term } of words) {
      if (!holders.has(term)) holders.set(term, []);
      holders.get(term)?.push(place);
    }
  }
  return (query, limit, weigh = () => 1) => {
    const scores = new Map<number, number>();
    for (const { term } of keywordsOf(query)) {
      const places = holders.get(term) ?? [];
      const rarity = Math.log(1 + items.length / places.length);
      for (const place of places) scores.set(place, (scores.get(place) ?? 0) + rarity);
    }
    return [...scores]
      .map(([place, score]) => ({
        item: items[place],
        score: (score * weigh(items[place])) / (1 + (LENGTH_WEIGHT * keywords[place].length) / meanLength),
      }))
      .sort((a, b) => b.score - a.score)
      .slice(0, limit);
  };
}
