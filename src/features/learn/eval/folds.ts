import { fingerprint } from "../../../core/digest.ts";
import { BethinkError } from "../../../core/errors.ts";
import { type Attempt, taskKey } from "../attempts.ts";
import type { Task } from "../environments/environment.ts";

export interface Fold {
  heldOut: Task[];
  /** The attempts at every other task. */
  training: Attempt[];
}

/** Shuffles each group of tasks by the seed, and distributes it evenly over the folds. */
export function foldsOf(
  tasks: Task[],
  attempts: Attempt[],
  { folds, seed }: { folds: number; seed: number },
): Fold[] {
  if (folds > tasks.length) {
    throw new BethinkError(
      "invalid",
      `${tasks.length} tasks cannot make ${folds} folds. Give fewer with --folds.`,
    );
  }
  const shuffled = tasks
    .map((task) => ({ task, lot: `${task.group ?? ""}\n${fingerprint([seed, task.id])}` }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1));
  return Array.from({ length: folds }, (_, fold) => {
    const heldOut = shuffled.filter((_, place) => place % folds === fold).map(({ task }) => task);
    return { heldOut, training: attemptsApartFrom(heldOut, attempts) };
  });
}

/**
 * Drops the attempts at held-out tasks. They are matched by text, as another file may use another id, and by
 * id, as a task may have been reworded.
 */
function attemptsApartFrom(heldOut: Task[], attempts: Attempt[]): Attempt[] {
  const texts = new Set(heldOut.map(({ text }) => taskKey(text)));
  const ids = new Set<string | null>(heldOut.map(({ id }) => id));
  return attempts.filter(({ task, taskId }) => !texts.has(taskKey(task)) && !ids.has(taskId));
}
