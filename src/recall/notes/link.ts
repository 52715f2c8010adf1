/** Finds the earlier notes that a note may outdate, and says how likely each is. */
import type { NoteEntry, NoteLink } from "../../store/notes.ts";
import type { SearchIndex } from "../../store/search.ts";
import type { CosineRange } from "../cosine-scale.ts";
import { best, bm25, sum } from "../keywords.ts";
import { type PackedNetwork, runNetwork, sigmoid } from "../network.ts";
import type { NoteContext, NoteContexts } from "./context.ts";
import { linkFeatures } from "./link-features.ts";
import { effectOfRewording } from "./rewording.ts";

/** A link with at least this probability marks its older note as outdated. */
export const OUTDATES = 0.5;
/** A link with at least this probability is stored, and the newer note is then shown beside the older. */
export const MAY_OUTDATE = 0.1;
const MOST_LINKS = 3;
/** A note that is less likely than this to last, or to change something, is not linked. */
const WORTH_LINKING = 0.15;
/** How many candidates come from each source. */
const POOL = { nearest: 24, topics: 2, onEachTopic: 8, byKeyword: 16, turnsBefore: 6 };

export interface Linker {
  index: SearchIndex;
  contexts: NoteContexts;
  cosines: CosineRange | undefined;
}

export interface LinkCandidate {
  older: NoteContext;
  features: number[];
}

export function scoreLinks(
  newer: NoteEntry,
  candidates: LinkCandidate[],
  network: PackedNetwork,
): NoteLink[] {
  return candidates
    .map(({ older, features }) => ({
      older: older.note.note,
      newer: newer.note,
      probability: sigmoid(runNetwork(network, features)[0]),
    }))
    .filter(({ probability }) => probability >= MAY_OUTDATE)
    .sort((a, b) => b.probability - a.probability)
    .slice(0, MOST_LINKS);
}

/** Whether a note is worth the search for what it outdates. */
export function mayChangeSomething({ source, saved, lasting, change }: NoteEntry): boolean {
  // Imported documents are most of a large store, and their plain statements seldom outdate one another.
  if (source === "other" && !saved && change < WORTH_LINKING) return false;
  return source !== "pasted" && (source !== "assistant" || saved) && lasting >= WORTH_LINKING;
}

/** The notes that are close to this one, whether they were said before it or after. */
async function findNeighbours(
  { note, vector, terms }: NoteContext,
  index: SearchIndex,
): Promise<NoteEntry[]> {
  const passages = vector ? [] : await sharingTerms([...terms], index);
  const entries = [
    ...(await index.around([note.passage], POOL.turnsBefore)),
    ...(await index.entries(passages)),
  ];
  const found = [
    ...(vector ? await index.notes.nearestAround(note.note, vector, POOL.nearest) : []),
    ...(await index.notes.onTopics(Object.keys(note.topics).slice(0, POOL.topics), POOL.onEachTopic)),
    ...(await index.notes.inMemories(entries.map(({ memory }) => memory))),
  ];
  return [...new Map(found.map((each) => [each.note, each])).values()].filter(
    ({ memory }) => memory !== note.memory,
  );
}

async function sharingTerms(terms: string[], index: SearchIndex): Promise<number[]> {
  const lists = await index.postings(terms);
  return best(sum(lists.map((list) => bm25(list, index.statistics))), POOL.byKeyword);
}

export function isBefore(
  one: Pick<NoteEntry, "time" | "memory">,
  other: Pick<NoteEntry, "time" | "memory">,
): boolean {
  return one.time < other.time || (one.time === other.time && one.memory < other.memory);
}

/** The earlier neighbours that this note's author could outdate, each with the inputs of the link network. */
export async function linkCandidates(newer: NoteContext, linker: Linker): Promise<LinkCandidate[]> {
  const neighbours = await findNeighbours(newer, linker.index);
  const earlier = await linker.contexts.of(neighbours.filter((each) => isBefore(each, newer.note)));
  const pool = earlier.filter((older) => mayOutdate(newer, older));
  const features = linkFeatures(newer, pool, linker.cosines);
  return pool.map((older, place) => ({ older, features: features[place] }));
}

/** Nobody but the user outdates the user, so that pasted or generated text cannot switch off a rule. */
export function mayOutdate(newer: NoteContext, older: NoteContext): boolean {
  const [by, of] = [newer.note.source, older.note.source];
  if ((of === "assistant" && !older.note.saved) || newer.text === older.text) return false;
  if (effectOfRewording(older, newer) === "adds") return false;
  if (by === "user") return of === "user" || of === "assistant" || (of === "other" && older.speaker === null);
  return by === of && newer.speaker === older.speaker;
}
