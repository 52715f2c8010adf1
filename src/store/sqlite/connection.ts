import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type * as Driver from "@photostructure/sqlite";
import { uptimeMs } from "../../core/deadline.ts";
import { BethinkError } from "../../core/errors.ts";
import { codeOf, explain } from "./errors.ts";
import { Statement } from "./statement.ts";

export const IN_MEMORY = ":memory:";
const LOCK_PATIENCE_MS = 30_000;

/** The settings that every connection that writes to a store applies first. */
export const SETTINGS = `
  PRAGMA synchronous = FULL;
  PRAGMA secure_delete = ON;
  PRAGMA temp_store = MEMORY;
  PRAGMA cache_size = -65536;
  PRAGMA journal_size_limit = 67108864;
`;

/**
 * One SQLite connection that runs one job at a time. SQLite's own wait for a lock would block the event loop,
 * so a job that finds the file locked sleeps and tries again.
 */
export class Connection {
  readonly path: string;
  #database: Driver.DatabaseSyncInstance;
  readonly #statements = new Map<string, Statement>();
  readonly #patienceMs: number;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(path: string, patienceMs = LOCK_PATIENCE_MS) {
    this.#patienceMs = patienceMs;
    this.path = path;
    try {
      if (path !== IN_MEMORY) createPrivately(path);
      this.#database = connect(path);
    } catch (error) {
      throw explain(error, path);
    }
  }

  /** Runs `work` when no other job is running, and from the start again if it meets a lock. */
  async exclusive<T>(work: () => T | Promise<T>): Promise<T> {
    const deadline = uptimeMs() + this.#patienceMs;
    for (let attempt = 0; ; attempt++) {
      const turn = this.#queue.then(() => {
        if (!this.#database.isOpen) throw new BethinkError("storage", `The store ${this.path} is closed.`);
        return work();
      });
      this.#queue = Promise.allSettled([turn]);
      try {
        return await turn;
      } catch (error) {
        const locked = /^SQLITE_(BUSY|PROTOCOL)/.test(codeOf(error));
        if (!locked || uptimeMs() > deadline) throw explain(error, this.path);
      }
      await sleep(1 + Math.random() * Math.min(attempt, 10));
    }
  }

  read<T>(work: () => T | Promise<T>): Promise<T> {
    return this.exclusive(() => this.#transact("BEGIN", work));
  }

  write<T>(work: () => T | Promise<T>): Promise<T> {
    return this.exclusive(() => this.#transact("BEGIN IMMEDIATE", work));
  }

  /** A write that does not wait for the disk: a power cut may undo it, but cannot corrupt the file. */
  writeLazily<T>(work: () => T | Promise<T>): Promise<T> {
    return this.exclusive(async () => {
      this.exec("PRAGMA synchronous = NORMAL");
      try {
        return await this.#transact("BEGIN IMMEDIATE", work);
      } finally {
        this.exec("PRAGMA synchronous = FULL");
      }
    });
  }

  async #transact<T>(begin: string, work: () => T | Promise<T>): Promise<T> {
    this.run(begin);
    try {
      const result = await work();
      // A read is rolled back, because SQLite refuses to commit a transaction in which it has met damage.
      if (begin !== "BEGIN") this.run("COMMIT");
      return result;
    } finally {
      if (this.#database.isTransaction) this.run("ROLLBACK");
    }
  }

  /** Lets `work` write to the schema, and to the tables in which FTS5 keeps its index. SQLite otherwise refuses. */
  withoutGuards(work: () => void): void {
    this.#database.enableDefensive(false);
    try {
      work();
    } finally {
      this.#database.enableDefensive(true);
    }
  }

  /** From now on, works on a copy in memory, and leaves the file alone. */
  detach(): void {
    const pages = this.#database.serialize();
    // These two bytes of the header ask for a write-ahead log, which a database in memory cannot have.
    pages.fill(1, 18, 20);
    this.#database.close();
    this.#statements.clear();
    this.#database = connect(IN_MEMORY);
    this.#database.deserialize(pages);
  }

  exec(script: string): void {
    this.#database.exec(script);
  }

  run(sql: string, ...parameters: unknown[]): void {
    // The driver's own `run` throws, after doing its work, whenever FTS5 has left a last row id above 2^53.
    this.#statement(sql).first(parameters);
  }

  insert(sql: string, ...parameters: unknown[]): number {
    return this.#statement(sql).insert(parameters);
  }

  row<T>(sql: string, ...parameters: unknown[]): T | undefined {
    const statement = this.#statement(sql);
    const row = statement.first(parameters);
    return row && (statement.toObject(row) as T);
  }

  rows<T>(sql: string, ...parameters: unknown[]): T[] {
    const statement = this.#statement(sql);
    return statement.all(parameters).map((row) => statement.toObject(row) as T);
  }

  value<T>(sql: string, ...parameters: unknown[]): T {
    return this.#statement(sql).first(parameters)?.[0] as T;
  }

  values<T>(sql: string, ...parameters: unknown[]): T[] {
    return this.#statement(sql)
      .all(parameters)
      .map((row) => row[0] as T);
  }

  json<T>(sql: string, ...parameters: unknown[]): T {
    return JSON.parse(this.value<string>(sql, ...parameters));
  }

  #statement(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? new Statement(this.#database, sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  async close(): Promise<void> {
    if (this.#database.isOpen) await this.exclusive(() => this.#database.close());
  }
}

function connect(path: string): Driver.DatabaseSyncInstance {
  // The addon is loaded on first use, as a store on Postgres or on a server does not need it.
  const { DatabaseSync }: typeof Driver = createRequire(import.meta.url)("@photostructure/sqlite");
  return new DatabaseSync(path, {
    timeout: 0,
    defensive: true,
    returnArrays: true,
    allowUnknownNamedParameters: true,
  });
}

/** Creates the file with access for its owner only. SQLite gives the write-ahead log the same permissions. */
export function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // Never open an existing file here: closing it would drop the locks of this process's other connections.
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}
