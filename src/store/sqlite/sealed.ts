/**
 * Erasing without rewriting the file.
 *
 * `secure_delete` zeroes a deleted row, but not the copies that SQLite leaves in the unused parts of pages
 * when it moves rows about. Only VACUUM clears those, and it stalls every writer for as long as it takes.
 * SQLite moves no row of a table that is only appended to, and overwrites a row in place when its size
 * stays the same. So `bodies`, `vectors` and `term_lists` are never deleted from or resized: a row is
 * blanked with as many zeros as it had bytes, and its only copy is gone.
 */

import { messageOf } from "../../core/errors.ts";
import type { Sql } from "../sql/engine.ts";
import { Connection } from "./connection.ts";
import { sqliteDialect } from "./dialect.ts";
import { codeOf } from "./errors.ts";
import { SqliteKeywords } from "./keywords.ts";
import { increase } from "./state.ts";

export class SealedConnection extends Connection implements Sql {
  readonly dialect = sqliteDialect;
  readonly keywords = new SqliteKeywords(this);

  /** A writer has the whole file locked already. */
  lock(): boolean {
    return false;
  }

  addBody(details: object, text: string): number {
    return this.insert("INSERT INTO bodies (details, text) VALUES (?, ?)", JSON.stringify(details), text);
  }

  dropBody(id: number, why: "erased" | "superseded"): void {
    this.run(
      `UPDATE bodies SET details = zeroblob(octet_length(details)), text = zeroblob(octet_length(text))
       WHERE id = ?`,
      id,
    );
    increase(this, "blanks");
    if (why === "erased") increase(this, "erasures");
  }

  addVectors(vectors: { passage: number; code: Int8Array }[]): void {
    for (const { passage, code } of vectors) {
      if (!this.value("SELECT 1 FROM passages WHERE id = ? AND vector IS NULL", passage)) continue;
      const id = this.insert("INSERT INTO vectors (code) VALUES (?)", code);
      this.run("UPDATE passages SET vector = ? WHERE id = ?", id, passage);
    }
  }

  dropVector(id: number): void {
    this.run("UPDATE vectors SET code = zeroblob(length(code)) WHERE id = ?", id);
  }

  dropAllVectors(): void {
    this.run("DELETE FROM vectors");
  }

  damage(): { record: string[]; indexes: string[] } {
    const lines = [...new Set([...this.#check("PRAGMA integrity_check"), ...this.checkFreePages()])];
    const indexes = lines.filter((line) => /fts5/i.test(line));
    return { record: lines.length > indexes.length ? lines : [], indexes };
  }

  /** The whole check can pass over the list of free pages, but a check of the schema's table never does. */
  checkFreePages(): string[] {
    return this.#check("PRAGMA main.integrity_check(sqlite_schema)");
  }

  #check(pragma: string): string[] {
    try {
      return this.values<string>(pragma).filter((line) => line !== "ok");
    } catch (error) {
      if (/^SQLITE_CORRUPT/.test(codeOf(error))) return [messageOf(error)];
      throw error;
    }
  }
}
