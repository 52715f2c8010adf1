import type { Chooser } from "./episode/menus.ts";
import { draw, type Random } from "./random.ts";

/** One choice in an episode. `Seen` is whatever the learner needs to score the same menu again. */
export interface Step<Seen = unknown> {
  seen: Seen;
  chosen: number;
  /** The log-probability that the chosen option had when it was chosen. */
  logProbability: number;
}

export interface AdvantagedStep<Seen = unknown> extends Step<Seen> {
  advantage: number;
}

/** A policy whose weights can be trained. Episodes, rewards and advantages are the same for every kind. */
export interface Learner<Seen = unknown> {
  /** What the policy is shown of a menu. */
  see(...menu: Parameters<Chooser>): Seen | Promise<Seen>;
  /** The log-probability of each option. */
  weigh(seen: Seen): number[] | Promise<number[]>;
  /** Takes GRPO steps, and resolves to the KL divergence from the frozen reference before them. */
  update(steps: AdvantagedStep<Seen>[], rates: { learningRate: number; kl: number }): Promise<number>;
  /** Saves the weights and the optimiser's state in an existing folder. */
  save(folder: string): Promise<void>;
  load(folder: string): Promise<void>;
  close(): Promise<void>;
}

/** The random numbers for one choice. */
export type RandomForChoice = (...menu: Parameters<Chooser>) => Random;

/** Picks the likeliest option, or with `exploring` draws one and records the step. */
export function chooserOf(learner: Learner, exploring?: { luck: RandomForChoice; steps: Step[] }): Chooser {
  return async (menu, observation) => {
    const seen = await learner.see(menu, observation);
    const logProbabilities = await learner.weigh(seen);
    const chosen = draw(logProbabilities, exploring?.luck(menu, observation));
    exploring?.steps.push({ seen, chosen, logProbability: logProbabilities[chosen] });
    return chosen;
  };
}
