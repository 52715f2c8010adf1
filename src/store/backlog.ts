import type { Row } from "./row.ts";

/**
 * Work on a memory that follows its write: indexing its text again, finding its notes, finding them again once an
 * embedder is available, and linking its notes to the statements that they outdate.
 */
export type Task = "index" | "notes" | "notes-by-meaning" | "links";

export interface BacklogEntry extends Row {
  /** Changes each time that the task is queued for this memory. */
  entry: number;
  /** The memory's numeric key, as in `IndexEntry.memory`. */
  key: number;
}

/** The tasks that are still to do. An entry is erased with its memory. Only a writer's backlog may be changed. */
export interface Backlog {
  /** Which tasks are waiting in which scopes, among these scopes or all. */
  waiting(scopes?: string[]): Promise<{ scope: string; task: Task }[]>;
  /** The most recently written memories that wait for a task. */
  next(scope: string, task: Task, limit: number): Promise<BacklogEntry[]>;
  /** Queues a task for memories, given by id or by `IndexEntry.memory`. */
  add(scope: string, task: Task, memories: string[] | number[]): Promise<void>;
  /** Removes an entry. Returns false if it was finished, erased or queued again since it was read. */
  finish(entry: number): Promise<boolean>;
}
