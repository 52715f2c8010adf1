import type { Embedder } from "../../models/embedder.ts";
import { unit } from "../../store/quantise.ts";

/** About 150 MB at 384 dimensions. */
const MOST_TEXTS = 100_000;

/**
 * An embedder that embeds each text once, as unit vectors. Rollouts meet the same texts thousands of times,
 * as notes and as queries, so one vector serves for both.
 */
export function embeddingOnce(embedder: Embedder): Embedder {
  const known = new Map<string, Promise<Float32Array>>();
  function embed(texts: string[]): Promise<Float32Array[]> {
    if (known.size > MOST_TEXTS) known.clear();
    const missing = [...new Set(texts.filter((text) => !known.has(text)))];
    if (missing.length > 0) {
      const made = embedder.embed(missing, { purpose: "passage" });
      for (const [place, text] of missing.entries())
        known.set(
          text,
          made.then((vectors) => unit(vectors[place])),
        );
      made.catch(() => known.clear());
    }
    return Promise.all(texts.flatMap((text) => known.get(text) ?? []));
  }
  const { id, name, dimensions, englishOnly } = embedder;
  return { id, name, dimensions, englishOnly, embed };
}
