import { existsSync, renameSync } from "node:fs";
import { BethinkError } from "../../core/errors.ts";
import { withTemporaryFile } from "../../formats/atomic-write.ts";
import { connected, copy, requireSound } from "./backup.ts";
import { Connection, SETTINGS } from "./connection.ts";
import { causedBy } from "./errors.ts";
import { migrate } from "./migrations.ts";
import { emptyLog } from "./scrub.ts";
import { counter, setState } from "./state.ts";

/** This exceeds any growth of a scope's generation between two restores. */
const GENERATIONS_PER_RESTORE = 2 ** 36;

/** The last id that a table has given out. */
interface Sequence {
  name: string;
  seq: number;
}

/** Atomically replaces a store's contents with a backup. Resolves to where the replaced store is kept. */
export async function restore(file: string, path: string): Promise<{ replaced: string | null }> {
  if (!existsSync(file)) throw new BethinkError("not_found", `There is no backup at ${file}.`);
  const kept = `${path}.before-${new Date().toISOString().replace(/[-:]/g, "")}`;
  const replaced = existsSync(path) ? kept : null;
  await withTemporaryFile(path, async (draft) => {
    await connected(file, async (backup) => {
      await requireSound(backup, file);
      await backup.exclusive(() => copy(backup, draft));
    });
    await connected(draft, migrate);
    await overwrite(path, draft, replaced).catch(async (error) => {
      if (!causedBy(error, /^SQLITE_(CORRUPT|NOTADB)/)) throw error;
      await setAside(path, kept);
      await overwrite(path, draft, null);
    });
  });
  return { replaced };
}

/** Copies the old store and restores in one transaction, so that no write is lost between the two. */
function overwrite(path: string, draft: string, keepAt: string | null): Promise<void> {
  return connected(path, async (store) => {
    await migrate(store);
    await store.exclusive(() => store.exec(SETTINGS));
    await store.exclusive(() => store.run("ATTACH ? AS restored", draft));
    store.allowShadowTableWrites();
    await connected(path, (reader) =>
      store.write(() => {
        if (keepAt) copy(reader, keepAt);
        const restores = counter(store, "restores");
        const sequences = store.rows<Sequence>("SELECT name, seq FROM main.sqlite_sequence");
        replaceTables(store);
        advanceCounters(store, restores, sequences);
        requireIntact(store);
      }),
    );
    await store.exclusive(() => store.exec("DETACH restored"));
    await emptyLog(store);
  });
}

/**
 * Makes each table and index anew from the attached backup, which has the same format. The keyword index is
 * copied as the plain tables that hold it. SQLite's backup API is of no use here, because the driver runs it
 * on another thread, and so the replaced store could not be copied under the same lock.
 */
function replaceTables(store: Connection): void {
  const objects = store.rows<{ type: string; name: string; sql: string }>(
    `SELECT type, format('"%w"', name) AS name, sql FROM restored.sqlite_schema
     WHERE rootpage > 0 AND name NOT GLOB 'sqlite_*' ORDER BY type = 'index'`,
  );
  const tables = objects.filter(({ type }) => type === "table");
  for (const { name } of tables) store.run(`DROP TABLE IF EXISTS main.${name}`);
  for (const { sql } of objects) store.run(sql);
  for (const { name } of tables) store.run(`INSERT INTO main.${name} SELECT * FROM restored.${name}`);
}

/** Running processes cache by ids and generations, so a restore must never lower either. */
function advanceCounters(store: Connection, restoresBefore: number, sequencesBefore: Sequence[]): void {
  const restores = Math.max(restoresBefore, counter(store, "restores")) + 1;
  setState(store, "restores", restores);
  store.run("UPDATE scopes SET generation = ?", restores * GENERATIONS_PER_RESTORE);
  store.run("DELETE FROM main.sqlite_sequence");
  store.run(
    `INSERT INTO main.sqlite_sequence SELECT name, max(seq) FROM (
       SELECT name, seq FROM restored.sqlite_sequence
       UNION ALL SELECT value ->> 'name', value ->> 'seq' FROM json_each(?)
     ) GROUP BY name`,
    JSON.stringify(sequencesBefore),
  );
}

/** Damage outside the tables, such as in the list of free pages, survives replacing the tables. */
function requireIntact(store: Connection): void {
  const verdict = store.value<string>("PRAGMA main.quick_check(1)");
  if (verdict !== "ok") throw Object.assign(new Error(verdict), { code: "SQLITE_CORRUPT" });
}

/**
 * Moves a damaged file away, because it cannot be restored in a transaction. Refuses if a process has the
 * file open, as that process would go on writing to it.
 */
async function setAside(path: string, kept: string): Promise<void> {
  const probe = new Connection(path, 0);
  const [read] = await Promise.allSettled([
    probe.exclusive(() => probe.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")),
  ]);
  await probe.close();
  if (read.status === "rejected" && causedBy(read.reason, /^SQLITE_BUSY/)) {
    throw new BethinkError(
      "conflict",
      `The store ${path} is damaged, and cannot be replaced while it is open. Stop what has it open, and run \`bethink restore-backup\`.`,
    );
  }
  for (const part of ["", "-wal", "-shm"]) if (existsSync(path + part)) renameSync(path + part, kept + part);
}
