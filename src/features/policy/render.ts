import { counted, grouped } from "../../core/text/phrases.ts";
import { renderTable } from "../../display/terminal.ts";
import type { Evaluation } from "./evaluate.ts";
import type { Exported } from "./export.ts";
import type { Promotion } from "./promote.ts";
import type { Measures } from "./rollouts.ts";
import type { Training } from "./train.ts";
import type { Adoption } from "./use.ts";

type Shown = Pick<Measures, "reward" | "factsKept" | "factsInContext" | "contextTokens" | "f1" | "judge">;

function buildHeaders({ f1, judge }: Shown): string[] {
  const marks = [...(f1 === undefined ? [] : ["F1"]), ...(judge === undefined ? [] : ["JUDGE"])];
  return ["REWARD", "FACTS KEPT", "IN CONTEXT", "TOKENS", ...marks];
}

function formatCells({ reward, factsKept, factsInContext, contextTokens, f1, judge }: Shown): string[] {
  const marks = [f1, judge].flatMap((mark) => mark?.toFixed(3) ?? []);
  return [
    ...[reward, factsKept, factsInContext].map((each) => each.toFixed(3)),
    contextTokens.toFixed(0),
    ...marks,
  ];
}

export function renderTraining({ out, checkpoint, promoted, tasks, curve }: Training): string {
  const rows = curve.map((point) => [
    String(point.checkpoint),
    grouped(point.rollouts),
    ...formatCells(point.validation),
    point.checkpoint > 0 && promoted.includes(point.checkpoint) ? "promoted" : "",
  ]);
  const total = (name: "groups" | "skipped"): number =>
    curve.reduce((sum, { training }) => sum + (training?.[name] ?? 0), 0);
  return [
    `On ${counted(tasks.validation, "validation task")}:`,
    renderTable(["CHECKPOINT", "ROLLOUTS", ...buildHeaders(curve[0].validation), ""], rows),
    `Skipped ${grouped(total("skipped"))} of ${counted(total("groups"), "group")}, whose rewards were all the same.`,
    checkpoint > 0
      ? `The policy in ${out} is checkpoint ${checkpoint}.`
      : `No checkpoint beat the untrained policy, so ${out} holds that. Give it more tasks or more rollouts.`,
  ].join("\n");
}

export function renderEvaluation({
  tasks,
  refused,
  policy,
  baselines,
  unmanaged,
  tokensSaved,
  ablation,
}: Evaluation): string {
  const rows = Object.entries({ policy, ...baselines, unmanaged, ...ablation }).flatMap(([name, measures]) =>
    measures ? [[name, ...formatCells(measures)]] : [],
  );
  const saved = `Against its own store with fixed retrieval and no cuts (unmanaged), the policy saves ${((tokensSaved ?? 0) * 100).toFixed(0)}% of the tokens.`;
  return [
    `On ${counted(tasks, "task")}:`,
    renderTable(["", ...buildHeaders(policy)], rows),
    ...(unmanaged ? [saved] : []),
    ...(refused > 0
      ? [`Left out: ${counted(refused, "task")} that the chat model refused, or found too long.`]
      : []),
  ].join("\n");
}

export function renderExport({ out, steps, groups, skipped }: Exported): string {
  return `Wrote ${counted(steps, "step")} to ${out}. Skipped ${grouped(skipped)} of ${counted(groups, "group")}, whose rewards were all the same.`;
}

export function renderRollback({ from, checkpoint }: { from: number; checkpoint: number }): string {
  return `The policy is now checkpoint ${checkpoint}, in place of ${from}. A scope that uses it keeps its copy until the next \`bethink policy use\`.`;
}

export function renderAdoption({ checkpoint, conversations, fit, promote }: Adoption): string {
  const rows = Object.entries({ fit, promote }).map(([job, { policy, recency }]) => [
    job,
    policy.toFixed(2),
    recency.toFixed(2),
  ]);
  return [
    `Needed facts kept, in ${counted(conversations, "held-out conversation")}:`,
    renderTable(["", "POLICY", "RECENCY"], rows),
    `This scope now uses checkpoint ${checkpoint}.`,
  ].join("\n");
}

export function renderDismissal({ wasInUse }: { wasInUse: boolean }): string {
  return wasInUse ? "This scope is back to plain recency." : "This scope used no policy.";
}

export function renderPromotion({ notes, sentences }: Promotion): string {
  const summary = `Kept ${grouped(notes.length)} of ${counted(sentences, "sentence")} as notes.`;
  return [...notes.map(({ id, text }) => `${id}  ${text.replace(/\s+/g, " ")}`), summary].join("\n");
}
