import type { Page, Row } from "../../../display/reports/types.ts";
import type { Condition, Evaluation, Trial } from "./results.ts";

const LABELS: Record<Condition, string> = {
  none: "No memory",
  lessons: "Lessons only",
  examples: "Examples only",
  both: "Lessons and examples",
};

const TONES = { success: "good", failure: "bad", halted: "warning" } as const;

export function pageOf({ environment, settings, scores, folds, trials }: Evaluation): Page {
  return {
    title: `Learning from experience: ${environment}`,
    subtitle: "One attempt at each held-out task, with only what other tasks taught.",
    headlines: scores.map(({ condition, success }) => ({ label: LABELS[condition], value: success })),
    sections: [
      {
        title: "Tasks that succeeded",
        note: "Intervals are 95%, by bootstrap over tasks. A gain is over no memory, paired by task.",
        series: ["Success", "Gain"],
        groups: scores.map(({ condition, success, gain }) => ({
          label: LABELS[condition],
          values: [success, gain],
        })),
      },
      {
        title: "What a task took",
        heads: ["Condition", "Success", "Gain", "Steps", "Tokens"],
        rows: scores.map(({ condition, success, gain, steps, tokens }) => [
          LABELS[condition],
          success,
          gain,
          steps.toFixed(1),
          tokens.toFixed(0),
        ]),
      },
      {
        title: "Each fold's lessons",
        heads: ["Lesson", "Fold", "Votes"],
        rows: folds.flatMap(({ lessons }, place) =>
          (lessons ?? []).map(({ text, votes }) => [text, String(place + 1), String(votes)]),
        ),
      },
    ],
    settings,
    list: { title: "Attempts", rows: trials.map(buildRow) },
  };
}

function buildRow({
  task,
  taskId,
  outcome,
  condition,
  fold,
  steps,
  tokens,
  briefing,
  trajectory,
}: Trial): Row {
  return {
    title: task,
    subtitle: LABELS[condition],
    status: { label: outcome, tone: TONES[outcome] },
    facets: { Condition: LABELS[condition], Fold: String(fold) },
    details: { Task: taskId, Steps: String(steps), Tokens: String(tokens) },
    texts: { "From memory": briefing || null, Trajectory: trajectory },
  };
}
