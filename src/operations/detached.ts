import { enqueue, type Job } from "../runs/journaled.ts";
import { isHeld } from "../runs/lease.ts";
import { queuedAs, type RunPaused } from "../runs/pause.ts";
import { OWN_STEPS, STORE_SCOPE } from "../runs/run.ts";
import type { Database, Writer } from "../store/database.ts";
import type { RunRecord } from "../store/journal.ts";
import { TRANSIENT } from "../store/records.ts";
import { type Caller, requireAccess } from "./caller.ts";

const TICKETS = { scope: STORE_SCOPE, collection: `${TRANSIENT}detached` };
/** A run fails once this many workers have died while advancing it. */
const MOST_DEATHS = 5;

/**
 * The queue entry of a detached run, kept until the run ends or pauses. Both are written in one transaction.
 */
interface Ticket {
  /** A worker acts with the rights that the caller had when the run was queued. */
  caller: Caller;
  deaths: number;
}

/** Queues a job for a worker, and returns the `RunPaused` that tells the caller so. */
export async function detach(database: Database, job: Job<never>, caller: Caller): Promise<RunPaused> {
  requireAccess(caller, "write", "A detached run");
  return database.write([job.scope, STORE_SCOPE], async ({ journal, records }) => {
    const id = await enqueue(journal, job);
    await records.put(TICKETS, id, { caller, deaths: 0 } satisfies Ticket);
    return queuedAs(id);
  });
}

/** The ids of the detached runs that nobody is advancing, oldest first. */
export function listUnclaimedRuns(database: Database): Promise<string[]> {
  return database.read(async ({ journal, records }) => {
    const ids: string[] = [];
    for (const { key } of await records.list(TICKETS)) {
      if (!isHeld((await journal.run(key))?.lease ?? null)) ids.push(key);
    }
    return ids;
  });
}

/** Claims a detached run and returns the caller to act as. Returns undefined if the run needs no worker. */
export async function claimRun(writer: Writer, id: string): Promise<Caller | undefined> {
  const ticket = await writer.records.get<Ticket>(TICKETS, id);
  const run = await writer.journal.run(id);
  if (!ticket || isHeld(run?.lease ?? null)) return undefined;
  const deaths = ticket.deaths + Number(run?.status === "running");
  if (!isUnfinished(run) || deaths >= MOST_DEATHS) {
    await releaseRun(writer, id, `${deaths} workers died while they advanced it.`);
    return undefined;
  }
  await writer.records.put(TICKETS, id, { ...ticket, deaths });
  await writer.journal.saveRun({ ...run, status: "queued", lease: null });
  return ticket.caller;
}

/** Removes a run from the queue, unless a worker holds its lease. An unfinished run fails with `reason`. */
export async function releaseRun({ journal, records }: Writer, id: string, reason: string): Promise<void> {
  const run = await journal.run(id);
  if (isHeld(run?.lease ?? null)) return;
  await records.delete(TICKETS, id);
  if (!isUnfinished(run)) return;
  await journal.saveRun({ ...run, status: "failed", lease: null });
  await journal.saveStep(id, { key: OWN_STEPS.reason, value: JSON.stringify(reason) });
}

function isUnfinished(run: RunRecord | undefined): run is RunRecord {
  return run !== undefined && ["queued", "running", "interrupted"].includes(run.status);
}
