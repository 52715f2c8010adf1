import { fingerprint } from "../../core/digest.ts";
import { seededRandom } from "../../core/statistics.ts";

export type Random = () => number;

/** A stream of random numbers that depends on these values alone, so that a resumed run draws what it drew. */
export function seededStream(...values: unknown[]): Random {
  return seededRandom(1 + Number.parseInt(fingerprint(values).slice(0, 7), 16));
}

export function anyPlace(count: number, chance: Random): number {
  return Math.floor(chance() * count);
}

/** A place drawn by its probability, or with no `chance` the first of the likeliest. */
export function draw(logProbabilities: number[], chance?: Random): number {
  if (!chance) return logProbabilities.indexOf(Math.max(...logProbabilities));
  let left = chance();
  for (const [place, each] of logProbabilities.entries()) {
    left -= Math.exp(each);
    if (left < 0) return place;
  }
  return draw(logProbabilities);
}
