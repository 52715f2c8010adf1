import { type RecordCollection, type Records, type StoredRecord, TRANSIENT } from "../records.ts";
import { derive, digestOf, discard } from "./bodies.ts";
import type { Dialect } from "./dialect.ts";
import type { Sql } from "./engine.ts";

const atKey = (dialect: Dialect): string =>
  `FROM records AS r ${dialect.join("bodies", "b", "b.id = r.body")} WHERE scope = ? AND collection = ? AND key = ?`;

export class SqlRecords implements Records {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  async get<Value>({ scope, collection }: RecordCollection, key: string): Promise<Value | undefined> {
    const text = await this.#sql.value<string | undefined>(
      `SELECT b.text ${atKey(this.#sql.dialect)}`,
      scope,
      collection,
      digestOf(key),
    );
    return text && JSON.parse(text);
  }

  async list<Value>(
    { scope, collection }: RecordCollection,
    keys?: string[],
  ): Promise<StoredRecord<Value>[]> {
    const { dialect } = this.#sql;
    const among = keys ? `AND r.key ${dialect.inList("?")}` : "";
    const bodies = await this.#sql.rows<{ details: string; text: string }>(
      `SELECT b.details, b.text FROM records AS r ${dialect.join("bodies", "b", "b.id = r.body")}
         WHERE r.scope = ? AND r.collection = ? ${among} ORDER BY r.number`,
      [scope, collection, ...(keys ? [dialect.list(keys.map(digestOf))] : [])],
    );
    return bodies.map(({ details, text }) => ({ ...JSON.parse(details), value: JSON.parse(text) }));
  }

  async isEmpty({ scope, collection }: RecordCollection): Promise<boolean> {
    const first = "SELECT 1 FROM records WHERE scope = ? AND collection = ? LIMIT 1";
    return !(await this.#sql.value(first, scope, collection));
  }

  async collections({ scope, collection }: Partial<RecordCollection> = {}): Promise<RecordCollection[]> {
    return this.#sql.rows(
      `SELECT DISTINCT scope, collection FROM records
       WHERE ${scope === undefined ? "true" : "scope = :scope"} AND collection = coalesce(:collection, collection)
       ORDER BY scope, collection`,
      { scope, collection: collection ?? null },
    );
  }

  async put(target: RecordCollection, key: string, value: unknown, restsOn: string[] = []): Promise<void> {
    const sql = this.#sql;
    await sql.lock(target.scope);
    const earlier = await this.#findBody(target, key);
    if (earlier !== undefined) await discard(sql, earlier, "superseded");
    const body = await sql.addBody({ key, restsOn }, JSON.stringify(value));
    await sql.run(
      `INSERT INTO records (scope, collection, key, body) VALUES (?, ?, ?, ?)
       ON CONFLICT (scope, collection, key) DO UPDATE SET body = excluded.body`,
      [target.scope, target.collection, digestOf(key), body],
    );
    for (const id of restsOn) await derive(sql, body, target.scope, id);
  }

  async delete(target: RecordCollection, key: string): Promise<boolean> {
    await this.#sql.lock(target.scope);
    const body = await this.#findBody(target, key);
    if (body !== undefined)
      await this.#erase(body, target.collection.startsWith(TRANSIENT) ? "superseded" : "erased");
    return body !== undefined;
  }

  /** Erases every record that depends on a memory, and returns the number erased. */
  async eraseThoseOn(memory: number): Promise<number> {
    const { dialect } = this.#sql;
    const bodies = await this.#sql.values<number>(
      `SELECT r.body FROM derivations AS d ${dialect.join("records", "r", "r.body = d.derived")} WHERE d.source = ?`,
      memory,
    );
    for (const body of bodies) await this.#erase(body, "erased");
    return bodies.length;
  }

  async #erase(body: number, why: "erased" | "superseded"): Promise<void> {
    await this.#sql.run("DELETE FROM records WHERE body = ?", body);
    await discard(this.#sql, body, why);
  }

  async #findBody({ scope, collection }: RecordCollection, key: string): Promise<number | undefined> {
    return this.#sql.value(`SELECT r.body ${atKey(this.#sql.dialect)}`, scope, collection, digestOf(key));
  }
}
