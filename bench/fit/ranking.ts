/** Fits the weights of recall's signals, and measures a ranking by them. */
import { mean } from "../../src/core/statistics.ts";
import { fit } from "../../src/recall/context.ts";
import { followUpdates } from "../../src/recall/outdated.ts";
import { type Ranked, rank } from "../../src/recall/rank.ts";
import { SETTINGS, settingShares, type Weights, type WeightsBySetting } from "../../src/recall/settings.ts";
import { SIGNALS } from "../../src/recall/signals.ts";
import type { Case } from "./cases.ts";
import { type DataSet, FOLDS } from "./corpora.ts";
import { type Example, fitWeights, type Prior } from "./softmax.ts";

const NAMES = Object.keys(SIGNALS);
const BUDGET = { label: "LoCoMo", tokens: 2000 };
const UPDATES_DEPTH = 30;
/** How hard the weights of one setting are pulled towards those of all together. */
const SHARING = 2;

/** For each fold, fitted on the others; and last, fitted on all. */
export type Trained = WeightsBySetting[];

/** Fits all the signals but those named. */
export type Train = (without?: string[]) => Trained;

export function trainerFor(cases: Case[]): Train {
  const teachable = cases.filter(
    ({ question, subject }) => question.evidence.length > 0 && subject.set.weight > 0,
  );
  const examples = teachable
    .map((each) => ({
      ...exampleOf(each),
      fold: each.question.fold,
      shares: settingShares(each.field.candidates),
    }))
    .filter(({ targets }) => targets.some(Boolean));
  // The loss is convex, so starting from an earlier fit saves steps and leaks nothing.
  const starts = new Map<string, number[]>();
  return (without = []) => {
    const used = NAMES.map((name) => !without.includes(name));
    const fitOn = (name: string, some: Example[], prior?: Prior): number[] => {
      starts.set(name, fitWeights(some, used, starts.get(name) ?? prior?.weights, prior));
      return starts.get(name) as number[];
    };
    return Array.from({ length: FOLDS + 1 }, (_, out) => {
      const seen = examples.filter(({ fold }) => fold !== out);
      const prior = { weights: fitOn("all", seen), strength: SHARING };
      const bySetting = SETTINGS.map((setting) => [
        setting,
        named(
          fitOn(
            setting,
            seen.filter(({ shares }) => shares[setting] > 0.5),
            prior,
          ),
        ),
      ]);
      return Object.fromEntries(bySetting);
    });
  };
}

function measuredSets(cases: Case[]): DataSet[] {
  return [...new Set(cases.map(({ subject }) => subject.set))].filter(({ depth }) => depth !== undefined);
}

export function columnsOf(cases: Case[]): string[] {
  return [
    ...measuredSets(cases).map(({ label, depth }) => `${label} @${depth}`),
    `${BUDGET.label} in ${BUDGET.tokens} tokens`,
  ];
}

/** Held-out evidence recall, in the order of `columnsOf`, by the product's own ranking and packing. */
export async function measure(cases: Case[], trained: Trained): Promise<number[]> {
  const results: (Case & { ranking: Ranked[] })[] = [];
  for (const each of cases.filter(({ question, subject }) => question.isMeasured && subject.set.depth)) {
    const { field, question, subject } = each;
    const ranking = await followUpdates(
      rank(field, trained[question.fold]),
      field,
      subject.store.index,
      UPDATES_DEPTH,
    );
    results.push({ ...each, ranking });
  }
  const of = (label: string): typeof results => results.filter(({ subject }) => subject.set.label === label);
  return [
    ...measuredSets(cases).map(({ label, depth }) =>
      mean(of(label).map((each) => recallOf(each, each.ranking, depth))),
    ),
    mean(of(BUDGET.label).map((each) => recallOf(each, fit(each.ranking, Infinity, BUDGET.tokens)))),
  ];
}

function recallOf({ question, subject }: Case, ranking: Ranked[], depth?: number): number {
  const found = [...new Set(ranking.map(({ entry }) => subject.store.refs.get(entry.memory)))].slice(
    0,
    depth,
  );
  return mean(question.evidence.map((ref) => Number(found.includes(ref))));
}

/** Evidence is marked by memory, so the passages of one memory share its part of the question's weight. */
function exampleOf({ field, question: { evidence, fine }, subject: { set, store } }: Case): Example {
  const signals = Object.values(SIGNALS);
  const refOf = ({ entry }: (typeof field.candidates)[number]): string => store.refs.get(entry.memory) ?? "";
  const candidates = field.candidates.filter((each) => !fine.includes(refOf(each)));
  const owners = candidates.map(refOf);
  const share = (ref: string): number =>
    (set.rankingWeight ?? set.weight) / evidence.length / owners.filter((owner) => owner === ref).length;
  return {
    rows: candidates.map((each) => new Float32Array(signals.map((signal) => Number(signal(each, field))))),
    targets: owners.map((ref) => (evidence.includes(ref) ? share(ref) : 0)),
  };
}

function named(weights: number[]): Weights {
  const rounded = NAMES.map((name, column) => [name, Number(weights[column].toFixed(2))] as const);
  return Object.fromEntries(rounded.filter(([, weight]) => weight > 0));
}
