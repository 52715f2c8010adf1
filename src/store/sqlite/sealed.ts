/**
 * Erasing without rewriting the file.
 *
 * `secure_delete` zeroes a deleted row, but not the copies that SQLite leaves in the unused parts of pages
 * when it moves rows about. Only VACUUM clears those, and it stalls every writer for as long as it takes.
 * SQLite moves no row of a table that is only appended to, and overwrites a row in place when its size
 * stays the same. So `bodies` and `vectors` are never deleted from or resized: a row is blanked with as
 * many zeros as it had bytes, and its only copy is gone.
 */
import type { Sql } from "../sql/engine.ts";
import { Connection } from "./connection.ts";
import { sqliteDialect } from "./dialect.ts";
import { increase } from "./state.ts";

export class SealedConnection extends Connection implements Sql {
  readonly dialect = sqliteDialect;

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

  occurrences(tokens: string[]): number[][] {
    return tokens.map((token) =>
      this.json("SELECT json_group_array(doc) FROM postings WHERE term = ?", token),
    );
  }

  damage(): { record: string[]; indexes: string[] } {
    const lines = this.values<string>("PRAGMA integrity_check").filter((line) => line !== "ok");
    const indexes = lines.filter((line) => /fts5/i.test(line));
    return { record: lines.length > indexes.length ? lines : [], indexes };
  }

  clearDamagedKeywords(): void {
    if (this.value("PRAGMA integrity_check(keywords)") !== "ok") {
      this.run("INSERT INTO keywords (keywords) VALUES ('delete-all')");
    }
  }
}
