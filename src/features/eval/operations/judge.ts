import { basename } from "node:path";
import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { optional, path } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { judge, runFields, withJudge } from "../../../services/chat-choice.ts";
import type { AnswerReport } from "../answers/types.ts";
import type { AnswerSet, JudgeReport } from "../judges.ts";
import { asReportedRun, DEFAULT_POLICY, REPORTING, reportFields } from "./shared.ts";

export const evaluateJudge = operation({
  name: "eval-judge",
  description: "Measures a judge: how many answers it accepts that are known to be wrong, and to be right.",
  input: z.strictObject({
    wrong: z
      .array(path)
      .check(
        z.minLength(1),
        z.describe("Files of wrong answers, each a list of {question, golden_answer, generated_answer}."),
      ),
    correct: optional(
      z.array(path),
      "Files of right answers, in the same form. By default, the gold itself.",
    ),
    limit: optional(z.int().check(z.minimum(1)), "At most this many of each file, the same each time."),
    ...reportFields,
    ...runFields,
  }),
  access: "write",
  local: true,
  async handle(input, context): Promise<JudgeReport> {
    const { readAnswers } = await import("../../../formats/datasets/locomo-audit.ts");
    const { evaluateJudge } = await import("../judges.ts");
    const { wrong, correct = [], policy = DEFAULT_POLICY, limit } = input;
    const sets: AnswerSet[] = [];
    for (const file of [...wrong, ...correct])
      sets.push({
        name: basename(file),
        correct: sets.length >= wrong.length,
        answers: await readAnswers(file),
      });
    return asReportedRun(context, "eval-judge", input, async (run, chats) => {
      await run.requireSame("a file of answers", sets);
      return evaluateJudge(run, await chats.required("judge"), sets, { policy, limit });
    });
  },
  ...REPORTING,
  command: {
    usage: "eval judge <wrong...>",
    summary: "a judge, on answers that are known to be wrong or right",
    examples: ["bethink eval judge wrong-answers-*.json --model ollama/llama3.2"],
    fields: { judge },
    store: "create",
    prepare: withJudge,
  },
});

export const rejudgeAnswers = operation({
  name: "eval-rejudge",
  description:
    "Has a report's answers judged again, by another model or policy, without answering them again.",
  input: z.strictObject({
    report: path.check(z.describe("The report of an evaluation of answers.")),
    ...reportFields,
    ...runFields,
  }),
  access: "write",
  local: true,
  async handle(input, context): Promise<AnswerReport> {
    const { readAnswerReport } = await import("../saved.ts");
    const { rejudge, requireAnswered } = await import("../answers/judge.ts");
    if (input.out === input.report) {
      throw new BethinkError(
        "invalid",
        "The new report needs a file of its own: a resume reads the old one again.",
      );
    }
    const report = await readAnswerReport(input.report);
    requireAnswered(report);
    return asReportedRun(context, "eval-rejudge", input, async (run, chats) => {
      await run.requireSame(input.report, report);
      return rejudge(run, await chats.required("judge"), report, input.policy ?? DEFAULT_POLICY);
    });
  },
  ...REPORTING,
  command: {
    usage: "eval rejudge <report>",
    summary: "a report's answers again, by another judge or policy",
    examples: ["bethink eval rejudge report.json --policy lenient --out lenient.json"],
    fields: { judge },
    store: "create",
    prepare: withJudge,
  },
});
