import { describeTokens } from "../../../core/text/phrases.ts";
import type { Page, Row } from "../../../display/reports/types.ts";
import type { JudgedAnswer, JudgeReport } from "../judges.ts";
import { chartOf, ERROR, errorNotices } from "./parts.ts";

export function judgePage(report: JudgeReport): Page {
  const { settings, overall, tokens, cost, notices, questions } = report;
  const sets = Object.entries(report.categories);
  const rows = sets.map(([name, { questions, errors, accepted }]) => [
    name,
    questions - errors,
    accepted.right,
    accepted.wrong,
  ]);
  return {
    title: `The judge ${settings.judge}, ${settings.policy}`,
    subtitle: "A sound judge accepts every right answer, and no wrong one.",
    headlines: [
      { label: "Right answers accepted", value: overall.accepted.right },
      { label: "Wrong answers accepted", value: overall.accepted.wrong },
    ],
    notices: [...notices, ...errorNotices(questions)],
    sections: [
      ...chartOf("By set", sets, ["right", "wrong"], ({ accepted }, kind) =>
        kind === "right" ? accepted.right : accepted.wrong,
      ),
      { title: "Accepted", heads: ["", "judged", "of the right", "of the wrong"], rows },
    ],
    settings: { ...settings, run: report.run, used: describeTokens(tokens.input, tokens.output, cost) },
    list: { title: "Answers", rows: questions.map(buildRow) },
  };
}

function buildRow({ question, gold, answer, category, correct, accepted, reason, error }: JudgedAnswer): Row {
  const label = accepted ? "accepted" : "rejected";
  return {
    title: question,
    subtitle: answer,
    status: error === null ? { label, tone: accepted === correct ? "good" : "bad" } : ERROR,
    facets: { set: category },
    details: { Gold: gold, Answer: answer, "Judge's reason": reason, Error: error },
  };
}
