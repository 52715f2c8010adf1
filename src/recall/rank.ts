import { DAY } from "../core/text/dates.ts";
import type { NoteEntry } from "../store/notes.ts";
import type { IndexEntry } from "../store/search.ts";
import type { Candidate, CandidateSet } from "./candidates.ts";
import type { Succession } from "./note-matches.ts";
import { blendWeights, type WeightsBySetting } from "./settings.ts";
import { isAtTheTimeAsked, SIGNALS, type Signal } from "./signals.ts";
import type { Explanation } from "./types.ts";

export interface Ranked {
  candidate: Candidate;
  entry: IndexEntry;
  score: number;
  /** The part of the score that comes from fitted weights. */
  fittedScore: number;
  /** The changes made to the score after the signals were summed, each with its reason. */
  adjustments: Explanation["signals"];
  /** The later notes that may outdate this passage's notes. */
  updates: Update[];
  /** The passages that this passage's notes may outdate. */
  updated: (Succession & { older: Ranked })[];
}

export interface Update extends Succession {
  /** The note that may be outdated. */
  note: NoteEntry;
  /** The passage that holds the successor. */
  entry: IndexEntry;
}

interface Weighted {
  name: string;
  signal: Signal;
  weight: number;
}

const RECENCY_HALF_LIFE = 30 * DAY;

/** Signals for behaviour that users are promised and no data set teaches. Their weights are not fitted. */
const FIXED_SIGNALS: Weighted[] = [
  {
    name: "exact match",
    signal: ({ hits }, { query }) => query.isLookup && hits.length > 0 && hits.every((hit) => hit > 0),
    weight: 10,
  },
  {
    name: "said at the time asked",
    signal: (candidate, candidateSet) =>
      (candidateSet.query.isOnlyAboutTime ? 1 : 0.15) * isAtTheTimeAsked(candidate, candidateSet),
    weight: 20,
  },
  { name: "pinned", signal: ({ entry }) => entry.pinned, weight: 0.5 },
  {
    name: "recent",
    signal: ({ entry }, { query }) => 1 / (1 + Math.max(query.now - entry.time, 0) / RECENCY_HALF_LIFE),
    weight: 0.1,
  },
];

/**
 * A memory's second passage scores 0.8 times as much, its third 0.64, and so on, so that one long memory
 * cannot fill the results.
 */
const REPEAT_SHARE = 0.8;

/** Best first; among equals, the newest. A score is the weighted sum of the signals, and is positive. */
export function rank(candidateSet: CandidateSet, weights: WeightsBySetting): Ranked[] {
  const signals = fittedSignals(weights, candidateSet);
  const total = (some: Weighted[], candidate: Candidate): number => {
    let score = 0;
    for (const { signal, weight } of some) score += weight * Number(signal(candidate, candidateSet));
    return score;
  };
  const ranked = candidateSet.candidates
    .map((candidate): Ranked => {
      const fittedScore = total(signals, candidate);
      const score = fittedScore + total(FIXED_SIGNALS, candidate);
      return {
        candidate,
        entry: candidate.entry,
        score,
        fittedScore,
        adjustments: [],
        updates: [],
        updated: [],
      };
    })
    .sort(bestFirst);
  const shares = new Map<number, number>();
  for (const each of ranked) {
    const share = shares.get(each.entry.memory) ?? 1;
    if (share < 1) adjust(each, "same memory above", share * each.score);
    shares.set(each.entry.memory, share * REPEAT_SHARE);
  }
  return ranked.sort(bestFirst);
}

/** Splits a score into its contributions. Signals that are equal for every candidate come last. */
export function explain(
  { candidate, adjustments }: Ranked,
  candidateSet: CandidateSet,
  weights: WeightsBySetting,
): Explanation["signals"] {
  // A passage that was added only as a successor is not a candidate, so its score is all adjustments.
  const signals = (
    candidateSet.candidates.includes(candidate)
      ? [...fittedSignals(weights, candidateSet), ...FIXED_SIGNALS]
      : []
  )
    .map(({ name, signal, weight }) => {
      const value = Number(signal(candidate, candidateSet));
      const isCommon = candidateSet.candidates.every(
        (other) => Number(signal(other, candidateSet)) === value,
      );
      return { isCommon, part: { name, value, contribution: weight * value } };
    })
    .filter(({ part }) => part.contribution > 0);
  return [...signals, ...adjustments.map((part) => ({ isCommon: false, part }))]
    .sort((a, b) => Number(a.isCommon) - Number(b.isCommon) || b.part.contribution - a.part.contribution)
    .map(({ part }) => part);
}

/** Sets a score, and keeps the reason for its explanation. */
export function adjust(ranked: Ranked, name: string, score: number): void {
  ranked.adjustments.push({ name, value: 1, contribution: score - ranked.score });
  ranked.score = score;
}

function fittedSignals(weights: WeightsBySetting, { candidates }: CandidateSet): Weighted[] {
  return Object.entries(blendWeights(weights, candidates)).map(([name, weight]) => ({
    name,
    signal: SIGNALS[name],
    weight,
  }));
}

export function bestFirst(a: Ranked, b: Ranked): number {
  return b.score - a.score || newestFirst(a.entry, b.entry);
}

export function newestFirst(a: IndexEntry, b: IndexEntry): number {
  return b.time - a.time || b.passage - a.passage;
}

/** A ranked passage, with its relevance. */
export interface Hit extends Ranked {
  relevance: number;
  /** The words of the query that it holds. */
  matched(): string[];
  signals(): Explanation["signals"];
}
