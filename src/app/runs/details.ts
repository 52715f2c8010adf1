import type { Json } from "../../core/memory.ts";
import type { Caller } from "../../operations/caller.ts";
import { reaches } from "../../operations/caller.ts";
import { noSuchRun } from "../../runs/journaled.ts";
import { isHeld } from "../../runs/lease.ts";
import { OWN_STEPS, readStep, STORE_SCOPE } from "../../runs/run.ts";
import type { Journal, RunRecord } from "../../store/journal.ts";

export type RunSummary = Omit<RunRecord, "lease" | "failures">;

export interface RunDetails extends RunSummary {
  /** `input`, `result` and `reason` are null if absent, or if a memory that the run used was forgotten. */
  input: Json;
  result: Json;
  /** Why the run last stopped before finishing. */
  reason: string | null;
  steps?: { key: string; value: Json }[];
}

/** Reads a run. A run outside the caller's scopes gives the same error as one that does not exist. */
export async function readRun(journal: Journal, id: string, caller: Caller): Promise<RunRecord> {
  const record = await journal.run(id);
  if (!record || !reaches(caller, record.scope)) throw noSuchRun(id);
  return record;
}

export async function readRunDetails(journal: Journal, id: string, caller: Caller): Promise<RunDetails> {
  const record = await readRun(journal, id, caller);
  const kept = <Value>(key: string): Promise<Value | null> => readStep(journal, id, key);
  const input = await kept<{ also?: string[] } | null>(OWN_STEPS.input);
  // A run may quote the other scopes that it read, so the caller must reach those too.
  if (!(input?.also ?? []).every((scope) => reaches(caller, scope))) throw noSuchRun(id);
  const publicReason = isOperator(caller) ? null : await kept<string | null>(OWN_STEPS.discreetReason);
  return {
    ...summariseRun(record),
    input,
    result: await kept(OWN_STEPS.result),
    reason: publicReason ?? (await kept(OWN_STEPS.reason)),
  };
}

export function isOperator(caller: Caller): boolean {
  return reaches(caller, STORE_SCOPE);
}

/** Reports a running run whose lease has lapsed as interrupted, since a killed process cannot record that. */
export function summariseRun({ lease, failures: _failures, ...run }: RunRecord): RunSummary {
  return run.status === "running" && !isHeld(lease) ? { ...run, status: "interrupted" } : run;
}
