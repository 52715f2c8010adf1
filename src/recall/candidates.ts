import type { IndexEntry } from "../store/search.ts";
import { type CosineRange, rescale } from "./cosine-scale.ts";
import { scoreOf } from "./keywords.ts";
import type { NoteMatch } from "./note-matches.ts";
import { type Classification, topicOverlap } from "./notes/classifier.ts";
import { spreadOf, total } from "./numbers.ts";
import type { Query } from "./query.ts";
import { type Match, RADIUS, type SearchResults } from "./search.ts";
import { isDialogue, type Names, namesIn } from "./speakers.ts";
import { has } from "./traits.ts";

/** The spread of a few similarities is unreliable, so it is shrunk towards this prior. */
const USUAL_SPREAD = 0.07;
const USUAL_WEIGHT = 10;
/** Added to the scope's size when weighting words, since a small scope says little about their rarity. */
const PRIOR_PASSAGES = 200;

/** How well a passage matches the query. */
export interface Strength {
  /** The BM25 score of the query's topic: its keywords, less the names of those in a dialogue. */
  keywords: number;
  /** By how many standard deviations its vector is closer to the query than the average candidate's. */
  meaning: number;
}

export interface RankedNote extends NoteMatch, Pick<Candidate, "closeness" | "meaning"> {
  /** How far it is about the query's topics. */
  onTopic: number;
}

/** A passage, with the data that the signals need about it and its surroundings. */
export interface Candidate extends Strength {
  entry: IndexEntry;
  /** The cosine with the query, on the scale of `rescale`. Unlike `meaning`, this compares across queries. */
  closeness: number;
  /** The share of the query's keywords that it holds, each weighted by how rare it is. */
  coverage: number;
  /** The passage's notes, with the best match for the query first. */
  notes: RankedNote[];
  /** The BM25 score of each keyword of the topic. */
  hits: number[];
  /** The sum, over the keywords, of each one's best score in the passage or its neighbours. */
  window: number;
  /** The summed score of the keywords that no earlier candidate in the thread contains. */
  raised: number;
  /** Whether the first speaker that the query names said it or, if its speaker is unnamed, appears in it. */
  byNamed: boolean;
  /** The candidates one and two places before it in its thread, and the one after it. */
  previous?: Candidate;
  beforePrevious?: Candidate;
  next?: Candidate;
  /** The highest scores among the candidates of the same thread. */
  thread: Strength;
}

/** The candidates of one query, and what they are measured against. */
export interface CandidateSet {
  query: Query;
  classification: Classification;
  /** How far the embedder can read the query, from 0 to 1. It is 0 for a search by keywords alone. */
  trust: number;
  /** How many passages the scopes hold. */
  size: number;
  candidates: Candidate[];
  /** The highest scores of any candidate. They are never 0, so they are safe to divide by. */
  best: { keywords: number; window: number };
  /** By passage, the reranker's score as a z-score among the passages that it read. */
  verdicts: Map<number, number>;
  /**
   * By passage, how strongly names link it to the top ones. This and `verdicts` are filled only at `deep`.
   */
  links: Map<number, number>;
}

