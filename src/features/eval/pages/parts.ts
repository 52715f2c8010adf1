/** What the pages of all evaluations share. */
import type { Estimate } from "../../../core/statistics.ts";
import type { Chart, Row } from "../../../display/reports/types.ts";

const ERRORS_SHOWN = 5;

export const ERROR: Row["status"] = { label: "error", tone: "warning" };

/** Each category, and then all of them together. */
export function groupsOf<Summary>(report: {
  categories: Record<string, Summary>;
  overall: Summary;
}): [string, Summary][] {
  const categories = Object.entries(report.categories);
  return categories.length > 1 ? [...categories, ["overall", report.overall]] : categories;
}

/** Builds a bar chart, leaving out the groups that have no value. */
export function chartOf<Summary>(
  title: string,
  groups: [string, Summary][],
  series: string[],
  estimateOf: (summary: Summary, name: string) => Estimate | null | undefined,
): Chart[] {
  const bars = groups
    .map(([label, summary]) => ({ label, values: series.map((name) => estimateOf(summary, name) ?? null) }))
    .filter(({ values }) => values.some(Boolean));
  return bars.length > 0 ? [{ title, series, groups: bars, note: "Lines are 95% intervals." }] : [];
}

export function errorNotices(questions: { error: string | null }[]): string[] {
  const errors = questions.flatMap(({ error }) => error ?? []);
  if (errors.length === 0) return [];
  const causes = [...new Set(errors)].slice(0, ERRORS_SHOWN);
  return [[`${errors.length} of ${questions.length} failed, and are in no score:`, ...causes].join("\n  ")];
}
