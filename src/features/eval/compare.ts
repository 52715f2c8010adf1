import { canonical } from "../../core/digest.ts";
import { BethinkError } from "../../core/errors.ts";
import { type Estimate, estimate, mean } from "../../core/statistics.ts";
import { flatSettings } from "../../display/reports/figures.ts";
import { byCategory, reduceGroups } from "./aggregate.ts";
import { scoresOf } from "./answers/report.ts";
import type { AnswerReport } from "./answers/types.ts";
import type { Scores } from "./measures.ts";
import type { Report } from "./report.ts";

export interface Difference {
  a: number;
  b: number;
  /** B minus A, paired by question. */
  difference: Estimate;
  /** On how many questions B scores more than A, and less. */
  higher: number;
  lower: number;
}

export interface Pair {
  id: string;
  text: string;
  category: string;
  a: Scores;
  b: Scores;
}

export interface Comparison {
  dataset: string;
  /** The settings that differ, each as A's value and B's. */
  settings: Record<string, [string | null, string | null]>;
  /** By measure. */
  overall: Record<string, Difference>;
  categories: Record<string, Record<string, Difference>>;
  /** How many questions of each report the other lacks, or either failed on. */
  unpaired: { a: number; b: number };
  questions: Pair[];
}

/**
 * Compares two reports, pairing the questions that both scored. Subtracting their means would not pair them.
 */
export function compare(a: Report | AnswerReport, b: Report | AnswerReport): Comparison {
  const inB = new Map(scoredIn(b).map(({ scores, ...question }) => [canonical(question), scores]));
  const pairs = scoredIn(a).flatMap(({ scores, ...question }): Pair[] => {
    const others = inB.get(canonical(question)) ?? {};
    return Object.keys(scores).some((measure) => measure in others)
      ? [{ ...question, a: scores, b: others }]
      : [];
  });
  if (pairs.length === 0) {
    throw new BethinkError(
      "invalid",
      "The two reports have no question that both scored by the same measure.",
    );
  }
  return {
    dataset: a.dataset,
    settings: differing(flatSettings(a.settings), flatSettings(b.settings)),
    overall: computeDifferences(pairs),
    categories: byCategory(pairs, computeDifferences),
    unpaired: { a: a.questions.length - pairs.length, b: b.questions.length - pairs.length },
    questions: pairs,
  };
}

function scoredIn(report: Report | AnswerReport): (Omit<Pair, "a" | "b"> & { scores: Scores })[] {
  return report.questions.map((question) => ({
    id: question.id,
    text: question.text,
    category: question.category,
    scores: "attempts" in question ? (question.attempts.bethink?.scores ?? {}) : scoresOf(question),
  }));
}

function computeDifferences(pairs: Pair[]): Record<string, Difference> {
  const shared = pairs.flatMap(({ a, b }) =>
    Object.keys(a)
      .filter((measure) => measure in b)
      .map((measure): [string, { a: number; b: number }] => [measure, { a: a[measure], b: b[measure] }]),
  );
  return reduceGroups(shared, (scores) => ({
    a: mean(scores.map(({ a }) => a)),
    b: mean(scores.map(({ b }) => b)),
    difference: estimate(scores.map(({ a, b }) => b - a)),
    higher: scores.filter(({ a, b }) => b > a).length,
    lower: scores.filter(({ a, b }) => b < a).length,
  }));
}

function differing(a: Record<string, string>, b: Record<string, string>): Comparison["settings"] {
  const names = Object.keys({ ...a, ...b }).filter((name) => a[name] !== b[name]);
  return Object.fromEntries(names.map((name) => [name, [a[name] ?? null, b[name] ?? null]]));
}
