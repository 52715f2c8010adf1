import { type Estimate, estimateShare, sample } from "../../core/statistics.ts";
import type { Chat } from "../../runs/chat.ts";
import type { Run } from "../../runs/run.ts";
import { type Judged, judgeAnswer, type Policy } from "../ask/judge.ts";
import { byCategory } from "./aggregate.ts";
import { eachQuestion } from "./each-question.ts";

const GOLD_ITSELF = "the gold itself";

/** Answers that are all right, or all wrong. */
export interface AnswerSet {
  name: string;
  correct: boolean;
  answers: Judged[];
}

export interface JudgedAnswer extends Judged {
  /** The name of its set. */
  category: string;
  correct: boolean;
  accepted: boolean | null;
  reason: string | null;
  error: string | null;
}

export interface JudgeSummary {
  questions: number;
  errors: number;
  /** The share that the judge called correct, of the right answers and of the wrong ones. */
  accepted: { right: Estimate | null; wrong: Estimate | null };
}

export interface JudgeReport {
  dataset: string;
  kind: "judge";
  run: string;
  settings: { judge: string; policy: Policy; limit?: number };
  overall: JudgeSummary;
  /** By set. */
  categories: Record<string, JudgeSummary>;
  tokens: { input: number; output: number };
  cost: number | null;
  notices: string[];
  questions: JudgedAnswer[];
}

/** Gives a judge answers that are known to be right or wrong, and counts how many of each it accepts. */
export async function evaluateJudge(
  run: Run,
  judge: Chat,
  given: AnswerSet[],
  { policy, limit }: Omit<JudgeReport["settings"], "judge">,
): Promise<JudgeReport> {
  const hasRight = given.some(({ correct }) => correct);
  const sets = hasRight ? given : [...given, buildGoldSet(given[0])];
  const cases = sets.flatMap((set) => sampleAnswers(set, limit));
  // The answers are shuffled, so that whoever fills in a batch cannot tell the sets apart by order.
  const mixed = sample(cases, cases.length);
  const questions = await eachQuestion(run, "Judging", mixed, async (item, place) => {
    const { correct, reason } = await judgeAnswer(judge, `judge/${place}`, item, policy);
    return { accepted: correct, reason };
  });
  return {
    dataset: "labelled answers",
    kind: "judge",
    run: run.id,
    settings: { judge: judge.name, policy, limit },
    overall: summarise(questions),
    categories: byCategory(questions, summarise),
    tokens: { input: run.usage.inputTokens, output: run.usage.outputTokens },
    cost: run.usage.cost,
    notices: hasRight
      ? []
      : ["The right answers repeat the gold, which is easy. --correct takes reworded ones."],
    questions,
  };
}

function buildGoldSet({ answers }: AnswerSet): AnswerSet {
  return {
    name: GOLD_ITSELF,
    correct: true,
    answers: answers.map((each) => ({ ...each, answer: each.gold })),
  };
}

function sampleAnswers({ name, correct, answers }: AnswerSet, limit = answers.length): JudgedAnswer[] {
  const unjudged = { category: name, correct, accepted: null, reason: null, error: null };
  return sample(answers, limit).map((answer) => ({ ...answer, ...unjudged }));
}

function summarise(cases: JudgedAnswer[]): JudgeSummary {
  const judged = cases.filter(({ error }) => error === null);
  function estimateAccepted(right: boolean): Estimate | null {
    const values = judged.filter(({ correct }) => correct === right).map(({ accepted }) => Number(accepted));
    return values.length > 0 ? estimateShare(values) : null;
  }
  return {
    questions: cases.length,
    errors: cases.length - judged.length,
    accepted: { right: estimateAccepted(true), wrong: estimateAccepted(false) },
  };
}
