import { type Estimate, estimate } from "../../core/statistics.ts";
import type { Effort } from "../../recall/types.ts";
import { byCategory, type Latency, latencyOf, reduceGroups } from "./aggregate.ts";
import { HEADLINE, type Scores } from "./measures.ts";
import type { Selection } from "./select.ts";
import type { TrialResult } from "./trial.ts";

export interface Settings extends Selection {
  effort: Effort;
  /** The sizes of context to score, in tokens. Each costs one more recall for every question. */
  budgets: number[];
  /** The models that recall uses at this effort. */
  models: { embedder: string | null; reranker: string | null };
}

export interface Summary {
  questions: number;
  /** How many questions failed. They are left out of every score. */
  errors: number;
  /** Evidence recall at 10. Like the next two, null where nothing was scored. */
  recall: number | null;
  /** These two score answers, which an evaluation of retrieval does not make. */
  f1: number | null;
  judge: number | null;
  /** By system, then by measure. */
  systems: Record<string, Record<string, Estimate>>;
}

export interface Report {
  dataset: string;
  settings: Settings;
  overall: Summary;
  categories: Record<string, Summary>;
  /** The latency of bethink's rankings, in milliseconds. */
  latency: Latency | null;
  /** Recall's notices about incomplete results. */
  notices: string[];
  questions: TrialResult[];
}

export function reportOf(dataset: string, settings: Settings, outcomes: TrialResult[]): Report {
  const attempts = outcomes.flatMap(({ attempts }) => attempts.bethink ?? []);
  return {
    dataset,
    settings,
    overall: summarise(outcomes),
    categories: byCategory(outcomes, summarise),
    latency: latencyOf(attempts.map(({ milliseconds }) => milliseconds)),
    notices: [...new Set(attempts.flatMap(({ notices }) => notices))],
    questions: outcomes,
  };
}

function summarise(outcomes: TrialResult[]): Summary {
  const systems = reduceGroups(
    outcomes.flatMap(({ attempts }) => Object.entries(attempts)),
    (attempts) => estimateMeasures(attempts.map(({ scores }) => scores)),
  );
  return {
    questions: outcomes.length,
    errors: outcomes.filter(({ error }) => error !== null).length,
    recall: systems.bethink?.[HEADLINE]?.mean ?? null,
    f1: null,
    judge: null,
    systems,
  };
}

/** Each measure is averaged over the questions that have it. */
function estimateMeasures(scores: Scores[]): Record<string, Estimate> {
  const fullestFirst = scores.toSorted((a, b) => Object.keys(b).length - Object.keys(a).length);
  return reduceGroups(fullestFirst.flatMap(Object.entries<number>), estimate);
}
