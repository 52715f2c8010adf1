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

/** Puts answers before a judge that are known to be right or wrong, and counts how many of each it accepts. */
export async function evaluateJudge(
  run: Run,
  judge: Chat,
  given: AnswerSet[],
  { policy, limit }: Omit<JudgeReport["settings"], "judge">,
): Promise<JudgeReport> {
  const hasRight = given.some(({ correct }) => correct);
  const sets = hasRight ? given : [...given, goldOf(given[0])];
  const hearings = sets.flatMap((set) => hearingsOf(set, limit));
  // Mixed, so that whoever fills in a batch cannot tell the sets apart by their order.
  const mixed = sample(hearings, hearings.length);
  const questions = await eachQuestion(run, "Judging", mixed, async (hearing, place) => {
    const { correct, reason } = await judgeAnswer(judge, `judge/${place}`, hearing, policy);
    return { accepted: correct, reason };
  });
  return {
    dataset: "labelled answers",
    kind: "judge",
    run: run.id,
    settings: { judge: judge.name, policy, limit },
    overall: summaryOf(questions),
    categories: byCategory(questions, summaryOf),
    tokens: { input: run.usage.inputTokens, output: run.usage.outputTokens },
    cost: run.usage.cost,
    notices: hasRight
      ? []
      : ["The right answers repeat the gold, which is easy. --correct takes reworded ones."],
    questions,
  };
}

function goldOf({ answers }: AnswerSet): AnswerSet {
  return {
    name: GOLD_ITSELF,
    correct: true,
    answers: answers.map((each) => ({ ...each, answer: each.gold })),
  };
}

function hearingsOf({ name, correct, answers }: AnswerSet, limit = answers.length): JudgedAnswer[] {
  const unheard = { category: name, correct, accepted: null, reason: null, error: null };
  return sample(answers, limit).map((answer) => ({ ...answer, ...unheard }));
}

function summaryOf(hearings: JudgedAnswer[]): JudgeSummary {
  const heard = hearings.filter(({ error }) => error === null);
  function acceptedOf(right: boolean): Estimate | null {
    const values = heard.filter(({ correct }) => correct === right).map(({ accepted }) => Number(accepted));
    return values.length > 0 ? estimateShare(values) : null;
  }
  return {
    questions: hearings.length,
    errors: hearings.length - heard.length,
    accepted: { right: acceptedOf(true), wrong: acceptedOf(false) },
  };
}
