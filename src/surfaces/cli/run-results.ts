import type { Saved } from "../../features/eval/saved.ts";
import { renderAnswer } from "../../features/memories/render.ts";
import * as policy from "../../features/policy/render.ts";
import { renderConsolidated } from "./commands/facts.ts";
import type { Render } from "./terminal.ts";

const compiled = async (): Promise<Render<never>> =>
  (await import("../../features/wiki/render.ts")).renderCompiled;

/** How the result of each kind of run is worded when `runs resume` finishes it. */
export const RUN_RESULTS: Record<string, () => Promise<Render<never>>> = {
  "learn-gather": async () => (await import("../../features/learn/render.ts")).renderGathered,
  "learn-extract": async () => (await import("../../features/learn/render.ts")).renderExtracted,
  "learn-transfer": async () => (await import("../../features/learn/render.ts")).renderTransferred,
  "learn-eval": async () => (await import("../../features/learn/render.ts")).renderEvaluation,
  consolidate: async () => renderConsolidated,
  ask: async () => renderAnswer,
  "eval-answers": evaluationRenderer,
  "eval-judge": evaluationRenderer,
  "eval-rejudge": evaluationRenderer,
  "policy-train": async () => policy.renderTraining,
  "policy-eval": async () => policy.renderEvaluation,
  "policy-export": async () => policy.renderExport,
  "wiki-compile": compiled,
  "wiki-feedback": compiled,
  "wiki-fix": compiled,
  "wiki-held-retry": compiled,
};

export async function evaluationRenderer(): Promise<Render<Saved>> {
  const { pageOf } = await import("../../features/eval/pages/index.ts");
  const { renderText } = await import("../../display/reports/text.ts");
  return (report) => renderText(pageOf(report));
}
