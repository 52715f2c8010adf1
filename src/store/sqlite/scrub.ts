import { setTimeout as sleep } from "node:timers/promises";
import type { Connection } from "./connection.ts";
import { counter, setState } from "./state.ts";

const CHECKPOINT_PAUSE_MS = 12;
const CHECKPOINT_TRIES = 10;
/** A store with fewer memories than this can be rewritten without a noticeable delay for writers. */
const SMALL_STORE_MEMORIES = 5_000;

export function scrubPending(connection: Connection): boolean {
  return counter(connection, "erasures") > counter(connection, "scrubbed");
}

/** Removes the old pages that erasing leaves in the write-ahead log. Resolves to false if a reader prevents it. */
export async function scrub(connection: Connection): Promise<boolean> {
  const erasures = await connection.read(() => scrubPending(connection) && counter(connection, "erasures"));
  if (erasures === false) return true;
  if (await connection.read(() => needsCompacting(connection))) await compact(connection);
  if (!(await emptyLog(connection))) return false;
  await connection.writeLazily(() =>
    setState(connection, "scrubbed", Math.max(erasures, counter(connection, "scrubbed"))),
  );
  return true;
}

function needsCompacting(connection: Connection): boolean {
  if (counter(connection, "vacuum") === 1) return true;
  const live = connection.value<number>(
    `SELECT count(*) FROM (SELECT 1 FROM memories LIMIT ${SMALL_STORE_MEMORIES})`,
  );
  return live < SMALL_STORE_MEMORIES && counter(connection, "blanks") > live;
}

/**
 * Deletes blanked rows and rewrites the file. Deleting moves neighbouring rows and leaves copies of them, so
 * the `vacuum` flag makes every scrub compact again until a VACUUM has finished.
 */
export async function compact(connection: Connection): Promise<void> {
  await connection.write(() => {
    connection.run("DELETE FROM bodies WHERE typeof(details) = 'blob'");
    connection.run("DELETE FROM vectors WHERE id NOT IN (SELECT vector FROM passages WHERE vector NOT NULL)");
    connection.run("DELETE FROM term_lists WHERE passage NOT IN (SELECT id FROM passages)");
    setState(connection, "blanks", 0);
    setState(connection, "vacuum", 1);
  });
  await connection.exclusive(() => connection.exec("VACUUM"));
  await connection.write(() => setState(connection, "vacuum", 0));
}

/** Copies the log into the file and truncates it. It never waits for a reader while it holds the write lock. */
export async function emptyLog(connection: Connection): Promise<boolean> {
  for (let attempt = 0; attempt < CHECKPOINT_TRIES; attempt++) {
    const busy = await connection.exclusive(() => {
      connection.value("PRAGMA wal_checkpoint(PASSIVE)");
      return connection.value<number>("PRAGMA wal_checkpoint(TRUNCATE)");
    });
    if (busy === 0) return true;
    await sleep(CHECKPOINT_PAUSE_MS);
  }
  return false;
}
