import type pg from "pg";
import type { Sql } from "../sql/engine.ts";
import { postgresDialect } from "./dialect.ts";
import { decodeJson, numberParameters } from "./parameters.ts";

/** One connection of the pool, for the length of one job. Its statements are pipelined, and run in order. */
export class PostgresConnection implements Sql {
  readonly dialect = postgresDialect;
  readonly #client: pg.ClientBase;
  #failure: unknown;

  constructor(client: pg.ClientBase) {
    this.#client = client;
  }

  /** Runs a script that has no parameters. */
  async exec(script: string): Promise<void> {
    await this.#query({ text: script });
  }

  /** Postgres answers COMMIT without an error even when a failed statement has doomed the transaction. */
  async commit(): Promise<void> {
    await this.exec("COMMIT");
    if (this.#failure) throw this.#failure;
  }

  /**
   * Sends a statement without waiting, to save a round trip. The next awaited statement throws any failure.
   */
  run(sql: string, ...parameters: unknown[]): void {
    const { name, text, bind } = numberParameters(sql);
    void Promise.allSettled([this.#query({ name, text, values: bind(parameters) })]);
  }

  insert(sql: string, ...parameters: unknown[]): Promise<number> {
    return this.value(`${sql} RETURNING id`, ...parameters);
  }

  async row<T>(sql: string, ...parameters: unknown[]): Promise<T | undefined> {
    return (await this.rows<T>(sql, ...parameters))[0];
  }

  async rows<T>(sql: string, ...parameters: unknown[]): Promise<T[]> {
    const { name, text, bind } = numberParameters(sql);
    return (await this.#query({ name, text, values: bind(parameters) })).rows;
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

  async occurrences(tokens: string[]): Promise<number[][]> {
    const lists = await this.values<string>(
      `SELECT array_to_json(ARRAY(SELECT doc FROM postings WHERE term = token ORDER BY doc))
       FROM unnest(CAST(:tokens AS text[])) WITH ORDINALITY AS asked (token, place) ORDER BY place`,
      { tokens },
    );
    return lists.map((list) => JSON.parse(list));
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

  async clearDamagedKeywords(): Promise<void> {
    if ((await this.damage()).indexes.length > 0)
      await this.exec("DELETE FROM postings; DELETE FROM keywords");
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
