import type { Embedder } from "../../models/embedder.ts";
import { unit } from "../../store/quantise.ts";
import { sentenceOf } from "./essentials.ts";

/** For each text, how close it is to the closest of the criteria: 1 at most. */
export type Similarity = (criteria: string[], texts: string[]) => Promise<number[]>;

/** The share of a criterion's words that a text holds. */
export const byWords: Similarity = async (criteria, texts) => {
  const wanted = criteria.map((criterion) => [...sentenceOf(criterion).terms]);
  return texts
    .map(sentenceOf)
    .map(({ terms }) =>
      Math.max(
        ...wanted.map((words) => words.filter((word) => terms.has(word)).length / (words.length || 1)),
      ),
    );
};

/** The cosine of their vectors. */
export function byMeaning(embedder: Embedder): Similarity {
  return async (criteria, texts) => {
    const vectors = (await embedder.embed([...criteria, ...texts], { purpose: "passage" })).map(unit);
    const wanted = vectors.splice(0, criteria.length);
    return vectors.map((vector) => Math.max(...wanted.map((criterion) => dot(criterion, vector))));
  };
}

export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}
