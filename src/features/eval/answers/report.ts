import { estimate, estimateShare, mean } from "../../../core/statistics.ts";
import type { Run } from "../../../runs/run.ts";
import { byCategory, latencyOf, reduceGroups } from "../aggregate.ts";
import type { Scores } from "../measures.ts";
import type { Answered, AnswerReport, AnswerSummary } from "./types.ts";

/** The measures on which a question scores 0 or 1. */
const YES_OR_NO = ["judge", "declined", "abstention"];

export function answerReportOf(
  { id, usage }: Pick<Run, "id" | "usage">,
  { dataset, settings, notices }: Pick<AnswerReport, "dataset" | "settings" | "notices">,
  questions: Answered[],
): AnswerReport {
  const context = Math.round(mean(questions.map(({ contextTokens }) => contextTokens)));
  return {
    dataset,
    kind: "answers",
    run: id,
    settings,
    overall: summarise(questions),
    categories: byCategory(questions, summarise),
    tokens: { input: usage.inputTokens, output: usage.outputTokens, context },
    cost: usage.cost,
    latency: {
      recall: latencyOf(questions.flatMap(({ recallMs }) => recallMs ?? [])),
      answer: latencyOf(questions.flatMap(({ answerMs }) => answerMs ?? [])),
    },
    notices: [...new Set([...notices, ...questions.flatMap((question) => question.notices)])],
    questions,
  };
}

/** Scores a question. Unanswerable and answerable questions share no measure, so they are never mixed. */
export function scoresOf({ gold, abstained, verdict, f1, recall, shown, error }: Answered): Scores {
  if (error !== null) return {};
  if (gold === null) return { abstention: Number(abstained) };
  const judge = verdict === null ? null : Number(verdict === "correct");
  const scores = { judge, f1, recall, shown, declined: Number(abstained) };
  return Object.fromEntries(
    Object.entries(scores).filter((entry): entry is [string, number] => entry[1] !== null),
  );
}

function summarise(questions: Answered[]): AnswerSummary {
  const estimates = reduceGroups(
    questions.map(scoresOf).flatMap(Object.entries<number>),
    (values, measure) => (YES_OR_NO.includes(measure) ? estimateShare(values) : estimate(values)),
  );
  const meanOf = (measure: string): number | null => estimates[measure]?.mean ?? null;
  return {
    questions: questions.length,
    errors: questions.filter(({ error }) => error !== null).length,
    recall: meanOf("recall"),
    f1: meanOf("f1"),
    judge: meanOf("judge"),
    abstention: meanOf("abstention"),
    estimates,
  };
}
