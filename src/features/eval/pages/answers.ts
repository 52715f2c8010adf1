import { counted, describeTokens } from "../../../core/text/phrases.ts";
import type { Page, Row, Table } from "../../../display/reports/types.ts";
import type { Answered, AnswerReport } from "../answers/types.ts";
import { chartOf, ERROR, errorNotices, groupsOf } from "./parts.ts";

const MEASURES: Record<string, { label: string; meaning: string }> = {
  judge: { label: "Judged correct", meaning: "the share of answers that the judge accepts" },
  f1: { label: "F1", meaning: "the overlap of an answer's words with the gold's" },
  recall: { label: "Evidence recall", meaning: "the share of the evidence among the first 10 memories" },
  shown: { label: "Evidence shown", meaning: "the share of the evidence that the model could read" },
};

export function answersPage(report: AnswerReport): Page {
  const { dataset, settings, overall, tokens, cost, latency, notices, questions } = report;
  const measures = Object.keys(MEASURES).filter((measure) => measure in overall.estimates);
  const headlines = measures.map((measure) => ({
    label: MEASURES[measure].label,
    value: overall.estimates[measure],
  }));
  return {
    title: `${dataset}: answers to ${counted(questions.length, "question")}`,
    subtitle: formatSubtitle(report),
    headlines: [...headlines, { label: "Context", value: tokens.context, note: "tokens, on average" }],
    notices: [...notices, ...errorNotices(questions)],
    sections: [
      ...chartOf("By category", groupsOf(report), measures, ({ estimates }, measure) => estimates[measure]),
      ...scoreTable(report, measures),
      ...abstentionTable(report),
    ],
    settings: {
      ...settings,
      run: report.run,
      used: describeTokens(tokens.input, tokens.output, cost),
      "recall took": formatLatency(latency.recall),
      "an answer took": formatLatency(latency.answer),
    },
    list: { title: "Questions", rows: questions.map(buildRow) },
  };
}

function formatSubtitle({ settings: { models, baseline, effort, policy }, tokens }: AnswerReport): string {
  const source = baseline === null ? `recall at ${effort} effort` : `the baseline "${baseline}"`;
  const judged = policy === null ? "Not judged." : `Judged by ${models.judge}, ${policy}.`;
  return `Answered by ${models.answer} from ${source}, ${tokens.context} tokens on average. ${judged}`;
}

function scoreTable(report: AnswerReport, measures: string[]): Table[] {
  const rows = groupsOf(report)
    .filter(([, { f1 }]) => f1 !== null)
    .map(([name, { estimates }]) => [
      name,
      estimates.f1.count,
      ...measures.map((each) => estimates[each] ?? null),
    ]);
  const note = measures.map((measure) => `${measure}: ${MEASURES[measure].meaning}.`).join("\n");
  return rows.length > 0 ? [{ title: "Scores", heads: ["", "scored", ...measures], rows, note }] : [];
}

function abstentionTable({ overall: { estimates } }: AnswerReport): Table[] {
  const kinds = { "rightly, with no answer to find": "abstention", "though there is an answer": "declined" };
  const rows = Object.entries(kinds)
    .filter(([, measure]) => measure in estimates)
    .map(([label, measure]) => [label, estimates[measure].count, estimates[measure]]);
  return rows.length > 0 ? [{ title: "Abstaining", heads: ["", "scored", "abstained"], rows }] : [];
}

function formatLatency(latency: AnswerReport["latency"]["recall"]): string | null {
  return latency && `${latency.p50.toFixed(0)} ms at the median, ${latency.p95.toFixed(0)} ms at p95`;
}

function buildRow(question: Answered): Row {
  const { id, text, category, gold, evidence, retrieved, context, shown, f1, reason, error } = question;
  const answer = question.answer === "" ? "(abstained)" : question.answer;
  return {
    title: text,
    subtitle: error ?? answer ?? "",
    status: statusOf(question),
    facets: { category, ...(shown !== null && { evidence: wordsFor(shown) }) },
    details: {
      Gold: gold ?? "(none: the right reply is to abstain)",
      Answer: answer,
      "Judge's reason": reason,
      Error: error,
      F1: f1,
      Evidence: evidence.join(", "),
      "Retrieved first": retrieved.slice(0, 10).join(", "),
      Id: id,
    },
    texts: { [`Context, ${question.contextTokens} tokens`]: context },
  };
}

function wordsFor(shown: number): string {
  if (shown === 0) return "none shown";
  return shown === 1 ? "all shown" : "some shown";
}

function statusOf({ error, gold, abstained, verdict }: Answered): Row["status"] {
  if (error !== null) return ERROR;
  if (gold === null)
    return abstained ? { label: "abstained", tone: "good" } : { label: "misled", tone: "bad" };
  if (verdict === null) return { label: abstained ? "declined" : "answered", tone: "plain" };
  return { label: verdict, tone: verdict === "correct" ? "good" : "bad" };
}
