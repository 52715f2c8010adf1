import { type Journal, type RunRecord, type Step, withdrawn } from "../journal.ts";
import { derive, digestOf, discard } from "./bodies.ts";
import type { Dialect } from "./dialect.ts";
import type { Sql } from "./engine.ts";
import { conditionsFor } from "./reach.ts";

/** A placeholder step. The memories that a run depends on are recorded as sources of this step. */
const SOURCES: Step = { key: "sources", value: "null" };
const stepsWithBodies = (dialect: Dialect): string =>
  `steps AS s ${dialect.join("bodies", "b", "b.id = s.body")}`;

export class SqlJournal implements Journal {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  async run(id: string): Promise<RunRecord | undefined> {
    const record = await this.#sql.value<string | undefined>("SELECT record FROM runs WHERE id = ?", id);
    const run: RunRecord | undefined = record && JSON.parse(record);
    return run && (await this.#sql.lock(run.scope)) ? this.run(id) : run;
  }

  async runs(...[of, { limit, after }]: Parameters<Journal["runs"]>): Promise<RunRecord[]> {
    const found = new Map<number, string>();
    for (const { clause, parameters } of conditionsFor(this.#sql.dialect, "scope", of)) {
      // The unary plus keeps the planner from scanning every scope's runs in order.
      const number = clause === "TRUE" ? "number" : "+number";
      const rows = await this.#sql.rows<{ number: number; record: string }>(
        `SELECT number, record FROM runs WHERE ${clause}
           ${after === undefined ? "" : `AND ${number} < (SELECT number FROM runs WHERE id = :after)`}
         ORDER BY ${number} DESC LIMIT :limit`,
        { ...parameters, after, limit },
      );
      for (const row of rows) found.set(row.number, row.record);
    }
    const newestFirst = [...found].sort(([a], [b]) => b - a);
    return newestFirst.slice(0, limit).map(([, record]) => JSON.parse(record));
  }

  async saveRun(run: RunRecord): Promise<void> {
    await this.#sql.lock(run.scope);
    await this.#sql.run(
      "INSERT INTO runs (id, scope, record) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record",
      [run.id, run.scope, JSON.stringify(run)],
    );
  }

  async eraseRun(id: string): Promise<number> {
    if (!(await this.run(id))) return 0;
    await this.#sql.run("DELETE FROM runs WHERE id = ?", id);
    return this.#eraseSteps(id);
  }

  async step(run: string, key: string): Promise<string | undefined> {
    return this.#sql.value(
      `SELECT b.text FROM ${stepsWithBodies(this.#sql.dialect)} WHERE s.run = ? AND s.key = ?`,
      run,
      digestOf(key),
    );
  }

  async steps(run: string): Promise<Step[]> {
    const bodies = await this.#sql.rows<{ details: string; text: string }>(
      `SELECT b.details, b.text FROM ${stepsWithBodies(this.#sql.dialect)} WHERE s.run = ? ORDER BY s.body`,
      run,
    );
    return bodies.map(({ details, text }) => ({ key: JSON.parse(details).key, value: text }));
  }

  async saveStep(run: string, step: Step): Promise<void> {
    const earlier = await this.#findBody(run, step.key);
    if (earlier !== undefined) await discard(this.#sql, earlier, "superseded");
    await this.#addStep(run, step);
  }

  async restOn(run: string, memories: { scope: string; id: string }[]): Promise<void> {
    const derived = (await this.#findBody(run, SOURCES.key)) ?? (await this.#addStep(run, SOURCES));
    for (const { scope, id } of memories) await derive(this.#sql, derived, scope, id);
  }

  /** Erases the steps of every run that depends on a memory, and resolves to the number of steps. */
  async withdrawRunsOn(memory: number): Promise<number> {
    const { dialect } = this.#sql;
    const ids = await this.#sql.values<string>(
      `SELECT s.run FROM derivations AS d ${dialect.join("steps", "s", "s.body = d.derived")} WHERE d.source = ?`,
      memory,
    );
    let erased = 0;
    for (const id of ids) {
      const run = await this.run(id);
      if (run) await this.saveRun(withdrawn(run));
      erased += await this.#eraseSteps(id);
    }
    return erased;
  }

  async #findBody(run: string, key: string): Promise<number | undefined> {
    return this.#sql.value("SELECT body FROM steps WHERE run = ? AND key = ?", run, digestOf(key));
  }

  async #addStep(run: string, { key, value }: Step): Promise<number> {
    const body = await this.#sql.addBody({ key }, value);
    await this.#sql.run(
      "INSERT INTO steps VALUES (?, ?, ?) ON CONFLICT (run, key) DO UPDATE SET body = excluded.body",
      body,
      run,
      digestOf(key),
    );
    return body;
  }

  async #eraseSteps(run: string): Promise<number> {
    const bodies = await this.#sql.values<number>("DELETE FROM steps WHERE run = ? RETURNING body", run);
    for (const body of bodies) await discard(this.#sql, body, "erased");
    return bodies.length;
  }
}
