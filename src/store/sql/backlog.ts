import type { Backlog, BacklogEntry, Task } from "../backlog.ts";
import type { Sql } from "./engine.ts";
import { type MemoryRow, readRow, selectMemories } from "./rows.ts";

const TASKS: Task[] = ["index", "notes", "notes-by-meaning", "links"];
const SCOPE_NAMED = "(SELECT id FROM scopes WHERE name = :scope)";

export class SqlBacklog implements Backlog {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  async waiting(scopes?: string[]): Promise<{ scope: string; task: Task }[]> {
    const { dialect } = this.#sql;
    return this.#sql.rows(
      `SELECT s.name AS scope, value AS task FROM scopes AS s, ${dialect.listTable(":tasks")}
       WHERE ${scopes ? `s.name ${dialect.inList(":scopes")} AND` : ""}
         EXISTS (SELECT 1 FROM backlog WHERE scope = s.id AND task = value)`,
      { tasks: dialect.list(TASKS), scopes: dialect.list(scopes ?? []) },
    );
  }

  async next(scope: string, task: Task, limit: number): Promise<BacklogEntry[]> {
    const { dialect } = this.#sql;
    const entries = await this.#sql.rows<{ id: number; memory: number }>(
      `SELECT id, memory FROM backlog WHERE scope = ${SCOPE_NAMED} AND task = :task ORDER BY memory DESC LIMIT :limit`,
      { scope, task, limit },
    );
    const entryByMemory = new Map(entries.map(({ id, memory }) => [memory, id]));
    const rows = await this.#sql.rows<MemoryRow>(
      `${selectMemories(dialect)} WHERE m.key ${dialect.inList("?")} ORDER BY m.key DESC`,
      dialect.list([...entryByMemory.keys()]),
    );
    const found: BacklogEntry[] = [];
    for (const row of rows) {
      found.push({
        ...(await readRow(this.#sql, row)),
        key: row.key,
        entry: entryByMemory.get(row.key) as number,
      });
    }
    return found;
  }

  async add(scope: string, task: Task, memories: string[] | number[]): Promise<void> {
    if (memories.length === 0) return;
    await this.#sql.lock(scope);
    const { dialect } = this.#sql;
    const column = typeof memories[0] === "string" ? "scope = s.id AND id" : "+scope = s.id AND key";
    const rows = await this.#sql.rows<{ scope: number; keys: string | null }>(
      `SELECT s.id AS scope,
         (SELECT ${dialect.jsonAggregate}(key) FROM memories WHERE ${column} ${dialect.inList(":memories")}) AS keys
       FROM scopes AS s WHERE s.name = :scope`,
      { scope, memories: dialect.list(memories) },
    );
    for (const row of rows) {
      for (const key of JSON.parse(row.keys ?? "[]")) await enqueue(this.#sql, row.scope, task, key);
    }
  }

  async finish(entry: number): Promise<boolean> {
    return (await this.#sql.value("DELETE FROM backlog WHERE id = ? RETURNING id", entry)) !== undefined;
  }
}

/** An entry that is already there is replaced, so that a worker who read it earlier does not finish it. */
export async function enqueue(sql: Sql, scope: number, task: Task, memory: number): Promise<void> {
  await sql.run("DELETE FROM backlog WHERE scope = ? AND task = ? AND memory = ?", scope, task, memory);
  await sql.run("INSERT INTO backlog (scope, task, memory) VALUES (?, ?, ?)", scope, task, memory);
}

/** Queues a task for every memory of one scope, or of all. */
export async function enqueueAll(sql: Sql, task: Task, scope?: number): Promise<void> {
  const among = scope === undefined ? "TRUE" : "scope = :scope";
  await sql.run(`DELETE FROM backlog WHERE ${among} AND task = :task`, { scope, task });
  await sql.run(
    `INSERT INTO backlog (scope, task, memory) SELECT scope, CAST(:task AS TEXT), key FROM memories WHERE ${among}`,
    { scope, task },
  );
}

export async function dequeue(sql: Sql, scope: number, memory: number): Promise<void> {
  const { dialect } = sql;
  await sql.run(
    `DELETE FROM backlog WHERE scope = :scope AND task ${dialect.inList(":tasks")} AND memory = :memory`,
    { scope, memory, tasks: dialect.list(TASKS) },
  );
}
