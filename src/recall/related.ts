import type { Timestamp } from "../core/memory.ts";
import { keywordsOf } from "../core/text/analyse.ts";
import type { Near, SearchIndex } from "../store/search.ts";
import { best, scoreOf, sum } from "./keywords.ts";

/** A memory that a new one may repeat, extend or contradict. */
export interface Related {
  id: string;
  /** The passage that is close. */
  text: string;
  at: Timestamp;
  /** From 0 to 1: the cosine of the two, or without vectors the share of the new one's words that it holds. */
  similarity: number;
}

const MOST = 3;
/** Several passages are read for each result, as some are of one memory, or the new memory's own. */
const CANDIDATES_PER_RESULT = 4;
const CLOSE = 0.6;
const MOST_TERMS = 12;

/** The memories that are close to a text, closest first, other than the one whose id is `self`. */
export async function related(
  index: SearchIndex,
  text: string,
  vector: Float32Array | undefined,
  self: string,
  most = MOST,
): Promise<Related[]> {
  const candidates = most * CANDIDATES_PER_RESULT;
  const nearest = vector
    ? await index.nearest(vector, candidates)
    : await sharingTerms(index, text, candidates);
  const close = nearest.filter(({ similarity }) => similarity >= CLOSE);
  const entries = await index.entries(close.map(({ passage }) => passage));
  const memories = await index.memories(entries.map((entry) => entry.memory));
  const found = new Map<string, Related>();
  for (const { passage, similarity } of close) {
    const entry = entries.find((each) => each.passage === passage);
    const memory = entry && memories.get(entry.memory);
    if (!memory || memory.id === self || found.has(memory.id)) continue;
    const { id, at } = memory;
    found.set(id, {
      id,
      text: memory.text.slice(entry.start, entry.end),
      at,
      similarity: Math.min(similarity, 1),
    });
  }
  return [...found.values()].slice(0, most);
}

async function sharingTerms(index: SearchIndex, text: string, limit: number): Promise<Near[]> {
  const terms = keywordsOf(text)
    .slice(0, MOST_TERMS)
    .map(({ term }) => term);
  const lists = await index.postings(terms);
  const shared = sum(lists.map(({ passages }) => ({ passages, scores: passages.map(() => 1) })));
  return best(shared, limit).map((passage) => ({
    passage,
    similarity: scoreOf(shared, passage) / terms.length,
  }));
}
