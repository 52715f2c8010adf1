import { termsOf } from "../core/text/analyse.ts";
import type { SearchIndex } from "../store/search.ts";
import type { Query } from "./query.ts";
import { adjust, bestFirst, newestFirst, type Ranked } from "./rank.ts";

/** How far down a ranking restatements are looked for. */
const HEAD = 10;
/** The share of their words that two statements have in common: three of the four in "I live in Porto". */
const SHARED_WORDS = 0.65;
/** In standard scores. "I like pizza" and "I like jazz" are alike, but not as answers to a question on food. */
const MEANING_GAP = 1;

/**
 * Of two statements that differ in little but a detail, the newer is likelier to hold, whichever happens to
 * score higher. So it is raised to just above the older. A query that names a time is not asking what holds now.
 */
export async function preferRestatements(
  ranking: Ranked[],
  query: Query,
  index: SearchIndex,
): Promise<Ranked[]> {
  if (query.dates.length > 0) return ranking;
  const head = ranking.slice(0, HEAD);
  const pairs = head.flatMap((older, place) =>
    head.slice(place + 1).flatMap((newer) => (mayRestate(newer, older) ? [{ older, newer }] : [])),
  );
  if (pairs.length === 0) return ranking;

  const words = await readTerms(new Set(pairs.flatMap(({ older, newer }) => [older, newer])), index);
  for (const { older, newer } of pairs) {
    if (newer.score < older.score && areAlike(words.get(older), words.get(newer))) {
      adjust(newer, "newer than a like statement", older.score);
    }
  }
  return ranking.sort(bestFirst);
}

/** Whether the first passage may restate the second, judged without loading their texts. */
function mayRestate({ candidate: a }: Ranked, { candidate: b }: Ranked): boolean {
  return (
    newestFirst(a.entry, b.entry) < 0 &&
    a.entry.memory !== b.entry.memory &&
    a.entry.speaker === b.entry.speaker &&
    (a.entry.pinned || !b.entry.pinned) &&
    b.meaning - a.meaning < MEANING_GAP &&
    b.hits.every((hit, term) => hit === 0 || a.hits[term] > 0) &&
    Math.min(a.entry.length, b.entry.length) >= SHARED_WORDS * Math.max(a.entry.length, b.entry.length)
  );
}

async function readTerms(passages: Set<Ranked>, index: SearchIndex): Promise<Map<Ranked, Set<string>>> {
  const memories = await index.memories([...passages].map(({ entry }) => entry.memory));
  const read = ({ entry }: Ranked): string =>
    memories.get(entry.memory)?.text.slice(entry.start, entry.end) ?? "";
  return new Map([...passages].map((each) => [each, new Set(termsOf(read(each)))]));
}

function areAlike(a = new Set<string>(), b = new Set<string>()): boolean {
  return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size) >= SHARED_WORDS;
}
