import { estimatePieces } from "../../core/text/split.ts";
import type { SourceIndex } from "./source.ts";
import { respell } from "./spelling.ts";
import { termSet } from "./terms.ts";
import type { Evidence } from "./types.ts";

/** The most that the model reads of a source. Its time goes by the length, and its accuracy falls with it. */
const READING_PIECES = 330;
const MOST_SENTENCES = 11;
const CANDIDATES = 60;
/** A term's weight is multiplied by this each time a chosen sentence contains it. */
const REPEAT_WORTH = 0.6;
/** The share of a neighbour's match that counts for a sentence. */
const NEIGHBOUR_WORTH = 0.15;
const POINTS_BACK = /^(?:He|She|It|They|His|Her|Its|Their|This|These|That|Those)\b/;

/** The sentences that together say the most of a claim, best first. */
export function findEvidence(claim: string, index: SourceIndex): Evidence[] {
  const { sentences } = index;
  const { worth, matches } = matchTerms(claim, index);
  const matchAt = (place: number): number =>
    (matches.get(place) ?? []).reduce((sum, term) => sum + (worth.get(term) ?? 0), 0);
  const ranked = (places: number[]): number[] =>
    places
      .map((place) => {
        const nearby = NEIGHBOUR_WORTH * (matchAt(place - 1) + matchAt(place + 1));
        return { place, score: (matchAt(place) + nearby) / lengthPenalty(sentences[place]) };
      })
      .sort((a, b) => b.score - a.score || a.place - b.place)
      .map(({ place }) => place);

  const chosen = new Set<number>();
  let piecesLeft = READING_PIECES;
  const take = (place: number): void => {
    const size = estimatePieces(sentences[place].text);
    if (chosen.has(place) || (size > piecesLeft && chosen.size > 0)) return;
    chosen.add(place);
    piecesLeft -= size;
    for (const term of matches.get(place) ?? []) worth.set(term, REPEAT_WORTH * (worth.get(term) ?? 0));
    if (place > 0 && POINTS_BACK.test(sentences[place].text)) take(place - 1);
  };
  let candidates = ranked([...matches.keys()]).slice(0, CANDIDATES);
  while (candidates.length > 0 && chosen.size < MOST_SENTENCES) {
    take(candidates[0]);
    candidates = ranked(candidates.slice(1));
  }
  return keepEssential(
    claim,
    [...chosen].map((place) => sentences[place]),
  );
}

/** What the model reads, in the source's order: a short source whole, and of a long one only the evidence. */
export function readingOf(evidence: Evidence[], { sentences }: SourceIndex): Evidence[] {
  let size = 0;
  const isShort = sentences.every(({ text }) => {
    size += estimatePieces(text);
    return size <= READING_PIECES;
  });
  return isShort ? sentences : evidence.toSorted((a, b) => a.start - b.start);
}

/** Keeps the best sentence and those that add a term of the claim. The rest only distract the model. */
function keepEssential(claim: string, sentences: Evidence[]): Evidence[] {
  const wanted = termSet(claim);
  return sentences.filter(({ text }, place) => {
    const added = [...termSet(respell(text))].filter((term) => wanted.delete(term));
    return place === 0 || added.length > 0;
  });
}

/** A long sentence matches more by chance, and leaves less room for others. */
function lengthPenalty({ text }: Evidence): number {
  return Math.cbrt(100 + text.length);
}

/** How rare each of the claim's terms is in the source, and which of them each sentence has. */
function matchTerms(
  claim: string,
  { sentences, postings }: SourceIndex,
): { worth: Map<string, number>; matches: Map<number, string[]> } {
  const worth = new Map<string, number>();
  const matches = new Map<number, string[]>();
  for (const term of termSet(claim)) {
    const places = postings.get(term) ?? [];
    worth.set(term, Math.log(1 + sentences.length / (1 + places.length)));
    for (const place of places) matches.set(place, [...(matches.get(place) ?? []), term]);
  }
  return { worth, matches };
}
