/** Recall does not return a derived fact as evidence. It boosts the memories that the fact cites instead. */
import type { IndexEntry, SearchIndex } from "../store/search.ts";

export const DERIVED_FACT = "derived-fact";

/** Only this many top facts of each list boost their sources. */
const LEADERS = 10;
/** What the first fact of one list adds to its source's score. */
const FIRST_LEAD = 0.5;

export function isFact({ kind }: IndexEntry): boolean {
  return kind === DERIVED_FACT;
}

/** By passage, how strongly the facts in some lists of proposals point at it. */
export async function findLeads(
  index: SearchIndex,
  facts: IndexEntry[],
  lists: number[][],
): Promise<Map<number, number>> {
  const leads = new Map<number, number>();
  if (facts.length === 0) return leads;
  const memories = new Map(facts.map(({ passage, memory }) => [passage, memory]));
  const strengths = new Map<number, number>();
  for (const list of lists) {
    const leaders = list.flatMap((passage) => memories.get(passage) ?? []).slice(0, LEADERS);
    for (const [place, fact] of leaders.entries()) {
      strengths.set(fact, (strengths.get(fact) ?? 0) + FIRST_LEAD * (1 - place / LEADERS));
    }
  }
  for (const { derived, passage } of await index.sources([...strengths.keys()])) {
    leads.set(passage, Math.max(leads.get(passage) ?? 0, strengths.get(derived) ?? 0));
  }
  return leads;
}
