import { createRequire } from "node:module";
import type * as Usearch from "usearch";
import { messageOf } from "../core/errors.ts";
import { cosine, quantise } from "./quantise.ts";

/** Finds the rows of `codes` that are approximately closest to a unit vector. `codes` must have offset 0. */
export type Scan = (query: Float32Array, codes: Int8Array, wanted: number) => number[];

let implementation: Scan | undefined;

export const scan: Scan = (query, codes, wanted) => {
  implementation ??= nativeScan() ?? plainScan;
  return implementation(query, codes, Math.min(wanted, codes.length / query.length));
};

/** Loads usearch, or returns why it does not load, as on Windows, for which it has no build. */
export function loadUsearch(): { usearch?: typeof Usearch; failure?: string } {
  try {
    return { usearch: createRequire(import.meta.url)("usearch") };
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

function nativeScan(): Scan | undefined {
  const { usearch } = loadUsearch();
  if (!usearch) return undefined;
  return (query, codes, wanted) => {
    const { keys } = usearch.exactSearch(
      codes,
      quantise(query),
      query.length,
      wanted,
      usearch.MetricKind.Cos,
      1,
    );
    return Array.from(keys, Number);
  };
}

export const plainScan: Scan = (query, codes, wanted) => {
  const scores = new Float32Array(codes.length / query.length).map((_, row) => cosine(query, codes, row));
  const threshold = scores.toSorted()[scores.length - wanted];
  const rows: number[] = [];
  for (let row = 0; row < scores.length; row++) if (scores[row] >= threshold) rows.push(row);
  return rows.sort((a, b) => scores[b] - scores[a]).slice(0, wanted);
};
