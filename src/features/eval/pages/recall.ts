import { counted } from "../../../core/text/phrases.ts";
import type { Page, Row } from "../../../display/reports/types.ts";
import { HEADLINE } from "../measures.ts";
import { legendOf } from "../render.ts";
import type { Report } from "../report.ts";
import type { TrialResult } from "../trial.ts";
import { chartOf, ERROR, errorNotices, groupsOf } from "./parts.ts";

export function recallPage(report: Report): Page {
  const { dataset, settings, overall, notices, questions } = report;
  const systems = Object.keys(overall.systems);
  const own = overall.systems.bethink ?? {};
  const measures = Object.keys(own);
  return {
    title: `${dataset}: recall for ${counted(questions.length, "question")}`,
    subtitle: `At ${settings.effort} effort, with no chat model.`,
    headlines: measures
      .filter((measure) => measure === HEADLINE || measure.startsWith("context"))
      .map((measure) => ({ label: measure, value: own[measure] })),
    notices: [...notices, ...errorNotices(questions)],
    sections: [
      ...chartOf(
        `${HEADLINE} by category`,
        groupsOf(report),
        systems,
        (summary, system) => summary.systems[system]?.[HEADLINE],
      ),
      {
        title: "Scores",
        heads: ["", "scored", ...systems],
        rows: measures.map((measure) => [
          measure,
          own[measure].count,
          ...systems.map((system) => overall.systems[system][measure]),
        ]),
        note: legendOf(measures).join("\n"),
      },
    ],
    settings: { ...settings },
    list: { title: "Questions", rows: questions.map(buildRow) },
  };
}

function buildRow({ id, text, category, answer, evidence, attempts, error }: TrialResult): Row {
  const found = attempts.bethink?.scores[HEADLINE];
  const firsts = Object.entries(attempts).map(([system, { retrieved }]) => [
    `First by ${system}`,
    retrieved.slice(0, 10).join(", "),
  ]);
  return {
    title: text,
    subtitle: error ?? answer ?? "",
    status: error === null ? statusOf(found) : ERROR,
    facets: { category },
    details: {
      Gold: answer,
      Error: error,
      [HEADLINE]: found,
      Evidence: evidence.join(", "),
      ...Object.fromEntries(firsts),
      Id: id,
    },
  };
}

function statusOf(found: number | undefined): Row["status"] {
  if (found === undefined) return { label: "not scored", tone: "plain" };
  if (found === 1) return { label: "found", tone: "good" };
  return found === 0 ? { label: "missed", tone: "bad" } : { label: "partly found", tone: "warning" };
}