export function buildCandidateSet(
  query: Query,
  found: SearchResults,
  { trust, cosines, size }: Pick<CandidateSet, "trust" | "size"> & { cosines: CosineRange | undefined },
): CandidateSet {
  const { classification, similarities } = found;
  const { topic, name, speakers } = separateNames(found);
  const standardise = standardiser(found);
  const byCosine = (cosine = Number.NaN): Pick<Candidate, "meaning" | "closeness"> => ({
    meaning: trust * standardise(cosine),
    closeness: cosines ? trust * rescale(cosine, cosines) : 0,
  });
  const weights = topic.map(({ frequency }) => Math.log((size + PRIOR_PASSAGES) / Math.max(frequency, 1)));
  const wholeWeight = total(weights) || 1;
  const candidates = found.entries.map((entry, place): Candidate => {
    const hits = topic.map((match) => scoreOf(match, entry.passage));
    const keywords = total(hits);
    const coverage = total(weights.filter((_, term) => hits[term] > 0)) / wholeWeight;
    const { meaning, closeness } = byCosine(similarities?.[place]);
    const notes = (found.notes.get(entry.passage) ?? [])
      .map((note) =>
        Object.assign(note, byCosine(note.similarity), {
          onTopic: topicOverlap(note.topics, classification.topics),
        }),
      )
      .sort((a, b) => scoreNote(b) - scoreNote(a));
    const own = speakers.get(entry.speaker) ?? [];
    const byNamed = !!name && (own.length > 0 ? own.includes(name.term) : scoreOf(name, entry.passage) > 0);
    const thread = { keywords, meaning };
    return {
      entry,
      hits,
      keywords,
      meaning,
      closeness,
      coverage,
      notes,
      byNamed,
      window: keywords,
      raised: keywords,
      thread,
    };
  });
  for (const thread of groupByThread(candidates)) relateInThread(thread);
  const best = {
    keywords: strongest(candidates).keywords || 1,
    window: candidates.reduce((most, { window }) => Math.max(most, window), 0) || 1,
  };
  return { query, classification, trust, size, candidates, best, verdicts: new Map(), links: new Map() };
}

function scoreNote({ closeness, onTopic, lasting }: RankedNote): number {
  return closeness + onTopic / 2 + lasting / 2;
}

function separateNames({ entries, matches }: SearchResults): {
  topic: Match[];
  name?: Match;
  speakers: Names;
} {
  const speakers = namesIn(entries);
  const terms = new Set([...speakers.values()].flat());
  const name = matches.find(({ term }) => terms.has(term));
  const others = matches.filter(({ term }) => !terms.has(term));
  return { topic: isDialogue(speakers) && others.length > 0 ? others : matches, name, speakers };
}

/** Converts cosines to z-scores, which are comparable across embedders. A missing vector scores 0. */
function standardiser({ entries, similarities, sample }: SearchResults): (cosine: number) => number {
  if (!similarities) return () => 0;
  const known = [...similarities].filter(
    (value, place) => sample.has(entries[place].passage) && !Number.isNaN(value),
  );
  const { mean, deviation } = spreadOf(known);
  const spread = (known.length * deviation + USUAL_WEIGHT * USUAL_SPREAD) / (known.length + USUAL_WEIGHT);
  return (cosine) => (cosine - mean) / spread || 0;
}

function relateInThread(group: Candidate[]): void {
  const thread = strongest(group);
  const raisers = group[0].hits.map((_, term) => group.find(({ hits }) => hits[term] > 0));
  const byPosition = new Map(group.map((candidate) => [candidate.entry.position, candidate]));
  for (const candidate of group) {
    const { position } = candidate.entry;
    const best = [...candidate.hits];
    for (let near = position - RADIUS; near <= position + RADIUS; near++) {
      const hits = byPosition.get(near)?.hits ?? [];
      for (let term = 0; term < hits.length; term++) best[term] = Math.max(best[term], hits[term]);
    }
    candidate.window = total(best);
    candidate.raised = total(candidate.hits.filter((_, term) => raisers[term] === candidate));
    candidate.thread = thread;
    // A question that has its answer with it says nothing of the passages around it.
    const at = (step: number): Candidate | undefined => {
      const other = byPosition.get(position + step);
      return other && has(other.entry, "standsAlone") ? undefined : other;
    };
    candidate.previous = at(-1);
    candidate.beforePrevious = at(-2);
    candidate.next = at(1);
  }
}

/** Groups the candidates by thread, in order of position, and drops threads that have only one. */
function groupByThread(candidates: Candidate[]): Candidate[][] {
  const threads = new Map<number, Candidate[]>();
  for (const candidate of candidates.toSorted((a, b) => a.entry.position - b.entry.position)) {
    const thread = threads.get(candidate.entry.thread);
    if (thread) thread.push(candidate);
    else threads.set(candidate.entry.thread, [candidate]);
  }
  return [...threads.values()].filter((thread) => thread.length > 1);
}

function strongest(group: Strength[]): Strength {
  return {
    keywords: group.reduce((most, { keywords }) => Math.max(most, keywords), 0),
    meaning: group.reduce((most, { meaning }) => Math.max(most, meaning), -Infinity),
  };
}
