import { setTimeout as sleep } from "node:timers/promises";
import { KeyedQueue } from "../../core/keyed-queue.ts";
import type { WrittenScopes } from "../database.ts";
import { isLockTimeout } from "./errors.ts";
import { inLockOrder, lockScript, ScopeBusy } from "./locks.ts";
import type { Pool, Work } from "./pool.ts";

const LOCK_PATIENCE_MS = 30_000;
const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 1_600;

/** Runs write transactions: one at a time in each scope, across all processes. */
export class Writers {
  readonly #pool: Pool;
  readonly #patienceMs: number;
  /** Writers of the same scopes queue in this process, so that only one connection waits for their locks. */
  readonly #queue = new KeyedQueue();

  constructor(pool: Pool, patienceMs = LOCK_PATIENCE_MS) {
    this.#pool = pool;
    this.#patienceMs = patienceMs;
  }

  async write<T>(named: WrittenScopes, work: Work<T>): Promise<T> {
    const scopes = inLockOrder(named);
    const requestedAt = performance.now();
    try {
      return await this.#queue.run(JSON.stringify(scopes), () => this.#whenLocked(scopes, work, requestedAt));
    } catch (error) {
      if (error instanceof ScopeBusy) return this.write([...scopes, error.scope], work);
      throw error;
    }
  }

  drained(): Promise<void> {
    return this.#queue.drained();
  }

  /**
   * Waits for the locks in short spells, and gives its connection back between them, so that writers behind a frozen
   * one cannot use up the pool. A write of several scopes holds up their other writers while it waits, so it also
   * pauses between spells.
   */
  async #whenLocked<T>(scopes: WrittenScopes, work: Work<T>, requestedAt: number): Promise<T> {
    const deadline = performance.now() + this.#patienceMs;
    for (let wait = FIRST_WAIT_MS, since = requestedAt; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
      let begun = false;
      const spell = Math.min(wait, deadline - performance.now());
      const attempt: Work<T> = (connection) =>
        // Each statement must see what the lock's last holder committed.
        connection.transact("ISOLATION LEVEL READ COMMITTED", async () => {
          await connection.exec(
            `${lockTimeout(spell)} ${lockScript(scopes)} ${lockTimeout(this.#patienceMs)}`,
          );
          connection.locked = scopes;
          begun = true;
          return work(connection);
        });
      try {
        // A write whose connection is lost after it has begun may have been committed.
        return await this.#pool.retryWhileLost(attempt, () => !begun, since);
      } catch (error) {
        if (begun || !isLockTimeout(error) || performance.now() >= deadline) throw error;
      }
      if (scopes === "all" || scopes.length > 1)
        await sleep(Math.min(2 * wait, deadline - performance.now()));
      since = performance.now();
    }
  }
}

/** A timeout of zero would mean none. */
function lockTimeout(milliseconds: number): string {
  return `SET LOCAL lock_timeout = ${Math.max(Math.ceil(milliseconds), 1)};`;
}
