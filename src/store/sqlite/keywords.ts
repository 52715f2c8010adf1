/**
 * The keyword index, on FTS5. With its `secure-delete` option, FTS5 removes a passage's postings where they
 * lie, so erasing writes only the pages that held them. For that it must be given the passage's tokens again.
 * `term_lists` keeps them, and is sealed as `bodies` is: see sealed.ts.
 */
import { TERM_DIGITS } from "../facets.ts";
import { type KeywordEntry, type Keywords, keywordRow } from "../sql/keywords.ts";
import type { Connection } from "./connection.ts";

const INSERT = "INSERT INTO keywords (rowid, terms) VALUES (?, ?)";
const BLANK = "UPDATE term_lists SET digests = zeroblob(length(digests))";
const DIGEST = new RegExp(`.{${TERM_DIGITS}}`, "g");
const REBUILD_PAGE = 1_000;

interface TermList {
  scope: number;
  digests: string;
}

export class SqliteKeywords implements Keywords {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  add(passage: KeywordEntry, tokens: string): void {
    this.#connection.run(INSERT, BigInt(keywordRow(passage)), tokens);
    // Every token begins with the same scope, which is therefore stored once.
    const prefix = tokens.slice(0, tokens.indexOf("x") + 1);
    this.#connection.run("INSERT INTO term_lists VALUES (?, ?, unhex(replace(?, ?, ''), ' '))", [
      passage.id,
      Number.parseInt(prefix || "0", 10),
      tokens,
      prefix,
    ]);
  }

  remove(passage: KeywordEntry): void {
    const tokens = this.tokens(passage);
    if (tokens === undefined) return;
    this.#connection.run(
      "INSERT INTO keywords (keywords, rowid, terms) VALUES ('delete', ?, ?)",
      BigInt(keywordRow(passage)),
      tokens,
    );
    this.#connection.run(`${BLANK} WHERE passage = ?`, passage.id);
  }

  tokens({ id }: KeywordEntry): string | undefined {
    const list = this.#connection.row<TermList>(
      "SELECT scope, lower(hex(digests)) AS digests FROM term_lists WHERE passage = ?",
      id,
    );
    return list && unpack(list);
  }

  occurrences(tokens: string[]): number[][] {
    return tokens.map((token) =>
      this.#connection.json("SELECT json_group_array(doc) FROM postings WHERE term = ?", token),
    );
  }

  rebuild(): void {
    const connection = this.#connection;
    connection.run("INSERT INTO keywords (keywords) VALUES ('delete-all')");
    connection.run(`${BLANK} WHERE passage NOT IN (SELECT id FROM passages)`);
    for (let after: number | undefined = 0; after !== undefined; ) {
      const lists: (TermList & KeywordEntry)[] = connection.rows(
        `SELECT id, length, t.scope, lower(hex(digests)) AS digests FROM passages JOIN term_lists AS t ON passage = id
         WHERE id > ? ORDER BY id LIMIT ${REBUILD_PAGE}`,
        after,
      );
      for (const list of lists) connection.run(INSERT, BigInt(keywordRow(list)), unpack(list));
      after = lists.at(-1)?.id;
    }
  }
}

function unpack({ scope, digests }: TermList): string {
  return digests.replace(DIGEST, ` ${scope}x$&`).trimStart();
}
