import type pg from "pg";
import type { WrittenScopes } from "../database.ts";
import type { Sql } from "../sql/engine.ts";
import { postgresDialect } from "./dialect.ts";
import { PostgresKeywords } from "./keywords.ts";
import { lockNumber, ScopeBusy } from "./locks.ts";
import { decodeJson, numberParameters } from "./parameters.ts";
import { TRANSACTION_SETTINGS } from "./settings.ts";

/** One connection of the pool, for the length of one job. Its statements are pipelined, and run in order. */
export class PostgresConnection implements Sql {
  readonly dialect = postgresDialect;
  readonly keywords: PostgresKeywords = new PostgresKeywords(this);
  readonly #client: pg.ClientBase;
  /**
   * Whether a pooler may hand the session to another client after each transaction. If so, settings last for one
   * transaction, and no statement is prepared under a name.
   */
  readonly isPooled: boolean;
  /** The scopes whose locks this job holds. A read holds none, and takes none. */
  locked: WrittenScopes | undefined;
  #failure: unknown;

  constructor(client: pg.ClientBase, isPooled: boolean) {
    this.#client = client;
    this.isPooled = isPooled;
  }

  /** Runs a script that has no parameters. */
  async exec(script: string): Promise<void> {
    await this.#query({ text: script });
  }

  async transact<T>(mode: string, work: () => T | Promise<T>): Promise<T> {
    try {
      void Promise.allSettled([this.exec(`BEGIN ${mode}; ${this.isPooled ? TRANSACTION_SETTINGS : ""}`)]);
      const result = await work();
      if (this.#failure) throw this.#failure;
      await this.exec("COMMIT");
      // Postgres answers COMMIT without an error even when a failed statement has doomed the transaction.
      if (this.#failure) throw this.#failure;
      return result;
    } catch (error) {
      await Promise.allSettled([this.exec("ROLLBACK")]);
      throw error;
    }
  }

  /** Never waits, because waiting for a lock out of order could deadlock. */
  async lock(scope: string): Promise<boolean> {
    const { locked } = this;
    if (locked === undefined || locked === "all" || locked.includes(scope)) return false;
    if (!(await this.value<boolean>("SELECT pg_try_advisory_xact_lock(?)", lockNumber(scope)))) {
      this.#failure ??= new ScopeBusy(scope);
      throw this.#failure;
    }
    this.locked = [...locked, scope];
    return true;
  }

  /**
   * Sends a statement without waiting, to save a round trip. The next awaited statement throws any failure.
   */
  run(sql: string, ...parameters: unknown[]): void {
    void Promise.allSettled([this.#query(this.#statement(sql, parameters))]);
  }

  insert(sql: string, ...parameters: unknown[]): Promise<number> {
    return this.value(`${sql} RETURNING id`, ...parameters);
  }

  async row<T>(sql: string, ...parameters: unknown[]): Promise<T | undefined> {
    return (await this.rows<T>(sql, ...parameters))[0];
  }

  async rows<T>(sql: string, ...parameters: unknown[]): Promise<T[]> {
    return (await this.#query(this.#statement(sql, parameters))).rows;
  }

  async value<T>(sql: string, ...parameters: unknown[]): Promise<T> {
    return (await this.values<T>(sql, ...parameters))[0];
  }

  async values<T>(sql: string, ...parameters: unknown[]): Promise<T[]> {
    return (await this.rows<Record<string, T>>(sql, ...parameters)).map((row) => Object.values(row)[0]);
  }

  async json<T extends unknown[]>(sql: string, ...parameters: unknown[]): Promise<T> {
    return decodeJson((await this.value<string | null>(sql, ...parameters)) ?? "[]");
  }

  addBody(details: { speaker?: string | null; kind?: string }, text: string): Promise<number> {
    return this.insert(
      "INSERT INTO bodies (details, text, speaker, kind) VALUES (?, ?, ?, ?)",
      [JSON.stringify(details), text],
      [details.speaker, details.kind],
    );
  }

  dropBody(id: number): void {
    this.run("DELETE FROM bodies WHERE id = ?", id);
  }

  addVectors(vectors: { passage: number; code: Int8Array }[]): void {
    this.run(
      `WITH added AS (
         INSERT INTO vectors (scope, passage, code)
         SELECT p.scope, p.id, code FROM unnest(CAST(:passages AS bigint[]), CAST(:codes AS bytea[])) AS given (id, code)
         ${this.dialect.join("passages", "p", "p.id = given.id")} WHERE p.vector IS NULL
         RETURNING id, passage)
       UPDATE passages SET vector = (SELECT id FROM added WHERE passage = passages.id)
       WHERE id = ANY(ARRAY(SELECT passage FROM added))`,
      {
        passages: vectors.map(({ passage }) => passage),
        codes: vectors.map(({ code }) => Buffer.from(code.buffer, code.byteOffset, code.length)),
      },
    );
  }

  dropVector(id: number): void {
    this.run("DELETE FROM vectors WHERE id = ?", id);
  }

  /** Drops the vector indexes too, because each is built for a fixed number of dimensions. */
  async dropAllVectors(): Promise<void> {
    const indexes = await this.values<string>(
      "SELECT quote_ident(indexname) FROM pg_indexes WHERE schemaname = 'bethink' AND indexname LIKE 'vectors_of_%'",
    );
    if (indexes.length > 0) await this.exec(`DROP INDEX ${indexes}`);
    await this.exec("DELETE FROM vectors");
  }

  /** Checks only the keyword index. Postgres checks its own pages, with checksums and `pg_amcheck`. */
  async damage(): Promise<{ record: string[]; indexes: string[] }> {
    const expected = "(SELECT coalesce(sum(cardinality(string_to_array(terms, ' '))), 0) FROM keywords)";
    const whole = await this.value<boolean>(`SELECT count(*) = ${expected} FROM postings`);
    return { record: [], indexes: whole ? [] : ["the keyword index disagrees with its postings"] };
  }

  #statement(sql: string, parameters: unknown[]): pg.QueryConfig {
    const { name, text, bind } = numberParameters(sql);
    return { name: this.isPooled ? undefined : name, text, values: bind(parameters) };
  }

  async #query(query: pg.QueryConfig): Promise<pg.QueryResult> {
    try {
      return await this.#client.query(query);
    } catch (error) {
      this.#failure ??= error;
      throw this.#failure;
    }
  }
}
