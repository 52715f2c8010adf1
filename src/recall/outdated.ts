/** Keeps an outdated statement from being taken for the current one. */
import type { Card, SearchIndex } from "../store/search.ts";
import type { Candidate, Field } from "./candidates.ts";
import { successionsOf } from "./note-matches.ts";
import { OUTDATES } from "./notes/link.ts";
import { adjust, bestFirst, type Ranked } from "./rank.ts";

/** A successor is ranked this far below what it may outdate for each halving of its link's probability. */
const STEP_PER_HALVING = { present: 1, past: 3 };
const JUST = 0.01;

/**
 * Gives each of the best passages the later note that may outdate it, and lifts that note's passage to its side: above
 * it if the link is likely and the query is about the present, and otherwise below.
 */
export async function followUpdates(
  ranking: Ranked[],
  field: Field,
  index: SearchIndex,
  depth: number,
): Promise<Ranked[]> {
  const head = ranking.slice(0, depth).filter(({ candidate }) => candidate.notes.length > 0);
  const successions = await successionsOf(
    index,
    head.flatMap(({ candidate }) => candidate.notes),
    OUTDATES,
  );
  if (successions.size === 0) return ranking;

  const byPassage = new Map(ranking.map((ranked) => [ranked.card.passage, ranked]));
  const missing = [...successions.values()]
    .map(({ successor }) => successor.passage)
    .filter((passage) => !byPassage.has(passage));
  const cards = new Map(
    (missing.length > 0 ? await index.cards(missing) : []).map((card) => [card.passage, card]),
  );
  for (const card of cards.values())
    if (index.allows(card.passage)) byPassage.set(card.passage, unranked(card));

  const { isAboutThePast, isLookup } = field.query;
  const step = STEP_PER_HALVING[isAboutThePast ? "past" : "present"];
  for (const older of head) {
    for (const [place, note] of older.candidate.notes.entries()) {
      const link = successions.get(note.note);
      const newer = link && byPassage.get(link.successor.passage);
      const card = link && (newer?.card ?? cards.get(link.successor.passage));
      if (!link || !card) continue;
      older.updates.push({ ...link, note, card });
      // Only the note that fits the query moves its successor: a passage may hold others on other subjects.
      if (!newer || place > 0) continue;
      const namesOnlyTheOld = isLookup && older.candidate.coverage > newer.candidate.coverage;
      const leads = link.probability >= OUTDATES && !isAboutThePast && !namesOnlyTheOld;
      const score = older.score + (leads ? JUST : step * Math.log2(link.probability) - JUST);
      if (score > newer.score) adjust(newer, "updates a matching statement", score);
      newer.updated.push({ older, ...link });
    }
  }
  return [...byPassage.values()].filter(({ score }) => score > 0).sort(bestFirst);
}

/** A passage that the search did not find. */
function unranked(card: Card): Ranked {
  const nothing = { keywords: 0, meaning: 0 };
  const candidate: Candidate = {
    ...nothing,
    card,
    closeness: 0,
    coverage: 0,
    notes: [],
    hits: [],
    window: 0,
    raised: 0,
    byNamed: false,
    thread: nothing,
  };
  return { candidate, card, score: 0, fittedScore: 0, adjustments: [], updates: [], updated: [] };
}
