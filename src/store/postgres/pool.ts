import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { BethinkError } from "../../core/errors.ts";
import { explain, isLoss, isRefusal, locationOf, unreachable } from "./errors.ts";
import { decode } from "./parameters.ts";
import { PostgresConnection } from "./session.ts";

const CONNECTIONS = 10;
const CONNECT_MS = 10_000;
/** How long a job keeps retrying after the database becomes unreachable, as during a restart. */
const OUTAGE_MS = 10_000;
const RETRY_MS = 100;
const LOCK_PATIENCE_MS = 30_000;
/** Cached plans expire, because a plan made for an empty table is slow once an import has filled it. */
const PLAN_LIFETIME_MS = 5_000;

/** The advisory lock that writers take: "btnk" in ASCII. Advisory locks are local to one database. */
const WRITERS_LOCK = 0x62746e6b;
const BEGIN_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

/** Each statement is written for one plan that uses indexes, so the planner's alternatives are turned off. */
const SETTINGS = `
  SET search_path = bethink, public;
  SET plan_cache_mode = force_generic_plan;
  SET enable_seqscan = off;
  SET enable_hashjoin = off;
  SET enable_mergejoin = off;
  SET max_parallel_workers_per_gather = 0;
  SET jit = off;
  -- A writer that has frozen must not hold up the others for ever.
  SET idle_in_transaction_session_timeout = '20s';
`;

const { INT8, TEXT, JSON: JSON_TEXT } = pg.types.builtins;
const types = new pg.TypeOverrides();
types.setTypeParser(INT8, Number);
types.setTypeParser(TEXT, decode);
types.setTypeParser(JSON_TEXT, String);

type Work<T> = (connection: PostgresConnection) => T | Promise<T>;

/** Connections to one database, which are made again as they are lost. */
export class Pool {
  readonly location: string;
  readonly #pool: pg.Pool;
  readonly #beginWrite: string;
  readonly #plannedAt = new WeakMap<pg.ClientBase, number>();
  #writes: Promise<unknown> = Promise.resolve();

  constructor(url: string, lockPatienceMs = LOCK_PATIENCE_MS) {
    this.location = locationOf(url);
    // Each statement must see what the lock's last holder committed.
    this.#beginWrite = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = ${Math.ceil(lockPatienceMs)};
      SELECT pg_advisory_xact_lock(${WRITERS_LOCK})`;
    this.#pool = new pg.Pool({
      connectionString: url,
      fallback_application_name: "bethink",
      max: CONNECTIONS,
      connectionTimeoutMillis: Math.min(CONNECT_MS, lockPatienceMs),
      idleTimeoutMillis: 300_000,
      keepAlive: true,
      keepAliveInitialDelayMillis: CONNECT_MS,
      allowExitOnIdle: true,
      pipeline: true,
      types,
    });
    // The pool drops an idle connection that is lost, and the next job makes another.
    this.#pool.on("error", () => undefined);
  }

  /** Runs `work` outside any transaction, and from the start again if its connection is lost. */
  use<T>(work: Work<T>): Promise<T> {
    return this.#retryWhileLost(work, () => true);
  }

  read<T>(work: Work<T>): Promise<T> {
    return this.use((connection) => transact(connection, BEGIN_READ, work));
  }

  /**
   * Runs a write transaction. Writers queue in this process, so that only one connection waits for the lock.
   * If the connection is lost, the write is retried only if `work` has not begun.
   */
  write<T>(work: Work<T>): Promise<T> {
    let begun = false;
    const requestedAt = performance.now();
    const attempt = (connection: PostgresConnection): Promise<T> =>
      transact(connection, this.#beginWrite, () => {
        begun = true;
        return work(connection);
      });
    const turn = this.#writes.then(() => this.#retryWhileLost(attempt, () => !begun, requestedAt));
    this.#writes = Promise.allSettled([turn]);
    return turn;
  }

  async #retryWhileLost<T>(
    work: Work<T>,
    mayRepeat: () => boolean,
    requestedAt = performance.now(),
  ): Promise<T> {
    for (; ; await sleep(RETRY_MS * (1 + Math.random()))) {
      const outcome = await this.#attempt(work);
      if (!("lost" in outcome)) return outcome.result;
      if (!mayRepeat() || performance.now() - requestedAt > OUTAGE_MS) throw outcome.lost;
    }
  }

  /** Like `use`, but fails at once if the database is unreachable. */
  async once<T>(work: Work<T>): Promise<T> {
    const outcome = await this.#attempt(work);
    if ("lost" in outcome) throw outcome.lost;
    return outcome.result;
  }

  async #attempt<T>(work: Work<T>): Promise<{ result: T } | { lost: BethinkError }> {
    if (this.#pool.ending) throw new BethinkError("storage", `The store ${this.location} is closed.`);
    let client: pg.PoolClient | undefined;
    let broken = false;
    const markBroken = (): void => {
      broken = true;
    };
    try {
      client = (await this.#pool.connect()).on("error", markBroken);
      const connection = new PostgresConnection(client);
      const plannedAt = this.#plannedAt.get(client);
      if (plannedAt === undefined || performance.now() - plannedAt > PLAN_LIFETIME_MS) {
        await connection.exec(plannedAt === undefined ? SETTINGS : "DISCARD PLANS");
        this.#plannedAt.set(client, performance.now());
      }
      return { result: await work(connection) };
    } catch (error) {
      broken ||= client ? isLoss(error) : !isRefusal(error);
      if (broken) return { lost: unreachable(error, this.location) };
      throw explain(error, this.location);
    } finally {
      client?.off("error", markBroken).release(broken);
    }
  }

  async close(): Promise<void> {
    await this.#writes;
    if (!this.#pool.ending) await this.#pool.end();
  }
}

async function transact<T>(connection: PostgresConnection, begin: string, work: Work<T>): Promise<T> {
  try {
    await connection.exec(begin);
    const result = await work(connection);
    await connection.commit();
    return result;
  } catch (error) {
    await Promise.allSettled([connection.exec("ROLLBACK")]);
    throw error;
  }
}
