/** Fits the network that turns a ranking into probabilities, and measures how well they are calibrated. */
import { mean } from "../../src/core/statistics.ts";
import { type PackedNetwork, runNetwork, sigmoid } from "../../src/recall/network.ts";
import { rank } from "../../src/recall/rank.ts";
import { needFeatures, relevanceFeatures, relevanceIn } from "../../src/recall/relevance.ts";
import type { Case } from "./cases.ts";
import type { NetworkExample, NetworkShape } from "./network.ts";
import type { Trained } from "./ranking.ts";

export const RELEVANCE_NETWORK: NetworkShape = { hidden: 24, epochs: 8, decay: 0.1 };
export const NEED_NETWORK: NetworkShape = { hidden: 6, epochs: 30, decay: 0.05 };
/** Of the passages after the first few, only every so many is taken, and counts for the others. */
const HEAD = 10;
const STRIDE = 16;
const BANDS = [0, 0.02, 0.06, 0.2, 0.5, 0.8, 1];

export interface RelevanceExample extends NetworkExample {
  fold: number;
  /** How many passages it stands for. */
  count: number;
}

/** The rankings are by weights that never saw the question. */
export function relevanceExamples(cases: Case[], trained: Trained, weight = 1): RelevanceExample[] {
  return cases.flatMap(({ field, question: { evidence, fine, fold }, subject: { set, store } }) => {
    const ranking = rank(field, trained[fold]);
    const features = relevanceFeatures(ranking, field);
    return ranking.flatMap((ranked, place) => {
      const ref = store.refs.get(ranked.entry.memory) ?? "";
      const bears = evidence.includes(ref) || fine.includes(ref);
      if (place >= HEAD && !bears && place % STRIDE > 0) return [];
      const count = place < HEAD || bears ? 1 : STRIDE;
      return {
        inputs: Float32Array.from(features(ranked)),
        labels: [Number(bears)],
        weight: weight * count * set.weight,
        fold,
        count,
      };
    });
  });
}

/** Whether each question needs anything, by the relevances that a network which never saw it gives. */
export function needExamples(
  cases: Case[],
  trained: Trained,
  networks: PackedNetwork[],
): (NetworkExample & { fold: number })[] {
  return cases.map(({ field, question: { evidence, fold } }) => {
    const ranking = rank(field, trained[fold]);
    const relevances = ranking.map(relevanceIn(ranking, field, networks[fold]));
    return {
      inputs: needFeatures(relevances, field),
      labels: [Number(evidence.length > 0)],
      weight: 1,
      fold,
    };
  });
}

/** For each band of relevance, how many items fell in it and the share of them that were needed. */
export function calibrationRows(examples: RelevanceExample[], networks: PackedNetwork[]): string[][] {
  const scored = examples.map((each) => ({
    ...each,
    chance: sigmoid(runNetwork(networks[each.fold], each.inputs)[0]),
  }));
  return BANDS.slice(1).map((upper, place) => {
    const band = scored.filter(({ chance }) => BANDS[place] <= chance && chance < upper);
    const items = band.reduce((sum, { count }) => sum + count, 0);
    const needed = (band.length * mean(band.map(({ labels: [label = 0] }) => label))) / items;
    return [`${BANDS[place]} to ${upper}`, items.toLocaleString("en"), needed.toFixed(3)];
  });
}
