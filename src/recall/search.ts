import type { IndexEntry, SearchIndex } from "../store/search.ts";
import { calendarTerms } from "./calendar.ts";
import { best, bm25OfForms, type Scored, sum } from "./keywords.ts";
import { findLeads, isFact } from "./leads.ts";
import { matchNotes, type NoteMatch, proposeByNotes } from "./note-matches.ts";
import type { Classification } from "./notes/classifier.ts";
import type { Keyword, Query } from "./query.ts";
import { inFirstPerson, isDialogue, type Names, namesIn } from "./speakers.ts";
import type { RecallRequest } from "./types.ts";

/** How many passages keywords and vectors each propose, unless more items than this are asked for. */
const PROPOSALS = 60;
const MOST_PROPOSALS = 180;
/** Derived facts take about half of the proposals, so twice as many are fetched when there are any. */
const FACT_MULTIPLIER = 2;
/** The top `ANCHORS` proposals also bring in their neighbours, up to `RADIUS` positions away. */
const ANCHORS = 30;
export const RADIUS = 2;
/** What a date in the query is worth when proposing, in BM25 points: about one fairly rare word. */
const DATE_SCORE = 3;
/** How many of the last memories are proposed for a query that asks by time. */
const LATEST = 30;

/** One keyword of the query, with its BM25 score in each passage that holds it. */
export interface Match extends Keyword, Scored {
  rarity: number;
  /** How many passages of the scopes hold it. */
  frequency: number;
}

/** The few hundred passages that ranking looks at, however large the scopes are. */
export interface SearchResults {
  entries: IndexEntry[];
  matches: Match[];
  /** Each entry's cosine with the query, or NaN. Undefined when the search was by keywords alone. */
  similarities: Float32Array | undefined;
  /** By passage, how strongly derived facts point at it. */
  leads: Map<number, number>;
  /**
   * The top proposals, which do not depend on the limit. Similarities are standardised against this sample.
   */
  sample: Set<number>;
  /** By passage, the notes that start in it. */
  notes: Map<number, NoteMatch[]>;
  /** What the classifiers make of the query. */
  classification: Classification;
}

/** Embeds and classifies a query. There is no vector where the search is to be by keywords alone. */
export type ReadQuery = (text: string) => Promise<{ vector?: Float32Array; classification: Classification }>;

/**
 * Finds a query's candidates. Keyword search runs first, because the speakers that it finds decide how the
 * query is phrased for the embedder.
 */
export async function search(
  index: SearchIndex,
  query: Query,
  read: ReadQuery,
  { limit, givesFacts }: Pick<RecallRequest, "limit" | "givesFacts">,
): Promise<SearchResults> {
  const isLead = (entry: IndexEntry): boolean => !givesFacts && isFact(entry);
  const matches = await findMatches(index, query);
  const scored = sum([...matches, await datedPassages(index, query)]);
  const byKeyword = best(scored, Math.max(MOST_PROPOSALS, limit) * FACT_MULTIPLIER);
  const known = await index.entries(byKeyword.slice(0, PROPOSALS));
  const count = Math.max(proposalsFor(known), limit);
  const factMultiplier = known.some(isLead) ? FACT_MULTIPLIER : 1;
  const { vector, classification } = await read(phraseForEmbedding(query, namesIn(known)));
  const byMeaning = vector
    ? (await index.nearest(vector, count * factMultiplier)).map(({ passage }) => passage)
    : [];
  const firstOfEach = (size: number): Set<number> =>
    new Set([...byKeyword.slice(0, size * factMultiplier), ...byMeaning.slice(0, size * factMultiplier)]);

  const neighbours = await index.around([...firstOfEach(vector ? ANCHORS / 2 : ANCHORS)], RADIUS);
  const fetched = new Map(
    [...known, ...neighbours, ...(await latestFor(index, query))].map((entry) => [entry.passage, entry]),
  );
  async function fetch(passages: Iterable<number>): Promise<IndexEntry[]> {
    const missing = [...passages].filter((passage) => !fetched.has(passage));
    for (const entry of missing.length > 0 ? await index.entries(missing) : [])
      fetched.set(entry.passage, entry);
    return [...fetched.values()];
  }
  const leads = await findLeads(index, (await fetch(firstOfEach(count))).filter(isLead), [
    byKeyword,
    byMeaning,
  ]);
  const entries = (
    await fetch([...leads.keys(), ...(await proposeByNotes(index, vector, classification.topics))])
  ).filter((entry) => !isLead(entry));
  const passages = entries.map(({ passage }) => passage);
  const similarities = vector && (await index.similarities(vector, passages));
  const notes = await matchNotes(index, entries, vector);
  return { entries, matches, similarities, leads, sample: firstOfEach(PROPOSALS), notes, classification };
}

/** The last memories of the time that a query asks about, where it names no subject to find them by. */
async function latestFor(
  index: SearchIndex,
  { asksForLatest, isOnlyAboutTime, dates, now }: Query,
): Promise<IndexEntry[]> {
  return asksForLatest || isOnlyAboutTime ? index.latest(dates.at(0)?.until ?? now + 1, LATEST) : [];
}

/** Returns how many passages to propose. The count grows when long memories fill several places each. */
function proposalsFor(entries: IndexEntry[]): number {
  const passagesEach = entries.length / new Set(entries.map(({ memory }) => memory)).size || 1;
  return Math.min(Math.round(PROPOSALS * passagesEach), MOST_PROPOSALS);
}

function phraseForEmbedding({ subject, isLookup }: Query, names: Names): string {
  return isDialogue(names) && !isLookup ? inFirstPerson(subject, names) : subject;
}

async function findMatches(index: SearchIndex, { keywords }: Query): Promise<Match[]> {
  const lists = await index.postings(keywords.flatMap(({ term, stems }) => [term, ...stems]));
  return keywords.map((keyword) => {
    const forms = lists.splice(0, 1 + keyword.stems.length);
    const frequency = Math.max(...forms.map((form) => form.frequency));
    return { ...keyword, ...bm25OfForms(forms, index.statistics), frequency };
  });
}

async function datedPassages(index: SearchIndex, { dates }: Query): Promise<Scored> {
  const lists = await index.postings([...new Set(dates.flatMap(calendarTerms))]);
  const { passages } = sum(lists.map((list) => ({ passages: list.passages, scores: list.counts })));
  return { passages, scores: new Float64Array(passages.length).fill(DATE_SCORE) };
}
