/** How attempts, lessons and the runs that make them look in a terminal. */

import type { Estimate } from "../../core/statistics.ts";
import { counted, excerpt, grouped } from "../../core/text/phrases.ts";
import { figure, intervalOf } from "../../display/reports/figures.ts";
import type { Wrap } from "../../display/terminal.ts";
import { INDENT, paint, renderFields, renderTable } from "../../display/terminal.ts";
import { formatMinute } from "../../display/wording.ts";
import type { Advice } from "./advice.ts";
import type { Attempt } from "./attempts.ts";
import type { Evaluation } from "./eval/results.ts";
import type { Extracted } from "./extract.ts";
import type { Gathered } from "./gather.ts";
import type { Lesson } from "./lessons.ts";
import type { AttemptReceipt } from "./own.ts";
import type { Transferred } from "./transfer.ts";

const TASK_WIDTH = 60;

type Ran<Result> = Result & { run: string };

export function renderAttemptReceipt({ id, scope, lesson }: AttemptReceipt, wrap: Wrap): string {
  const recorded = `${paint("green", "Recorded")} ${paint("cyan", id)} in ${scope}.`;
  return lesson ? `${recorded} Its lesson:\n${renderBriefly(lesson, wrap)}` : recorded;
}

export function renderAttempts(attempts: Attempt[]): string {
  if (attempts.length === 0) return "There are no attempts.";
  const rows = attempts.map(({ id, environment, scope, retry, outcome, task }) => [
    id,
    environment ?? scope,
    String(retry ?? ""),
    outcome,
    excerpt(task, TASK_WIDTH),
  ]);
  return renderTable(["attempt", "in", "retry", "outcome", "task"], rows);
}

export function renderAttempt(attempt: Attempt, wrap: Wrap): string {
  const { id, scope, at, outcome, run, taskId, retry, task, trajectory, reflection } = attempt;
  const fields = renderFields({
    attempt: `${id}, in ${scope}`,
    outcome,
    made: formatMinute(at),
    run: run && `${run}, task ${taskId}, ${retry ? `retry ${retry}` : "first try"}`,
  });
  const parts = Object.entries({ Task: task, Steps: trajectory, Reflection: reflection }).flatMap(
    ([label, text]) => (text ? `${paint("bold", label)}\n${wrap(text, INDENT)}` : []),
  );
  return [fields, ...parts].join("\n\n");
}

export function renderLessons(lessons: Lesson[], wrap: Wrap): string {
  return lessons.map((lesson) => renderBriefly(lesson, wrap)).join("\n") || "There are no lessons.";
}

/** A lesson without its history. */
export function renderBriefly(lesson: Lesson, wrap: Wrap): string {
  return `${paint("cyan", lesson.id)}  ${paint("dim", describeVotes(lesson))}\n${wrap(lesson.text, INDENT)}`;
}

export function renderLesson(lesson: Lesson, wrap: Wrap): string {
  const { origin, attempts, history } = lesson;
  const versions = history.map(({ at, change, votes, text }, place) => {
    const words = text === history[place - 1]?.text ? "" : `\n${wrap(text, INDENT)}`;
    return `v${place + 1}  ${formatMinute(at)}  ${change}, ${counted(votes, "vote")}${words}`;
  });
  const fields = renderFields({ origin, "rests on": attempts.join(", ") });
  return [renderBriefly(lesson, wrap), fields, versions.join("\n")].join("\n\n");
}

export function renderAdvice({ lessons, attempts }: Advice, wrap: Wrap): string {
  const similar = attempts.map(
    ({ id, outcome, task, reflection }) =>
      `${paint("cyan", id)}  ${outcome}\n${wrap([excerpt(task, 400), reflection].filter(Boolean).join("\n"), INDENT)}`,
  );
  const parts = [
    lessons.length > 0 && `${paint("bold", "Lessons")}\n${renderLessons(lessons, wrap)}`,
    attempts.length > 0 && `${paint("bold", "Similar attempts")}\n${similar.join("\n")}`,
  ];
  return parts.filter(Boolean).join("\n\n") || "No lesson or past attempt bears on this task.";
}

export function renderGathered({ run, environment, tasks, solved, byRetry, errors }: Ran<Gathered>): string {
  const rows = byRetry.map(({ success, failure, halted }, retry) => [
    retry === 0 ? "first try" : `retry ${retry}`,
    ...[success, failure, halted].map(grouped),
  ]);
  return [
    `Run ${run} solved ${grouped(solved)} of ${counted(tasks, "task")} in ${environment}.\n`,
    renderTable(["", "success", "failure", "halted"], rows),
    ...errors.map(({ task, error }) => `Task ${task} was left unfinished. ${error}`),
    ...(errors.length > 0
      ? ["A new run with --role larger=MODEL sends requests that overflow to that model."]
      : []),
  ].join("\n");
}

export function renderExtracted(extracted: Ran<Extracted>, wrap: Wrap): string {
  const { run, comparisons, added, edited, agreed, doubted, retired, refused, lessons } = extracted;
  const effects = Object.entries({ added, edited, agreed, doubted, retired }).map((entry) =>
    entry.reverse().join(" "),
  );
  const summary =
    comparisons === 0
      ? "Every attempt has been read before."
      : `Run ${run} made ${counted(comparisons, "comparison")}: ${effects.join(", ")}.`;
  const unread = refused.map((message) => `\nA comparison was left for the next run. ${message}`);
  return `${summary}${unread.join("")}\n\n${renderLessons(lessons, wrap)}`;
}

export function renderTransferred(
  { run, from, scope, offered, adapted, lessons }: Ran<Transferred>,
  wrap: Wrap,
): string {
  const summary = `Run ${run} made ${counted(adapted, "lesson")} for ${scope} from the ${offered} of ${from}.`;
  return `${summary}\n\n${renderLessons(lessons, wrap)}`;
}

export function renderEvaluation({
  run,
  environment,
  settings,
  scores,
  folds,
  reused,
  errors,
}: Ran<Evaluation>): string {
  const shown = (value: Estimate | null): string =>
    value ? `${figure(value.mean)} (${intervalOf(value)})` : "";
  const rows = scores.map(({ condition, success, gain, steps, tokens }) => [
    condition,
    shown(success),
    shown(gain),
    steps.toFixed(1),
    grouped(Math.round(tokens)),
  ]);
  const lessons = folds.flatMap((fold) => fold.lessons?.length ?? []);
  return [
    `Run ${run}: ${counted(Number(settings.tasks), "held-out task")} of ${environment}, in ${counted(folds.length, "fold")}.`,
    lessons.length > 0 && `Lessons in each fold: ${lessons.join(", ")}.`,
    reused > 0 && `${counted(reused, "attempt")} came from earlier runs.`,
    ...errors.map(({ task, error }) => `Task ${task} is left out of every score. ${error}`),
    rows.length > 0 &&
      `\n${renderTable(["memory", "success (95%)", "gain, paired (95%)", "steps", "tokens"], rows)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function describeVotes({ votes, helped, harmed, pinned, retiredAt }: Lesson): string {
  const states = [pinned && "pinned", retiredAt && "retired"].filter(Boolean);
  return [counted(votes, "vote"), `helped ${helped}`, `harmed ${harmed}`, ...states].join(", ");
}
