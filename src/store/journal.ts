import type { Timestamp } from "../core/memory.ts";
import type { Progress } from "../core/progress.ts";
import type { ScopeNames } from "./scope-names.ts";

export type RunStatus =
  /** The run waits for a worker. */
  | "queued"
  | "running"
  /** The run waits for batch results, or for a model to be available again. */
  | "waiting"
  /** The run stopped at a spending cap, or waits for a person's decision. */
  | "held"
  | "interrupted"
  | "failed"
  | "cancelled"
  | "done";

export interface Usage {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** Null unless every model that was called has a price. */
  cost: number | null;
}

/** The right to advance a run. A write by anyone who lacks its token is refused. */
export interface Lease {
  token: string;
  machine: string;
  pid: number;
  until: number;
}

/**
 * One long job. Its input, its result and anything else that may hold a user's words are stored as steps, so
 * that they can be erased.
 */
export interface RunRecord {
  id: string;
  scope: string;
  /** The name of the operation that the run performs. */
  kind: string;
  status: RunStatus;
  progress: Progress | null;
  usage: Usage;
  /** How many times it has ended in failure. */
  failures: number;
  lease: Lease | null;
  startedAt: Timestamp;
  updatedAt: Timestamp;
}

export interface Step {
  key: string;
  /** As JSON. */
  value: string;
}

/** The record of long jobs. Only a writer's journal may be changed. */
export interface Journal {
  run(id: string): Promise<RunRecord | undefined>;
  /** Lists runs newest first, in the scopes with these names or prefixes, starting after the run `after`. */
  runs(of: ScopeNames, page: { limit: number; after?: string }): Promise<RunRecord[]>;
  saveRun(run: RunRecord): Promise<void>;
  /** Erases a run with its steps, and resolves to the number of steps. */
  eraseRun(id: string): Promise<number>;

  step(run: string, key: string): Promise<string | undefined>;
  /** In the order of writing. */
  steps(run: string): Promise<Step[]>;
  /** Replaces any step of the run that has this key. */
  saveStep(run: string, step: Step): Promise<void>;
  /** Makes the run depend on memories: erasing one erases every step, and leaves the record `withdrawn`. */
  restOn(run: string, memories: { scope: string; id: string }[]): Promise<void>;
}

/** The record of a run whose steps were erased. It cannot resume, and clearing its lease stops its worker. */
export function withdrawn(run: RunRecord): RunRecord {
  return { ...run, status: run.status === "done" ? "done" : "cancelled", progress: null, lease: null };
}
