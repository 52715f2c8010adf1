import * as z from "zod/mini";
import type { Page } from "../../display/reports/types.ts";
import { operation } from "../../operations/operation.ts";
import { showRun } from "../runs/operations.ts";

type PageOf = (result: never) => Page;

const evaluation = async (): Promise<PageOf> => (await import("../../features/eval/pages/index.ts")).pageOf;

/** By the kind of run. */
const PAGES: Record<string, (() => Promise<PageOf>) | undefined> = {
  "eval-answers": evaluation,
  "eval-judge": evaluation,
  "eval-rejudge": evaluation,
  "learn-eval": async () => (await import("../../features/learn/eval/page.ts")).pageOf,
};

export const reportOfRun = operation({
  name: "runs-report",
  description:
    "Gives an evaluation's result as figures, tables and rows to show, or null for a run that has none.",
  input: z.strictObject({ id: showRun.input.shape.id }),
  access: "read",
  async handle(input, context): Promise<Page | null> {
    const { kind, result } = await showRun.handle(input, context);
    const pageOf = result === null ? undefined : await PAGES[kind]?.();
    return pageOf?.(result as never) ?? null;
  },
});
