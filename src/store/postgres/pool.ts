import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { BethinkError } from "../../core/errors.ts";
import { explain, isLoss, isRefusal, locationOf, unreachable } from "./errors.ts";
import { decode } from "./parameters.ts";
import { PostgresConnection } from "./session.ts";
import { SESSION_SETTINGS } from "./settings.ts";

const CONNECTIONS = 20;
const CONNECT_MS = 10_000;
/** How long a job keeps retrying after the database becomes unreachable, as during a restart. */
const OUTAGE_MS = 10_000;
const RETRY_MS = 100;
/** Cached plans expire, because a plan made for an empty table is slow once an import has filled it. */
const PLAN_LIFETIME_MS = 5_000;

const { INT8, TEXT, JSON: JSON_TEXT } = pg.types.builtins;
const types = new pg.TypeOverrides();
types.setTypeParser(INT8, Number);
types.setTypeParser(TEXT, decode);
types.setTypeParser(JSON_TEXT, String);

export type Work<T> = (connection: PostgresConnection) => T | Promise<T>;

/** Connections to one database, which are made again as they are lost. */
export class Pool {
  readonly location: string;
  readonly #pool: pg.Pool;
  readonly #sessions = new WeakMap<pg.ClientBase, { isPooled: boolean; plannedAt: number }>();

  constructor(url: string, patienceMs = CONNECT_MS) {
    this.location = locationOf(url);
    this.#pool = new pg.Pool({
      connectionString: url,
      fallback_application_name: "bethink",
      max: CONNECTIONS,
      connectionTimeoutMillis: Math.min(CONNECT_MS, patienceMs),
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

  /** Runs a read whose statements need not share a snapshot. Like any read, it starts again if its connection is lost. */
  glance<T>(work: Work<T>): Promise<T> {
    return this.retryWhileLost((connection) =>
      connection.isPooled
        ? connection.transact("ISOLATION LEVEL READ COMMITTED READ ONLY", () => work(connection))
        : work(connection),
    );
  }

  read<T>(work: Work<T>): Promise<T> {
    return this.retryWhileLost((connection) =>
      connection.transact("ISOLATION LEVEL REPEATABLE READ READ ONLY", () => work(connection)),
    );
  }

  async retryWhileLost<T>(
    work: Work<T>,
    mayRepeat: () => boolean = () => true,
    requestedAt = performance.now(),
  ): Promise<T> {
    for (; ; await sleep(RETRY_MS * (1 + Math.random()))) {
      const outcome = await this.#attempt(work);
      if (!("lost" in outcome)) return outcome.result;
      if (!mayRepeat() || performance.now() - requestedAt > OUTAGE_MS) throw outcome.lost;
    }
  }

  /**
   * Runs `work` outside any transaction, and fails at once if the database is unreachable. Behind a pooler it has none
   * of the settings, so its statements must name the schema.
   */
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
      return { result: await work(await this.#prepare(client)) };
    } catch (error) {
      broken ||= client ? isLoss(error) : !isRefusal(error);
      if (broken) return { lost: unreachable(error, this.location) };
      throw explain(error, this.location);
    } finally {
      client?.off("error", markBroken).release(broken);
    }
  }

  async #prepare(client: pg.PoolClient): Promise<PostgresConnection> {
    const known = this.#sessions.get(client);
    const session = known ?? { isPooled: await isPooled(client), plannedAt: Number.NEGATIVE_INFINITY };
    if (!session.isPooled && performance.now() - session.plannedAt > PLAN_LIFETIME_MS) {
      await client.query(known ? "DISCARD PLANS" : SESSION_SETTINGS);
      session.plannedAt = performance.now();
    }
    this.#sessions.set(client, session);
    return new PostgresConnection(client, session.isPooled);
  }

  async close(): Promise<void> {
    if (!this.#pool.ending) await this.#pool.end();
  }
}

/**
 * Postgres gives a new client the id of the process that serves it. A pooler has no one process to name, so it makes
 * an id up.
 */
async function isPooled(client: pg.PoolClient): Promise<boolean> {
  const { rows } = await client.query("SELECT pg_backend_pid() AS pid");
  return !("processID" in client) || rows[0].pid !== client.processID;
}
