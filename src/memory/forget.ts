import { setTimeout as sleep } from "node:timers/promises";
import { chunksOf } from "../core/batches.ts";
import { LIMITS } from "../core/limits.ts";
import { type Filter, type Memory, WIKI_KINDS } from "../core/memory.ts";
import type { Database, Erased, Version, Writer } from "../store/database.ts";
import type { Place } from "../store/forgotten.ts";
import { eraseAcrossScopes } from "./across-scopes.ts";
import { PLACES } from "./places.ts";
import { scanScope } from "./scan.ts";

/** Each transaction erases this many, and then leaves the lock free for a moment. */
const BATCH = 500;
const PAUSE_MS = 12;

/** What to forget in a scope. */
export type Target = { ids: string[] } | { filter: Filter } | { all: true };

export interface EraseOptions {
  /** Rolls each transaction back. */
  dryRun?: boolean;
  /** Told of each version that goes, once its transaction has ended. */
  onErase?(version: Version): void;
}

/** The ids of the stored memories that a target names. */
export async function select(database: Database, scope: string, target: Target): Promise<string[]> {
  const ids: string[] = [];
  if ("ids" in target) {
    await database.read(async (reader) => {
      for (const id of target.ids) if (await reader.get(scope, id)) ids.push(id);
    });
  } else if ("filter" in target) {
    for await (const { id } of matching(database, scope, target.filter)) ids.push(id);
  } else {
    for await (const { memory } of scanScope(database, scope)) ids.push(memory.id);
  }
  return ids;
}

/** The memories that pass a filter. A wiki's passages are left out, as they are only an index of its pages. */
export async function* matching(database: Database, scope: string, filter: Filter): AsyncGenerator<Memory> {
  for (let after: string | undefined; ; ) {
    const page = await database.read((reader) => reader.list(scope, filter, { limit: LIMITS.items, after }));
    yield* page.filter(({ kind }) => !WIKI_KINDS.includes(kind));
    if (page.length < LIMITS.items) return;
    after = page[page.length - 1].id;
  }
}

/**
 * Erases memories with all their versions and all that was derived from them. With `all`, the scope's records
 * and runs go too.
 */
export async function erase(
  database: Database,
  { scope, ids, all }: { scope: string; ids: string[]; all: boolean },
  { dryRun, onErase }: EraseOptions = {},
): Promise<Erased> {
  const total = { versions: 0, derived: 0, steps: 0 };
  const gone = new Set<string>();
  const add = (erased: Erased): void => {
    for (const count of ["versions", "derived", "steps"] as const) total[count] += erased[count];
  };
  for (const batch of chunksOf(ids, BATCH)) {
    const { erased, versions } = await (dryRun ? rehearse : commit)(database, scope, async (writer) => {
      const versions: Version[] = [];
      const left = batch.filter((id) => !gone.has(id));
      return {
        erased: await eraseAcrossScopes(writer, scope, left, (each) => versions.push(each)),
        versions,
      };
    });
    add(erased);
    for (const version of versions.filter(({ memory }) => !gone.has(memory.id))) {
      gone.add(version.memory.id);
      onErase?.(version);
    }
    if (batch.length === BATCH) await sleep(PAUSE_MS);
  }
  if (all && !dryRun) {
    add(
      await commit(database, scope, async (writer) => {
        await writer.forgotten.add([{ name: PLACES.all(scope), time: Date.now() }]);
        return eraseRecordsAndRuns(writer, scope);
      }),
    );
  }
  return total;
}

/** Erases from a store that has just been restored all that is at these places, and records them. */
export async function eraseAgain(writer: Writer, places: Place[]): Promise<number> {
  const added = new Set(await writer.forgotten.add(places));
  if (added.size === 0) return 0;
  let versions = 0;
  const withRecords = (await writer.records.collections()).map(({ scope }) => scope);
  const withRuns = await writer.journal.runs(
    { scopes: [], prefixes: [""] },
    { limit: Number.MAX_SAFE_INTEGER },
  );
  for (const scope of new Set([
    ...(await writer.scopes()),
    ...withRecords,
    ...withRuns.map((run) => run.scope),
  ])) {
    const all = added.has(PLACES.all(scope));
    if (!all && !(await writer.forgotten.has(PLACES.scope(scope)))) continue;
    const ids: string[] = [];
    for (let page = { rows: [] as Version[], next: 0 }; ; ) {
      page = await writer.scan(scope, { limit: BATCH, cursor: page.next });
      if (page.rows.length === 0) break;
      for (const { memory } of page.rows) if (all || added.has(PLACES.id(memory))) ids.push(memory.id);
    }
    await eraseAcrossScopes(writer, scope, ids, () => versions++);
    if (all) await eraseRecordsAndRuns(writer, scope);
  }
  return versions;
}

async function eraseRecordsAndRuns({ records, journal }: Writer, scope: string): Promise<Erased> {
  const erased = { versions: 0, derived: 0, steps: 0 };
  for (const collection of await records.collections({ scope })) {
    for (const { key } of await records.list(collection))
      erased.derived += Number(await records.delete(collection, key));
  }
  const runs = await journal.runs({ scopes: [scope], prefixes: [] }, { limit: Number.MAX_SAFE_INTEGER });
  for (const { id } of runs) erased.steps += await journal.eraseRun(id);
  return erased;
}

function commit<T>(database: Database, scope: string, work: (writer: Writer) => Promise<T>): Promise<T> {
  return database.write([scope], work);
}

/** Carries the result of a transaction out of it, and so rolls it back. */
class Rollback extends Error {
  result: unknown;
}

/** Gives what `work` would, and changes nothing. */
async function rehearse<T>(
  database: Database,
  scope: string,
  work: (writer: Writer) => Promise<T>,
): Promise<T> {
  const rollback = new Rollback();
  await commit(database, scope, async (writer) => {
    rollback.result = await work(writer);
    throw rollback;
  }).catch((error) => {
    if (error !== rollback) throw error;
  });
  return rollback.result as T;
}
