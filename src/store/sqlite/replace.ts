/** Replaces all that a store holds with what another file does, while other processes have the store open. */
import type { Connection } from "./connection.ts";
import { counter, setState } from "./state.ts";

/** This exceeds any growth of a scope's generation between two replacements. */
const GENERATIONS_PER_RESTORE = 2 ** 36;

/** The last id that a table has given out. */
interface Sequence {
  name: string;
  seq: number;
}

/**
 * Makes each table and index anew from the database attached as `incoming`, which has the same format. It must
 * run in a write transaction. The keyword index is copied as the plain tables that hold it. SQLite's backup API
 * is of no use here, because the driver runs it on another thread, outside this transaction.
 *
 * A damaged table cannot be dropped. With `abandon`, the old tables are only struck from the schema, and their
 * pages stay in the file until it is compacted. None of them is read, as SQLite would then refuse to commit, so
 * `incoming` must have the store's counters.
 */
export function replaceTables(store: Connection, { abandon }: { abandon: boolean }): void {
  const restores = abandon ? 0 : counter(store, "restores");
  const sequences = abandon ? [] : store.rows<Sequence>("SELECT name, seq FROM main.sqlite_sequence");
  const objects = store.rows<{ type: string; name: string; sql: string }>(
    `SELECT type, format('"%w"', name) AS name, sql FROM incoming.sqlite_schema
     WHERE rootpage > 0 AND name NOT GLOB 'sqlite_*' ORDER BY type = 'index'`,
  );
  const tables = objects.filter(({ type }) => type === "table");
  store.withoutGuards(() => {
    if (abandon) {
      store.exec(`PRAGMA writable_schema = ON;
        DELETE FROM main.sqlite_schema WHERE rootpage > 0;
        PRAGMA writable_schema = RESET`);
    }
    for (const { name } of tables) store.run(`DROP TABLE IF EXISTS main.${name}`);
    for (const { sql } of objects) store.run(sql);
    for (const { name } of tables) store.run(`INSERT INTO main.${name} SELECT * FROM incoming.${name}`);
  });
  advanceCounters(store, restores, sequences);
}

/** Running processes cache by ids and generations, so replacing the tables must never lower either. */
function advanceCounters(store: Connection, restoresBefore: number, sequencesBefore: Sequence[]): void {
  // The generations still tell the count if the `state` table was lost.
  const generation = store.value<number>("SELECT coalesce(max(generation), 0) FROM scopes");
  const restores =
    Math.max(restoresBefore, counter(store, "restores"), Math.floor(generation / GENERATIONS_PER_RESTORE)) +
    1;
  setState(store, "restores", restores);
  store.run("UPDATE scopes SET generation = ?", restores * GENERATIONS_PER_RESTORE);
  store.run("DELETE FROM main.sqlite_sequence");
  store.run(
    `INSERT INTO main.sqlite_sequence SELECT name, max(seq) FROM (
       SELECT name, seq FROM incoming.sqlite_sequence
       UNION ALL SELECT value ->> 'name', value ->> 'seq' FROM json_each(?)
     ) GROUP BY name`,
    JSON.stringify(sequencesBefore),
  );
}
