import { chunksOf, groupBy } from "../../core/batches.ts";
import { type Attempt, taskKey } from "./attempts.ts";

const SUCCESSES_AT_ONCE = 8;
const FAILURES_AT_ONCE = 3;

/** Attempts that a model is shown together. */
export interface Comparison {
  /**
   * A success beside failures at the same task, successes at several tasks, or a task that never succeeded.
   */
  kind: "contrast" | "successes" | "unsolved";
  attempts: Attempt[];
}

/** Returns the key which records that an attempt has been shown in a kind of comparison. */
export function markOf(kind: Comparison["kind"], { id }: Attempt): string {
  return `${kind}/${id}`;
}

/**
 * Lists the comparisons to show, in order. Those already recorded in `marks` are skipped, so that they are
 * not voted on twice.
 */
export function comparisonsOf(attempts: Attempt[], marks: Set<string> = new Set()): Comparison[] {
  const byTask = groupBy(attempts, ({ task }) => taskKey(task));
  const tasks = [...byTask.values()].map((tries) => ({
    success: tries.findLast(({ outcome }) => outcome === "success"),
    failures: tries.filter(({ outcome }) => outcome !== "success").slice(-FAILURES_AT_ONCE),
  }));
  const contrasts = tasks.flatMap(({ success, failures }) =>
    success && failures.length > 0 ? [[...failures, success]] : [],
  );
  const successes = tasks
    .flatMap(({ success }) => success ?? [])
    .filter((success) => !marks.has(markOf("successes", success)));
  const unsolved = tasks.flatMap(({ success, failures }) => (success ? [] : [failures]));
  const unread = (kind: Comparison["kind"], groups: Attempt[][]): Comparison[] =>
    groups
      .filter((group) => group.some((attempt) => !marks.has(markOf(kind, attempt))))
      .map((group) => ({ kind, attempts: group }));
  return [
    ...unread("contrast", contrasts),
    ...unread("successes", chunksOf(successes, SUCCESSES_AT_ONCE)),
    ...unread("unsolved", unsolved),
  ];
}
