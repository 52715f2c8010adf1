import { BethinkError } from "../../../core/errors.ts";
import type { Chat } from "../../../runs/chat.ts";
import type { Run } from "../../../runs/run.ts";
import { withoutCitations } from "../../ask/citations.ts";
import { judgeAnswer, type Policy } from "../../ask/judge.ts";
import { eachQuestion } from "../each-question.ts";
import { answerReportOf } from "./report.ts";
import type { Answered, AnswerReport } from "./types.ts";

/** Has the judge compare each answer with the gold. It is not called if either of them is missing. */
export function judgeAll(run: Run, judge: Chat, questions: Answered[], policy: Policy): Promise<Answered[]> {
  return eachQuestion(run, "Judging", questions, async ({ text: question, gold, answer: cited }, place) => {
    if (gold === null || cited === null) return {};
    const answer = withoutCitations(cited);
    if (answer === "") return { verdict: "incorrect", reason: "The model gave no answer." };
    const { correct, reason } = await judgeAnswer(
      judge,
      `judge/${place}`,
      { question, gold, answer },
      policy,
    );
    return { verdict: correct ? "correct" : "incorrect", reason };
  });
}

/** Judges a report's answers again, with another judge or under another policy. */
export async function rejudge(
  run: Run,
  judge: Chat,
  report: AnswerReport,
  policy: Policy,
): Promise<AnswerReport> {
  const unjudged = report.questions.map((each) => ({ ...each, verdict: null, reason: null, error: null }));
  const settings = { ...report.settings, policy, models: { ...report.settings.models, judge: judge.name } };
  return answerReportOf(run, { ...report, settings }, await judgeAll(run, judge, unjudged, policy));
}

export function requireAnswered({ questions, run }: AnswerReport): void {
  const failed = questions.filter(({ answer }) => answer === null).length;
  if (failed === 0) return;
  const problem = `The report lacks an answer to ${failed} of its questions.`;
  throw new BethinkError("invalid", `${problem} Finish it first: bethink runs resume ${run}`);
}
