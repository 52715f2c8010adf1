import { newId } from "../core/digest.ts";
import { BethinkError, messageOf } from "../core/errors.ts";
import type { Json } from "../core/memory.ts";
import { localTimestamp } from "../core/time.ts";
import type { Database } from "../store/database.ts";
import type { Journal, RunRecord } from "../store/journal.ts";
import { isHeld, newLease } from "./lease.ts";
import { RunPaused } from "./pause.ts";
import { publicErrorMessage } from "./public-error.ts";
import { OWN_STEPS, Run, type Watch } from "./run.ts";

export interface Job<Result> {
  scope: string;
  kind: string;
  /** What a resume starts from, as JSON. A job that has none is resumed by starting it again. */
  input?: unknown;
  /** The id of a run to go on with, in place of a new one. */
  resuming?: string;
  concurrency?: number;
  /** Takes credentials out of why the job stopped, and out of its steps if `redactsSteps` is set. */
  redact?(value: Json): Promise<Json>;
  /**
   * Set if the steps quote text from outside the store, such as what a tool returned. A resume must replay them
   * exactly, so they are redacted when the run is done.
   */
  redactsSteps?: boolean;
  /** For a job that can have a result and yet be unfinished, as when some of its items failed. */
  outcome?(result: Result): "done" | "failed" | "held" | "waiting";
}

/** Runs a long job as a run, and records in the journal how it ended. */
export async function journaled<Result>(
  database: Database,
  job: Job<Result>,
  watch: Watch,
  work: (run: Run) => Promise<Result>,
): Promise<Result> {
  const record = await database.write([job.scope], ({ journal }) => acquire(journal, job));
  const run = new Run(database, record, watch, job.concurrency ?? 1);
  try {
    const result = await work(run);
    const finalSteps =
      job.input === undefined ? {} : { [OWN_STEPS.result]: result, ...reasonSteps(null, null) };
    const status = job.outcome?.(result) ?? "done";
    const isRedacted = status === "done" && job.redactsSteps;
    await run.end(status, isRedacted ? await redactSteps(database, job, run.id, finalSteps) : finalSteps);
    return result;
  } catch (caught) {
    const error = run.signal.aborted ? run.signal.reason : caught;
    if (error instanceof RunPaused) error.run = run.id;
    const status = error instanceof RunPaused ? error.status : run.signal.aborted ? "interrupted" : "failed";
    const finalSteps =
      job.input === undefined
        ? {}
        : reasonSteps(messageOf(error), run.signal.aborted ? null : publicErrorMessage(error));
    // The first failure is the one to report, even if it also keeps the journal from being written.
    await Promise.allSettled([redactEach(job, finalSteps).then((steps) => run.end(status, steps))]);
    throw error;
  }
}

/** The journaled steps that held a credential, and the final steps, all redacted. */
async function redactSteps(
  database: Database,
  job: Job<never>,
  id: string,
  finalSteps: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  const changed: Record<string, unknown> = {};
  for (const { key, value } of await database.read(({ journal }) => journal.steps(id))) {
    const redacted = await redactEach(job, { [key]: JSON.parse(value) });
    if (JSON.stringify(redacted[key]) !== value) Object.assign(changed, redacted);
  }
  return { ...changed, ...(await redactEach(job, finalSteps)) };
}

async function redactEach(
  { redact }: Job<never>,
  steps: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  if (!redact) return steps;
  const redacted: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(steps)) redacted[key] = await redact(value as Json);
  return redacted;
}

function reasonSteps(fullMessage: string | null, publicMessage: string | null): Record<string, unknown> {
  return { [OWN_STEPS.reason]: fullMessage, [OWN_STEPS.discreetReason]: publicMessage };
}

/** Queues a job for a worker, and returns its run's id. */
export async function enqueue(journal: Journal, job: Job<never>): Promise<string> {
  const record = await acquire(journal, job);
  await journal.saveRun({ ...record, status: "queued", lease: null });
  // The input is saved again, because a resume may have raised its caps.
  if (job.resuming !== undefined) await saveInput(journal, record.id, job.input);
  return record.id;
}

function acquire(journal: Journal, job: Job<never>): Promise<RunRecord> {
  return job.resuming === undefined ? begin(journal, job) : takeOver(journal, job.resuming);
}

function saveInput(journal: Journal, id: string, input: unknown): Promise<void> {
  return journal.saveStep(id, { key: OWN_STEPS.input, value: JSON.stringify(input) });
}

async function begin(journal: Journal, { scope, kind, input }: Job<never>): Promise<RunRecord> {
  const now = localTimestamp(Date.now());
  const record: RunRecord = {
    id: newId(),
    scope,
    kind,
    status: "running",
    progress: null,
    usage: { calls: 0, inputTokens: 0, outputTokens: 0, cost: null },
    failures: 0,
    lease: newLease(),
    startedAt: now,
    updatedAt: now,
  };
  await journal.saveRun(record);
  if (input !== undefined) await saveInput(journal, record.id, input);
  return record;
}

async function takeOver(journal: Journal, id: string): Promise<RunRecord> {
  const record = await journal.run(id);
  if (record === undefined) throw noSuchRun(id);
  if (record.status === "cancelled" || record.status === "done") {
    throw new BethinkError("conflict", `Run ${id} is ${record.status}, and cannot be resumed.`);
  }
  if (isHeld(record.lease)) {
    throw new BethinkError(
      "conflict",
      `Run ${id} is being advanced by another process (${record.lease.pid}).`,
    );
  }
  const taken: RunRecord = { ...record, status: "running", lease: newLease() };
  await journal.saveRun(taken);
  return taken;
}

export function noSuchRun(id: string): BethinkError {
  return new BethinkError(
    "not_found",
    `There is no run ${JSON.stringify(id)}. \`bethink runs list\` shows them.`,
  );
}
