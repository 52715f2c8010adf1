/** Applies the user's ratings, rules and reminders to recall. None of them changes a memory. */

import type { Memory, Timestamp } from "../core/memory.ts";
import { keywordsOf, termsOf, type Word } from "../core/text/analyse.ts";
import type { SearchIndex } from "../store/search.ts";
import { adjust, bestFirst, type Ranked } from "./rank.ts";
import type { Reminder, Steering } from "./types.ts";

/** Both are in log-odds, like scores. Ratings have diminishing returns up to their limit. */
const BOOST = 2;
const RATING_LIMIT = 1.5;

export async function steer(
  ranking: Ranked[],
  steering: Steering | undefined,
  index: SearchIndex,
): Promise<Ranked[]> {
  if (!steering || (steering.rules.length === 0 && !steering.ratingsOf && !steering.supersededAmong))
    return ranking;
  const memories = await index.memories(ranking.map(({ entry }) => entry.memory));
  const ratings = await steering.ratingsOf?.([...memories.values()].map(({ id }) => id));
  const superseded = await steering.supersededAmong?.([...memories.values()]);
  const rules = steering.rules.map((rule) => ({ ...rule, keywords: keywordsOf(rule.words ?? "") }));
  const readsWords = rules.some(({ words }) => words !== undefined);
  const shown = ranking.filter((ranked) => {
    const memory = memories.get(ranked.entry.memory);
    if (!memory || superseded?.has(memory.id)) return false;
    const text = memory.text.slice(ranked.entry.start, ranked.entry.end);
    const terms = new Set(readsWords ? termsOf(text) : []);
    const effects = rules.filter((rule) => applies(rule, memory, terms)).map(({ effect }) => effect);
    const rating = ratings?.get(memory.id);
    if (rating) adjust(ranked, "rated", ranked.score + RATING_LIMIT * Math.tanh(rating / 2));
    if (effects.includes("boost")) adjust(ranked, "boosted by a rule", ranked.score + BOOST);
    return !effects.includes("hide");
  });
  return shown.sort(bestFirst);
}

/** Whether a rule hides this text of a memory. */
export function isHidden(rules: Steering["rules"], memory: Memory, text: string): boolean {
  return rules.some(
    (rule) =>
      rule.effect === "hide" &&
      applies({ ...rule, keywords: keywordsOf(rule.words ?? "") }, memory, new Set(termsOf(text))),
  );
}

function applies(
  { scope, words, speaker, thread, kind, tag, keywords }: Steering["rules"][number] & { keywords: Word[] },
  memory: Memory,
  terms: Set<string>,
): boolean {
  return (
    scope === memory.scope &&
    (kind === undefined || kind === memory.kind) &&
    (thread === undefined || thread === memory.thread) &&
    (tag === undefined || memory.tags.includes(tag)) &&
    (speaker === undefined || speaker.toLowerCase() === memory.speaker?.toLowerCase()) &&
    (words === undefined || holdsAll(terms, keywords))
  );
}

/** Whether a reminder is due. If it has both a topic and a time, both must match. */
export function isDue({ topic, at }: Reminder, query: string, now: Timestamp): boolean {
  return (
    (at === undefined || Date.parse(at) <= Date.parse(now)) &&
    (topic === undefined || holdsAll(new Set(termsOf(query)), keywordsOf(topic)))
  );
}

function holdsAll(terms: Set<string>, wanted: Word[]): boolean {
  return wanted.length > 0 && wanted.every(({ term }) => terms.has(term));
}
