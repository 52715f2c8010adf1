/** The files of dial481/locomo-audit. */

import * as z from "zod/mini";
import { readJsonFile } from "../files.ts";

const answer = z.pipe(z.union([z.string(), z.number()]), z.transform(String));
const Asked = z.object({ question: z.string(), golden_answer: answer });

/** A question with a gold answer that the audit found to be wrong. */
export interface GoldError {
  question: string;
  gold: string;
}

/** Reads the wrong gold answers. Citation errors are left out, because their answers are still right. */
export async function readGoldErrors(path: string): Promise<GoldError[]> {
  const Finding = z.extend(Asked, { error_type: z.string() });
  const findings = await readJsonFile(path, z.array(Finding), "an audit of gold answers");
  return findings
    .filter(({ error_type }) => error_type !== "WRONG_CITATION")
    .map(({ question, golden_answer }) => ({ question, gold: golden_answer }));
}

/** Answers to put before a judge, each with its question and gold. */
export async function readAnswers(path: string): Promise<Record<"question" | "gold" | "answer", string>[]> {
  const Rows = z.array(z.extend(Asked, { generated_answer: answer })).check(z.minLength(1, "it is empty"));
  const rows = await readJsonFile(path, Rows, "a list of {question, golden_answer, generated_answer}");
  return rows.map((row) => ({
    question: row.question,
    gold: row.golden_answer,
    answer: row.generated_answer,
  }));
}
