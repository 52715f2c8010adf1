import { DatabaseSync } from "@photostructure/sqlite";
import pg from "pg";
import { batches } from "../../src/core/batches.ts";
import { openPostgres } from "../../src/store/postgres/index.ts";
import { LENGTHS } from "../../src/store/sql/keywords.ts";

const BATCH = 5000;

/** The rows of each of Postgres's tables, from SQLite's. */
const TABLES: Record<string, string> = {
  state: "SELECT * FROM state",
  scopes: "SELECT * FROM scopes",
  bodies: `SELECT *, details ->> 'speaker' AS speaker, details ->> 'kind' AS kind FROM bodies
    WHERE id IN (SELECT key FROM memories)`,
  memories: "SELECT * FROM memories",
  facets: "SELECT scope, '\\x' || hex(facet) AS facet, memory FROM facets ORDER BY memory",
  passages: "SELECT * FROM passages",
  vectors: `SELECT v.id, p.scope, p.id AS passage, '\\x' || hex(code) AS code
    FROM passages AS p JOIN vectors AS v ON v.id = p.vector`,
  keywords: `SELECT doc AS rowid, group_concat(term, ' ') AS terms FROM postings GROUP BY doc
    UNION ALL SELECT id * ${LENGTHS}, '' FROM passages WHERE length = 0`,
};

/** Copies a store of plain memories row by row, so that both engines hold the same terms and vectors. */
export async function copyToPostgres(file: string, url: string): Promise<void> {
  await (await openPostgres(url)).close();
  const source = new DatabaseSync(file, { readOnly: true });
  const target = new pg.Client(url);
  await target.connect();
  for (const [name, query] of Object.entries(TABLES)) {
    const table = `bethink.${name}`;
    for await (const rows of batches(source.prepare(query).iterate(), BATCH)) {
      await target.query(
        `INSERT INTO ${table} OVERRIDING SYSTEM VALUE SELECT * FROM json_populate_recordset(NULL::${table}, $1)`,
        [JSON.stringify(rows)],
      );
    }
  }
  for (const name of ["scopes", "bodies", "passages", "vectors"]) {
    await target.query(`SELECT setval('bethink.${name}_id_seq', max(id)) FROM bethink.${name}`);
  }
  await target.query("VACUUM ANALYZE");
  await target.end();
  source.close();
}
