import { figure } from "../../../display/reports/figures.ts";
import type { Cell, Page, Row } from "../../../display/reports/types.ts";
import type { Comparison, Difference, Pair } from "../compare.ts";
import { HEADLINE } from "../measures.ts";
import { chartOf } from "./parts.ts";

/** The measures in order of priority. A question is listed by the first of these that it has. */
const MAIN_MEASURES = ["judge", "f1", "abstention", HEADLINE];
const HEADS = ["", "paired", "A", "B", "B - A", "B higher", "B lower"];

export function comparisonPage({
  dataset,
  settings,
  overall,
  categories,
  unpaired,
  questions,
}: Comparison): Page {
  const mainMeasure = pickMainMeasure(overall);
  const byCategory = Object.entries(categories).filter(([, measures]) => mainMeasure in measures);
  const changes = Object.entries(settings).map(([name, [a, b]]) => [
    name,
    `${a ?? "unset"} → ${b ?? "unset"}`,
  ]);
  return {
    title: `${dataset}: B against A, question by question`,
    subtitle: changes.map((change) => change.join(": ")).join("; ") || "Their settings are the same.",
    headlines: MAIN_MEASURES.filter((measure) => measure in overall).map((measure) => ({
      label: `${measure}, B - A`,
      value: overall[measure].difference,
    })),
    notices:
      unpaired.a + unpaired.b > 0
        ? [`Left out, as not scored in both: ${unpaired.a} of A's questions and ${unpaired.b} of B's.`]
        : [],
    sections: [
      ...chartOf("Differences", Object.entries(overall), ["B - A"], ({ difference }) => difference),
      {
        title: "Overall",
        heads: HEADS,
        rows: Object.entries(overall).map(([measure, difference]) => buildCells(measure, difference)),
        note: "A difference whose 95% interval holds 0 may be chance.",
      },
      {
        title: `${mainMeasure} by category`,
        heads: HEADS,
        rows: byCategory.map(([name, measures]) => buildCells(name, measures[mainMeasure])),
      },
    ],
    settings: Object.fromEntries(changes),
    list: { title: "Questions", rows: questions.map(buildRow) },
  };
}

function pickMainMeasure(measures: object): string {
  return MAIN_MEASURES.find((measure) => measure in measures) ?? Object.keys(measures)[0];
}

function buildCells(label: string, { a, b, difference, higher, lower }: Difference): Cell[] {
  return [label, difference.count, figure(a), figure(b), difference, higher, lower];
}

function buildRow({ id, text, category, a, b }: Pair): Row {
  const shared = Object.keys(a).filter((measure) => measure in b);
  const changes = Object.fromEntries(shared.map((each) => [each, `${figure(a[each])} → ${figure(b[each])}`]));
  const mainMeasure = pickMainMeasure(changes);
  return {
    title: text,
    subtitle: `${mainMeasure}: ${changes[mainMeasure]}`,
    status: statusOf(b[mainMeasure] - a[mainMeasure]),
    facets: { category },
    details: { ...changes, Id: id },
  };
}

function statusOf(gain: number): Row["status"] {
  if (gain === 0) return { label: "same", tone: "plain" };
  return gain > 0 ? { label: "B higher", tone: "good" } : { label: "B lower", tone: "bad" };
}
