import { columns } from "../../core/text/columns.ts";
import { counted } from "../../core/text/phrases.ts";
import { cellText } from "../../display/reports/figures.ts";
import { HEADLINE } from "./measures.ts";
import type { Report, Summary } from "./report.ts";

const ERRORS_SHOWN = 5;

/** What each family of measures means, by the start of its name. */
const LEGEND = {
  recall: "recall@k: the share of a question's evidence among the first k memories.",
  context: "context@n: the share of it that can be read in a context of n tokens.",
  pair: "pair-hit, pair-mrr: Zikkaron's looser measure, any evidence in the first 10 pairs of turns, over all questions.",
};

/** A report as plain text, for a terminal. */
export function renderReport(report: Report): string {
  const measures = Object.keys(report.overall.systems.bethink ?? {});
  const sections = [
    heading(report),
    categoryTable(
      report,
      measures.filter((name) => !name.startsWith("pair")),
    ),
    intervalTable(report.overall, measures),
    legendOf(measures),
    problems(report),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

export function legendOf(measures: string[]): string[] {
  return Object.entries(LEGEND)
    .filter(([start]) => measures.some((name) => name.startsWith(start)))
    .map(([, meaning]) => meaning);
}

function heading({ dataset, settings, overall, latency }: Report): string[] {
  const models = Object.entries(settings.models).flatMap(([role, id]) => (id ? `${role} ${id}` : []));
  return [
    `${dataset}: ${counted(overall.questions, "question")} at ${settings.effort} effort`,
    `Models: ${models.join(", ") || "none"}`,
    ...(latency
      ? [`Recall took ${latency.p50.toFixed(1)} ms at the median, ${latency.p95.toFixed(1)} ms at p95`]
      : []),
  ];
}

function categoryTable({ categories, overall }: Report, measures: string[]): string[] {
  const scored = Object.entries(categories).filter(([, { recall }]) => recall !== null);
  if (scored.length < 2) return [];
  const rows = [...scored, ["overall", overall] as const].flatMap(([category, { systems }]) =>
    Object.entries(systems).map(([system, estimates], place) => [
      place === 0 ? category : "",
      system,
      place === 0 ? String(estimates[HEADLINE].count) : "",
      ...measures.map((measure) => estimates[measure].mean.toFixed(3)),
    ]),
  );
  return columns([["", "", "scored", ...measures], ...rows], 2);
}

function intervalTable({ systems }: Summary, measures: string[]): string[] {
  if (measures.length === 0) return [];
  const rows = measures.map((measure) => [
    measure,
    String(systems.bethink[measure].count),
    ...Object.values(systems).map((estimates) => cellText(estimates[measure])),
  ]);
  return columns([["95% intervals", "scored", ...Object.keys(systems)], ...rows], 1);
}

function problems({ notices, questions, overall }: Report): string[] {
  const failures = questions.flatMap(({ id, error }) => (error === null ? [] : `  ${id}: ${error}`));
  const count = `${overall.errors} of ${overall.questions} failed, and are in no score:`;
  return [...notices, ...(failures.length > 0 ? [count, ...failures.slice(0, ERRORS_SHOWN)] : [])];
}
