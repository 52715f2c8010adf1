import { fingerprint } from "../../core/digest.ts";
import { seededRandom } from "../../core/statistics.ts";

export type Random = () => number;

/** Returns a random stream seeded by these values alone, so that a resumed run draws the same numbers. */
export function seededStream(...values: unknown[]): Random {
  return seededRandom(1 + Number.parseInt(fingerprint(values).slice(0, 7), 16));
}

export function anyPlace(count: number, random: Random): number {
  return Math.floor(random() * count);
}

/** Samples an index by its probability. With no `random`, returns the first of the likeliest. */
export function draw(logProbabilities: number[], random?: Random): number {
  if (!random) return logProbabilities.indexOf(Math.max(...logProbabilities));
  let left = random();
  for (const [place, each] of logProbabilities.entries()) {
    left -= Math.exp(each);
    if (left < 0) return place;
  }
  return draw(logProbabilities);
}
