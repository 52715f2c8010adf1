import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type BetterSqlite from "better-sqlite3";
import { uptimeMs } from "../../core/deadline.ts";
import { BethinkError } from "../../core/errors.ts";
import { codeOf, explain } from "./errors.ts";

export const IN_MEMORY = ":memory:";
const LOCK_PATIENCE_MS = 30_000;

/**
 * One SQLite connection that takes one job at a time. SQLite's own wait for a lock would block the event
 * loop, so a job that finds the file locked steps aside and tries again.
 */
export class Connection {
  readonly path: string;
  #database: BetterSqlite.Database;
  readonly #statements = new Map<string, BetterSqlite.Statement>();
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
        if (!this.#database.open) throw new BethinkError("storage", `The store ${this.path} is closed.`);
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
      this.run("COMMIT");
      return result;
    } finally {
      if (this.#database.inTransaction) this.run("ROLLBACK");
    }
  }

  /** Replaces another file's pages with this one's, in one transaction. `whenLocked` runs as that begins. */
  async copyOver(path: string, whenLocked: () => void): Promise<void> {
    const { totalPages } = await this.#database.backup(path, {
      progress() {
        whenLocked();
        return Number.POSITIVE_INFINITY;
      },
    });
    // This is all that better-sqlite3 says of a file that it found locked.
    if (totalPages === 0) throw Object.assign(new Error("database is locked"), { code: "SQLITE_BUSY" });
  }

  /** From now on, works on a copy in memory, and leaves the file alone. */
  detach(): void {
    const pages = this.#database.serialize();
    // These two bytes of the header ask for a write-ahead log, which a database in memory cannot have.
    pages.fill(1, 18, 20);
    this.#database.close();
    this.#statements.clear();
    this.#database = connect(pages);
  }

  exec(script: string): void {
    this.#database.exec(script);
  }

  run(sql: string, ...parameters: unknown[]): BetterSqlite.RunResult {
    return this.#statement(sql).run(...parameters);
  }

  insert(sql: string, ...parameters: unknown[]): number {
    return Number(this.run(sql, ...parameters).lastInsertRowid);
  }

  row<T>(sql: string, ...parameters: unknown[]): T | undefined {
    return this.#statement(sql)
      .pluck(false)
      .get(...parameters) as T | undefined;
  }

  rows<T>(sql: string, ...parameters: unknown[]): T[] {
    return this.#statement(sql)
      .pluck(false)
      .all(...parameters) as T[];
  }

  value<T>(sql: string, ...parameters: unknown[]): T {
    return this.#statement(sql)
      .pluck()
      .get(...parameters) as T;
  }

  values<T>(sql: string, ...parameters: unknown[]): T[] {
    return this.#statement(sql)
      .pluck()
      .all(...parameters) as T[];
  }

  json<T>(sql: string, ...parameters: unknown[]): T {
    return JSON.parse(this.value<string>(sql, ...parameters));
  }

  #statement(sql: string): BetterSqlite.Statement {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  async close(): Promise<void> {
    if (this.#database.open) await this.exclusive(() => this.#database.close());
  }
}

function connect(source: string | Buffer): BetterSqlite.Database {
  // `import` would first scan this CommonJS package for its exports, which a cold start can do without.
  const Sqlite: typeof BetterSqlite = createRequire(import.meta.url)("better-sqlite3");
  return new Sqlite(source, { timeout: 0 });
}

/** SQLite gives the write-ahead log the permissions of the file, so both are the owner's alone. */
export function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // Never open an existing file here: closing it would drop the locks of this process's other connections.
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}
