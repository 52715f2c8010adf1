import { setTimeout as sleep } from "node:timers/promises";
import type { Connection } from "./connection.ts";
import { counter, setState } from "./state.ts";

/** About 20 ms of merging. */
const MERGE_PAGES = 200;
/** Long enough for a writer that is waiting for the lock to take it. */
const YIELD_LOCK_MS = 12;
const CHECKPOINT_TRIES = 10;
/** A store with fewer memories than this can be rewritten without a noticeable delay for writers. */
const SMALL_STORE_MEMORIES = 5_000;

export function scrubPending(connection: Connection): boolean {
  return counter(connection, "erasures") > counter(connection, "scrubbed");
}

/** Removes what erasing leaves behind: entries in the keyword index, and old pages in the write-ahead log. */
export class Scrubber {
  readonly #connection: Connection;
  /** The erasures that the merge under way covers, and whether it has ended. */
  #merge = { erasures: 0, ended: true };

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  async scrub(deadline: number): Promise<boolean> {
    const connection = this.#connection;
    const erasures = await connection.read(() => scrubPending(connection) && counter(connection, "erasures"));
    if (erasures === false) return true;
    if (!(await this.#mergeKeywords(erasures, deadline))) return false;
    if (await connection.read(() => needsCompacting(connection))) await compact(connection);
    if (!(await emptyLog(connection))) return false;
    await connection.writeLazily(() =>
      setState(connection, "scrubbed", Math.max(erasures, counter(connection, "scrubbed"))),
    );
    return true;
  }

  /** FTS5's `optimize` in steps: a negative size starts merging every segment, and a positive one goes on. */
  async #mergeKeywords(erasures: number, deadline: number): Promise<boolean> {
    const connection = this.#connection;
    while (!this.#merge.ended || this.#merge.erasures < erasures) {
      if (Date.now() > deadline) return false;
      const started = performance.now();
      await connection.writeLazily(() => {
        const starting = this.#merge.ended;
        const before = connection.value<number>("SELECT total_changes()");
        const pages = starting ? -MERGE_PAGES : MERGE_PAGES;
        connection.run(`INSERT INTO keywords (keywords, rank) VALUES ('merge', ${pages})`);
        const ended = connection.value<number>("SELECT total_changes()") - before < 2;
        this.#merge = { erasures: starting ? erasures : this.#merge.erasures, ended };
      });
      if (performance.now() - started > YIELD_LOCK_MS) await sleep(YIELD_LOCK_MS);
    }
    return true;
  }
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
    await sleep(YIELD_LOCK_MS);
  }
  return false;
}
