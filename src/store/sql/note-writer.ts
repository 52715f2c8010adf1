import { topicNumber } from "../facets.ts";
import type { NewNote, NoteLink, NoteScores, NoteWriter } from "../notes.ts";
import { quantise } from "../quantise.ts";
import { enqueue } from "./backlog.ts";
import type { Sql } from "./engine.ts";

/** What a note's body holds besides its vector. Topics reveal content, so they must be erasable like text. */
export type NoteDetails = Omit<NoteScores, "start" | "end">;

export class SqlNoteWriter implements NoteWriter {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  async replace(memory: number, notes: NewNote[]): Promise<void> {
    const sql = this.#sql;
    await dropNotes(sql, memory, "superseded");
    for (const { start, end, priority, vector, ...details } of notes) {
      const code = vector ? Buffer.from(quantise(vector).buffer).toString("hex") : "";
      const id = await sql.addBody(details satisfies NoteDetails, code);
      await sql.run(
        `INSERT INTO notes SELECT CAST(:id AS BIGINT), scope, key, CAST(:start AS INTEGER), CAST(:end AS INTEGER),
           CAST(:priority AS DOUBLE PRECISION), CAST(:topic AS BIGINT) FROM memories WHERE key = :memory`,
        { id, memory, start, end, priority, topic: topicNumber(Object.keys(details.topics)[0] ?? "") },
      );
    }
  }

  async link(memory: number, links: NoteLink[]): Promise<void> {
    const notes = "SELECT id FROM notes WHERE memory = ?";
    await this.#sql.run(`DELETE FROM links WHERE newer ${this.#sql.dialect.inQuery(notes)}`, memory);
    for (const link of links) {
      await this.#sql.run(
        `INSERT INTO links SELECT a.id, b.id, CAST(:probability AS DOUBLE PRECISION)
         FROM notes AS a, notes AS b WHERE a.id = :older AND b.id = :newer ON CONFLICT DO NOTHING`,
        link,
      );
    }
  }
}

export async function dropNotes(sql: Sql, memory: number, why: "erased" | "superseded"): Promise<void> {
  const { dialect } = sql;
  for (const id of await sql.values<number>("SELECT id FROM notes WHERE memory = ?", memory)) {
    const newer = await sql.rows<{ scope: number; memory: number }>(
      `SELECT n.scope, n.memory FROM links AS l ${dialect.join("notes", "n", "n.id = l.newer")} WHERE l.older = ?`,
      id,
    );
    for (const other of newer) await enqueue(sql, other.scope, "links", other.memory);
    await sql.run("DELETE FROM links WHERE older = :id OR newer = :id", { id });
    await sql.run("DELETE FROM notes WHERE id = ?", id);
    await sql.dropBody(id, why);
  }
}
