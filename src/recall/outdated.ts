/** Keeps an outdated statement from being taken for the current one. */
import type { IndexEntry, SearchIndex } from "../store/search.ts";
import type { Candidate, CandidateSet } from "./candidates.ts";
import { findSuccessors } from "./note-matches.ts";
import { OUTDATES } from "./notes/link.ts";
import { adjust, bestFirst, type Ranked } from "./rank.ts";

/** A successor is ranked this far below what it may outdate for each halving of its link's probability. */
const STEP_PER_HALVING = { present: 1, past: 3 };
const SCORE_MARGIN = 0.01;

/**
 * Attaches to each top passage the later notes that may outdate it, and moves their passages next to it:
 * above it if the link is likely and the query is about the present, and otherwise below.
 */
export async function followUpdates(
  ranking: Ranked[],
  candidateSet: CandidateSet,
  index: SearchIndex,
  depth: number,
): Promise<Ranked[]> {
  const head = ranking.slice(0, depth).filter(({ candidate }) => candidate.notes.length > 0);
  const successions = await findSuccessors(
    index,
    head.flatMap(({ candidate }) => candidate.notes),
    OUTDATES,
  );
  if (successions.size === 0) return ranking;

  const byPassage = new Map(ranking.map((ranked) => [ranked.entry.passage, ranked]));
  const missing = [...successions.values()]
    .map(({ successor }) => successor.passage)
    .filter((passage) => !byPassage.has(passage));
  const entries = new Map(
    (missing.length > 0 ? await index.entries(missing) : []).map((entry) => [entry.passage, entry]),
  );
  for (const entry of entries.values())
    if (index.allows(entry.passage)) byPassage.set(entry.passage, unranked(entry));

  const { isAboutThePast, isLookup } = candidateSet.query;
  const step = STEP_PER_HALVING[isAboutThePast ? "past" : "present"];
  for (const older of head) {
    for (const [place, note] of older.candidate.notes.entries()) {
      const link = successions.get(note.note);
      const newer = link && byPassage.get(link.successor.passage);
      const entry = link && (newer?.entry ?? entries.get(link.successor.passage));
      if (!link || !entry) continue;
      older.updates.push({ ...link, note, entry });
      // Only the note that fits the query moves its successor: a passage may hold others on other subjects.
      if (!newer || place > 0) continue;
      const namesOnlyTheOld = isLookup && older.candidate.coverage > newer.candidate.coverage;
      const leads = link.probability >= OUTDATES && !isAboutThePast && !namesOnlyTheOld;
      const score = older.score + (leads ? SCORE_MARGIN : step * Math.log2(link.probability) - SCORE_MARGIN);
      if (score > newer.score) adjust(newer, "updates a matching statement", score);
      newer.updated.push({ older, ...link });
    }
  }
  return [...byPassage.values()].filter(({ score }) => score > 0).sort(bestFirst);
}

/** A passage that the search did not find. */
function unranked(entry: IndexEntry): Ranked {
  const nothing = { keywords: 0, meaning: 0 };
  const candidate: Candidate = {
    ...nothing,
    entry,
    closeness: 0,
    coverage: 0,
    notes: [],
    hits: [],
    window: 0,
    raised: 0,
    byNamed: false,
    thread: nothing,
  };
  return { candidate, entry, score: 0, fittedScore: 0, adjustments: [], updates: [], updated: [] };
}
