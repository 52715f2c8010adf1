/** What the evaluations that call a chat model share. */

import * as z from "zod/mini";
import type { Page } from "../../../display/reports/types.ts";
import { OWNER } from "../../../operations/caller.ts";
import { optional, path, scope } from "../../../operations/fields.ts";
import type { Context } from "../../../operations/operation.ts";
import { callAs } from "../../../operations/operation.ts";
import type { Run } from "../../../runs/run.ts";
import type { RunInput } from "../../../services/chat-choice.ts";
import type { Chats } from "../../../services/chats.ts";
import type { Services } from "../../../services/services.ts";
import { recall } from "../../memories/operations/read.ts";
import { importRecords } from "../../transfer/operations.ts";
import type { ScratchScope } from "../benchmark.ts";
import type { SavedReport } from "../saved.ts";

export const DEFAULT_POLICY = "strict";

export const reportFields = {
  scope: scope.check(z.describe("The scope that the run belongs to. None of its memories is read.")),
  policy: optional(
    z.enum(["lenient", "strict"]),
    "How the judge grades: strict (the default), or lenient, which passes vague answers, to compare with published figures.",
  ),
  out: optional(path, "Also write the report to this file, as JSON."),
};

/**
 * Runs an evaluation that produces a report. The output file is checked before any model is called. If any
 * question fails, the run is marked as failed, and can be resumed.
 */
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

/** What the operations whose runs end in a report have in common. */
export const REPORTING = {
  resumable: true,
  page: async (report: SavedReport): Promise<Page> => (await import("../pages/index.ts")).pageOf(report),
  async print(report: SavedReport): Promise<string> {
    const { renderText } = await import("../../../display/reports/text.ts");
    return renderText(await REPORTING.page(report));
  },
} as const;

/**
 * Returns a function that gives a new, empty scope of a scratch store at each call. Every recall gets
 * `filters`.
 */
export function scratchScopes(services: Services, filters: object = {}): () => ScratchScope {
  const call = callAs(OWNER, services);
  let made = 0;
  return () => {
    const scope = `corpus-${++made}`;
    return {
      import: (records, watch) => call(importRecords, { scope, records }, watch),
      recall: (query, options) =>
        recall.handle({ ...filters, ...options, query, scope }, { services, caller: OWNER }),
    };
  };
}
