import type { Sql } from "../sql/engine.ts";
import { KEYWORD_ROW, type KeywordEntry, type Keywords, keywordRow } from "../sql/keywords.ts";

/** The keyword index. A trigger on `keywords` keeps `postings` in step with it. */
export class PostgresKeywords implements Keywords {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  add(passage: KeywordEntry, tokens: string): unknown {
    return this.#sql.run("INSERT INTO keywords (rowid, terms) VALUES (?, ?)", keywordRow(passage), tokens);
  }

  remove(passage: KeywordEntry): unknown {
    return this.#sql.run("DELETE FROM keywords WHERE rowid = ?", keywordRow(passage));
  }

  async tokens(passage: KeywordEntry): Promise<string | undefined> {
    return this.#sql.value("SELECT terms FROM keywords WHERE rowid = ?", keywordRow(passage));
  }

  async occurrences(tokens: string[]): Promise<number[][]> {
    const lists = await this.#sql.values<string>(
      `SELECT array_to_json(ARRAY(SELECT doc FROM postings WHERE term = token ORDER BY doc))
       FROM unnest(CAST(:tokens AS text[])) WITH ORDINALITY AS asked (token, place) ORDER BY place`,
      { tokens },
    );
    return lists.map((list) => JSON.parse(list));
  }

  async rebuild(): Promise<void> {
    const sql = this.#sql;
    const stray = `SELECT rowid FROM keywords EXCEPT SELECT ${KEYWORD_ROW} FROM passages`;
    await sql.run("DELETE FROM postings");
    await sql.run(`DELETE FROM keywords WHERE rowid ${sql.dialect.inQuery(stray)}`);
    await sql.run("INSERT INTO postings SELECT string_to_table(terms, ' '), rowid FROM keywords");
  }
}
