import type { Postings, SearchIndex } from "../store/search.ts";

/** BM25's constants: how soon repeats of a term stop counting, and how much length counts against a passage. */
const SATURATION = 0.9;
const LENGTH_PENALTY = 0.4;

/** Passages by ascending number, each with a score. */
export interface Scored {
  passages: ArrayLike<number>;
  scores: ArrayLike<number>;
}

/** How rare a term is in the scopes: BM25's inverse document frequency. */
function rarity({ frequency }: Pick<Postings, "frequency">, { passages }: SearchIndex["statistics"]): number {
  return Math.log(1 + (Math.max(passages - frequency, 0) + 0.5) / (frequency + 0.5));
}

/** One term's BM25 score in each passage that holds it. */
export function bm25(postings: Postings, statistics: SearchIndex["statistics"]): Scored {
  const { passages, counts, lengths } = postings;
  const weight = rarity(postings, statistics) * (SATURATION + 1);
  const perTerm = (SATURATION * LENGTH_PENALTY * statistics.passages) / Math.max(statistics.terms, 1);
  const scores = new Float64Array(passages.length);
  for (let i = 0; i < scores.length; i++) {
    scores[i] = (weight * counts[i]) / (counts[i] + SATURATION * (1 - LENGTH_PENALTY) + perTerm * lengths[i]);
  }
  return { passages, scores };
}

/** The union of some lists, with each passage's scores added up. */
export function sum(lists: Scored[]): Scored {
  if (lists.length <= 1) return lists[0] ?? { passages: [], scores: [] };
  const half = lists.length >> 1;
  return merge(sum(lists.slice(0, half)), sum(lists.slice(half)), "add");
}

/** Scores a word that is indexed under several terms. Every form gets the rarity of the commonest one. */
export function bm25OfForms(
  forms: Postings[],
  statistics: SearchIndex["statistics"],
): Scored & { rarity: number } {
  const frequency = Math.max(...forms.map((form) => form.frequency));
  const lists = forms.map((form) => bm25({ ...form, frequency }, statistics));
  return { ...lists.reduce((a, b) => merge(a, b, "highest")), rarity: rarity({ frequency }, statistics) };
}

function merge(a: Scored, b: Scored, combine: "add" | "highest"): Scored {
  const passages = new Float64Array(a.passages.length + b.passages.length);
  const scores = new Float64Array(passages.length);
  let size = 0;
  for (let i = 0, j = 0; i < a.passages.length || j < b.passages.length; size++) {
    const left = i < a.passages.length ? a.passages[i] : Infinity;
    const right = j < b.passages.length ? b.passages[j] : Infinity;
    passages[size] = Math.min(left, right);
    const ofLeft = left <= right ? a.scores[i++] : 0;
    const ofRight = right <= left ? b.scores[j++] : 0;
    scores[size] = combine === "add" ? ofLeft + ofRight : Math.max(ofLeft, ofRight);
  }
  return { passages: passages.subarray(0, size), scores: scores.subarray(0, size) };
}

/** 0 for a passage that is not in the list. */
export function scoreOf({ passages, scores }: Scored, passage: number): number {
  let low = 0;
  for (let high = passages.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (passages[middle] < passage) low = middle + 1;
    else high = middle;
  }
  return passages[low] === passage ? scores[low] : 0;
}

/** The highest-scoring passages, best first; among equals, the last written. */
export function best({ passages, scores }: Scored, count: number): number[] {
  let kept: number[] = [];
  let floor = 0;
  const trim = (): number[] => kept.sort((a, b) => scores[b] - scores[a] || b - a).slice(0, count);
  for (let i = passages.length - 1; i >= 0; i--) {
    if (scores[i] <= floor) continue;
    kept.push(i);
    if (kept.length < 2 * count) continue;
    kept = trim();
    floor = scores[kept[count - 1]];
  }
  return trim().map((i) => passages[i]);
}
