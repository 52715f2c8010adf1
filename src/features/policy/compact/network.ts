/**
 * For each kind of menu, a network that scores one option: a linear term, and one hidden layer beside it. It
 * is run here on plain arrays, as a menu is far too small to be worth a tensor. `gradient.ts` differentiates
 * it.
 */
import * as z from "zod/mini";
import type { Kind } from "../episode/menus.ts";
import type { Random } from "../random.ts";
import { type MenuFeatures, WIDTHS } from "./features.ts";

export const HIDDEN = 8;
export const KINDS = Object.keys(WIDTHS) as Kind[];

/**
 * The initial values of the first linear weights. Choices that discard a lot of information start out
 * unlikely, because their effect on the reward would mask that of the other choices.
 */
const INITIAL_WEIGHTS: Partial<Record<Kind, number[]>> = {
  revise: [-3],
  admit: [-3],
  condense: [-3],
  retrieve: [-3, -2],
};

/** Each array holds the linear weights, then each hidden unit's weights, then the output weights. */
export type Network = Record<Kind, number[]>;

const sizeOf = (kind: Kind): number => WIDTHS[kind] * (1 + HIDDEN) + HIDDEN;

export const Network = z.object(
  Object.fromEntries(KINDS.map((kind) => [kind, z.array(z.number()).check(z.length(sizeOf(kind)))])),
) as unknown as z.ZodMiniType<Network>;

export function networkOf(weight: (kind: Kind, place: number) => number): Network {
  const heads = KINDS.map((kind) => [
    kind,
    Array.from({ length: sizeOf(kind) }, (_, place) => weight(kind, place)),
  ]);
  return Object.fromEntries(heads);
}

export function untrained(random: Random): Network {
  return networkOf((kind, place) => {
    const width = WIDTHS[kind];
    if (place < width) return INITIAL_WEIGHTS[kind]?.[place] ?? 0;
    return (2 * random() - 1) * (place < width * (1 + HIDDEN) ? 1 / Math.sqrt(width) : 0.05);
  });
}

export function scoreOf(weights: number[], row: number[]): number {
  const unit = (place: number): number => {
    let sum = 0;
    for (let i = 0; i < row.length; i++) sum += row[i] * weights[place * row.length + i];
    return sum;
  };
  let score = unit(0);
  for (let place = 1; place <= HIDDEN; place++)
    score += Math.tanh(unit(place)) * weights[(1 + HIDDEN) * row.length + place - 1];
  return score;
}

export function logProbabilities(network: Network, { kind, rows }: MenuFeatures): number[] {
  const scores = rows.map((row) => scoreOf(network[kind], row));
  const top = Math.max(...scores);
  const total = top + Math.log(scores.reduce((sum, score) => sum + Math.exp(score - top), 0));
  return scores.map((score) => score - total);
}
