import { quantile } from "../../core/statistics.ts";

/** In milliseconds. */
export interface Latency {
  p50: number;
  p95: number;
}

export function latencyOf(times: number[]): Latency | null {
  return times.length > 0 ? { p50: quantile(times, 0.5), p95: quantile(times, 0.95) } : null;
}

/** Groups the questions by category, sorted by name, and reduces each group. */
export function byCategory<Asked extends { category: string }, Result>(
  questions: Asked[],
  reduce: (questions: Asked[]) => Result,
): Record<string, Result> {
  const sorted = questions.toSorted((a, b) => a.category.localeCompare(b.category, "en"));
  return reduceGroups(
    sorted.map((question) => [question.category, question]),
    reduce,
  );
}

/** Gathers the values of each key, in order of first appearance, and reduces them to one. */
export function reduceGroups<Value, Result>(
  entries: [string, Value][],
  reduce: (values: Value[], key: string) => Result,
): Record<string, Result> {
  const groups = new Map<string, Value[]>(entries.map(([key]) => [key, []]));
  for (const [key, value] of entries) groups.get(key)?.push(value);
  return Object.fromEntries([...groups].map(([key, values]) => [key, reduce(values, key)]));
}
