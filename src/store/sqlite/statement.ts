import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";

/** A string literal or a comment, which is left alone, or else a `?` or `:named` placeholder. */
const PLACEHOLDER = /'[^']*'|--.*|(\?|:\w+)/g;

/** A prepared statement. Its parameters are values, arrays of values, or one object of named values. */
export class Statement {
  /** The driver closes a database that is garbage-collected, even while its statements are in use. */
  readonly #database: DatabaseSyncInstance;
  readonly #sql: string;
  readonly #prepared: StatementSyncInstance;
  #columns: string[] | undefined;

  constructor(database: DatabaseSyncInstance, sql: string) {
    this.#database = database;
    this.#sql = sql;
    this.#prepared = database.prepare(sql);
  }

  /** Runs an INSERT, and returns the new row's id. */
  insert(parameters: unknown[]): number {
    return this.#execute<{ lastInsertRowid: number }>("run", parameters).lastInsertRowid;
  }

  first(parameters: unknown[]): unknown[] | undefined {
    return this.#execute("get", parameters);
  }

  all(parameters: unknown[]): unknown[][] {
    return this.#execute("all", parameters);
  }

  /** Names a row's values. The driver's own objects have no prototype, and are slower to make and to read. */
  toObject(row: unknown[]): Record<string, unknown> {
    this.#columns ??= this.#prepared.columns().map(({ name }) => name);
    const object: Record<string, unknown> = {};
    for (let index = 0; index < row.length; index++) object[this.#columns[index]] = row[index];
    return object;
  }

  #execute<Result>(method: "run" | "get" | "all", parameters: unknown[]): Result {
    const values = parameters.flat();
    const named = isNamed(values[0]) ? values[0] : undefined;
    if (!(named ? Object.values(named) : values).some(holdsNul)) return this.#prepared[method](...values);

    // The driver cuts a bound string at its first NUL, so such a string is bound as bytes and cast back to text.
    const bound: unknown[] = [];
    const sql = this.#sql.replace(PLACEHOLDER, (match, placeholder?: string) => {
      if (!placeholder) return match;
      const value = named ? named[placeholder.slice(1)] : values[bound.length];
      bound.push(holdsNul(value) ? Buffer.from(value) : value);
      return holdsNul(value) ? "CAST(? AS TEXT)" : "?";
    });
    return this.#database.prepare(sql)[method](...bound);
  }
}

function isNamed(parameter: unknown): parameter is Record<string, unknown> {
  return typeof parameter === "object" && parameter !== null && !ArrayBuffer.isView(parameter);
}

function holdsNul(value: unknown): value is string {
  return typeof value === "string" && value.includes("\0");
}
