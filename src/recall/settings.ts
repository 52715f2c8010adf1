/**
 * The kinds of conversation that have their own ranking weights. Between people, the turns around a match
 * matter most; with an assistant, whether a sentence will last does. A query blends the sets of weights in
 * proportion to the kinds of its candidates.
 */
import type { Candidate } from "./candidates.ts";
import { isMachine, isUser } from "./speakers.ts";

export const SETTINGS = ["people", "notes", "short replies", "long replies"] as const;

export type Setting = (typeof SETTINGS)[number];

/** Weights by signal name. `bench/fit` fits them as log-odds that a passage is evidence. */
export type Weights = Record<string, number>;

export type WeightsBySetting = Record<Setting, Weights>;

/** Replies count as wholly long where this share of the candidates are later passages of an assistant's messages. */
const LONG_REPLIES = 0.4;

/** The shares add up to 1, unless there are no candidates. */
export function settingShares(candidates: Candidate[]): Record<Setting, number> {
  const shareOf = (test: (entry: Candidate["entry"]) => boolean): number =>
    candidates.filter(({ entry }) => test(entry)).length / Math.max(candidates.length, 1);
  const chat = shareOf(({ speaker }) => isUser(speaker) || isMachine(speaker));
  const notes = shareOf(({ speaker }) => speaker === null);
  const long = Math.min(shareOf(({ speaker, start }) => start > 0 && isMachine(speaker)) / LONG_REPLIES, 1);
  return { people: 1 - chat - notes, notes, "short replies": chat * (1 - long), "long replies": chat * long };
}

export function blendWeights(bySetting: WeightsBySetting, candidates: Candidate[]): Weights {
  const shares = settingShares(candidates);
  const blended: Weights = {};
  for (const setting of SETTINGS.filter((each) => shares[each] > 1e-6)) {
    for (const [name, weight] of Object.entries(bySetting[setting])) {
      blended[name] = (blended[name] ?? 0) + shares[setting] * weight;
    }
  }
  return blended;
}
