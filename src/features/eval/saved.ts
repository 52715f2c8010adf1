/** Reports, read back from their files. */

import * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import { validate } from "../../core/validate.ts";
import { readJsonFile } from "../../formats/files.ts";
import type { AnswerReport } from "./answers/types.ts";
import type { JudgeReport } from "./judges.ts";
import type { Report } from "./report.ts";

export type SavedReport = (Report & { kind?: undefined }) | AnswerReport | JudgeReport;

const EXPECTED = "a report that `bethink eval --out` wrote";

const text = z.nullable(z.string());
const score = z.nullable(z.number());
const table = z.record(z.string(), z.unknown());
const asked = { id: z.string(), text: z.string(), category: z.string(), error: text };

/** The fields that identify each kind of report. The other fields are not validated. */
const SHAPES = {
  recall: buildSchema({ systems: table }, { ...asked, attempts: table }),
  answers: buildSchema(
    { estimates: table },
    { ...asked, gold: text, answer: text, f1: score, verdict: text },
  ),
  judge: buildSchema({ accepted: table }, { question: z.string(), accepted: z.nullable(z.boolean()) }),
};

function buildSchema(summary: z.core.$ZodLooseShape, question: z.core.$ZodLooseShape): z.ZodMiniType {
  return z.looseObject({
    settings: table,
    overall: z.looseObject(summary),
    categories: z.record(z.string(), z.looseObject(summary)),
    notices: z.array(z.string()),
    questions: z.array(z.looseObject(question)).check(z.minLength(1)),
  });
}

export async function readReport(path: string): Promise<SavedReport> {
  const Any = z.looseObject({ dataset: z.string(), kind: z.optional(z.enum(["answers", "judge"])) });
  const report = await readJsonFile(path, Any, EXPECTED);
  validate(SHAPES[report.kind ?? "recall"], report, `${path} is not ${EXPECTED}`);
  return report as unknown as SavedReport;
}

export async function readScores(path: string): Promise<Report | AnswerReport> {
  const report = await readReport(path);
  if (report.kind !== "judge") return report;
  throw new BethinkError("invalid", `${path} measures a judge. Give a report of recall or of answers.`);
}

export async function readAnswerReport(path: string): Promise<AnswerReport> {
  const report = await readReport(path);
  if (report.kind === "answers") return report;
  throw new BethinkError(
    "invalid",
    `${path} holds no model's answers. Make one with \`bethink eval … --model\`.`,
  );
}
