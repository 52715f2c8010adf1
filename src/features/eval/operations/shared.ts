/** What the evaluations that call a chat model share. */
import * as z from "zod/mini";
import { optional, path, scope } from "../../../operations/fields.ts";
import type { Context } from "../../../operations/operation.ts";
import type { Run } from "../../../runs/run.ts";
import type { RunInput } from "../../../services/chat-choice.ts";
import type { Chats } from "../../../services/chats.ts";

export const reportFields = {
  scope: scope.check(z.describe("The scope that the run belongs to. None of its memories is read.")),
  policy: optional(
    z.enum(["lenient", "strict"]),
    "How the judge grades: lenient (the default), as published figures do, or strict.",
  ),
  out: optional(path, "Also write the report to this file, as JSON."),
};

/** A run that ends in a report. Its file is checked before anything is spent, and any error leaves it to be resumed. */
export async function asReportedRun<Report extends { dataset: string; overall: { errors: number } }>(
  context: Context,
  kind: string,
  input: RunInput & { scope: string; out?: string },
  work: (run: Run, chats: Chats) => Promise<Report>,
): Promise<Report> {
  const { asRun } = await import("../../../operations/as-run.ts");
  const { reportFile } = await import("../report-file.ts");
  const save = input.out === undefined ? undefined : await reportFile(input.out);
  const outcome = ({ overall }: Report): "failed" | "done" => (overall.errors > 0 ? "failed" : "done");
  return asRun(context, { scope: input.scope, kind, input, outcome }, async (run, chats) => {
    const report = await work(run, chats);
    await save?.(report);
    return report;
  });
}
