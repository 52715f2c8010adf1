import { setTimeout as sleep } from "node:timers/promises";
import { batches } from "../core/batches.ts";
import { noSuchMemory } from "../core/errors.ts";
import type { Database, Erased, Erasure } from "../store/database.ts";
import type { Records } from "../store/records.ts";
import { eraseAcrossScopes } from "./across-scopes.ts";
import { scanScope } from "./scan.ts";
import type { MemoryServices } from "./services.ts";

/** Each transaction erases this many, and then leaves the lock free for a moment. */
const BATCH = 500;
const PAUSE_MS = 12;

export interface ForgetReceipt extends Erased {
  status: Erasure;
}

/**
 * Erases memories with all their versions and all that was derived from them. If any id is unknown, it throws
 * and erases nothing.
 */
export async function forget(services: MemoryServices, scope: string, ids: string[]): Promise<ForgetReceipt> {
  await services.database.read(async (reader) => {
    for (const id of ids) if (!(await reader.get(scope, id))) throw noSuchMemory(scope, id);
  });
  return receiptFor(services, await erase(services.database, scope, ids));
}

/** Erases all that a scope holds, its records and runs included. */
export async function forgetAll(services: MemoryServices, scope: string): Promise<ForgetReceipt> {
  const { database } = services;
  const ids: string[] = [];
  for await (const { memory } of scanScope(database, scope)) ids.push(memory.id);
  const erased = await erase(database, scope, ids);
  erased.derived += await database.write([scope], ({ records }) => eraseRecords(records, scope));
  erased.steps += await eraseRuns(database, scope);
  return receiptFor(services, erased);
}

async function eraseRecords(records: Records, scope: string): Promise<number> {
  let erased = 0;
  for (const collection of await records.collections({ scope })) {
    for (const { key } of await records.list(collection))
      erased += Number(await records.delete(collection, key));
  }
  return erased;
}

async function eraseRuns(database: Database, scope: string): Promise<number> {
  const of = { scopes: [scope], prefixes: [] };
  for (let steps = 0; ; ) {
    const runs = await database.read(({ journal }) => journal.runs(of, { limit: BATCH }));
    if (runs.length === 0) return steps;
    for (const { id } of runs) steps += await database.write([scope], ({ journal }) => journal.eraseRun(id));
  }
}

async function erase(database: Database, scope: string, ids: string[]): Promise<Erased> {
  const total = { versions: 0, derived: 0, steps: 0 };
  for await (const batch of batches(ids, BATCH)) {
    const erased = await database.write([scope], (writer) => eraseAcrossScopes(writer, scope, batch));
    total.versions += erased.versions;
    total.derived += erased.derived;
    total.steps += erased.steps;
    if (batch.length === BATCH) await sleep(PAUSE_MS);
  }
  return total;
}

async function receiptFor({ scrubbing }: MemoryServices, erased: Erased): Promise<ForgetReceipt> {
  return { status: await scrubbing.scrub(), ...erased };
}
