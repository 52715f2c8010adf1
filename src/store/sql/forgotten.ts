import type { Period } from "../../core/memory.ts";
import type { Forgotten, Place } from "../forgotten.ts";
import type { Sql } from "./engine.ts";

const ALWAYS: Period = { since: Number.MIN_SAFE_INTEGER, until: Number.MAX_SAFE_INTEGER };

export class SqlForgotten implements Forgotten {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  async has(name: number, { since, until }: Period = ALWAYS): Promise<boolean> {
    const first = "SELECT 1 FROM forgotten WHERE place = ? AND time >= ? AND time < ? LIMIT 1";
    return Boolean(await this.#sql.value(first, name, since, until));
  }

  async times(name: number): Promise<number[]> {
    return this.#sql.values("SELECT time FROM forgotten WHERE place = ? ORDER BY time", name);
  }

  async all(): Promise<Place[]> {
    return this.#sql.rows("SELECT place AS name, time FROM forgotten");
  }

  async add(places: Place[]): Promise<number[]> {
    const insert = "INSERT INTO forgotten VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING place";
    const added = await Promise.all(
      places.map(({ name, time }) => this.#sql.values<number>(insert, name, time)),
    );
    return added.flat();
  }

  async remove(name: number): Promise<void> {
    await this.#sql.run("DELETE FROM forgotten WHERE place = ?", name);
  }
}
