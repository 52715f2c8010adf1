import { enqueueAll } from "./backlog.ts";
import type { Sql } from "./engine.ts";
import { KEYWORD_ROW } from "./keywords.ts";

type Checks = Record<string, string>;

const NO_MEMORY = "NOT EXISTS (SELECT 1 FROM memories WHERE key = memory)";
const KEYWORD_ROWS = `SELECT ${KEYWORD_ROW} FROM passages`;
const LOST_VECTORS = "vector IS NOT NULL AND NOT EXISTS (SELECT 1 FROM vectors AS v WHERE v.id = vector)";
const STATISTICS = "(SELECT count(*), coalesce(sum(length), 0) FROM passages WHERE scope = scopes.id)";

/** Maps the description of each fault to the FROM clause that selects the faulty rows. */
const RECORD_CHECKS: Checks = {
  "memories with no text": `memories
    WHERE NOT EXISTS (SELECT 1 FROM bodies AS b WHERE b.id = key AND substr(details, 1, 1) = '{')`,
  "memories that lack an earlier version": `memories AS m WHERE replaces IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM memories WHERE scope = m.scope AND id = m.replaces AND replaced_by = m.id)`,
  "derived records that outlived a source":
    "derivations WHERE NOT EXISTS (SELECT 1 FROM memories WHERE key = source)",
};

const KEYWORD_CHECKS: Checks = {
  "passages missing from the keyword index": `(${KEYWORD_ROWS} EXCEPT SELECT rowid FROM keywords) AS lost`,
  "keyword entries of no passage": `(SELECT rowid FROM keywords EXCEPT ${KEYWORD_ROWS}) AS stray`,
};

const INDEX_CHECKS: Checks = {
  "memories with no passage": "memories WHERE NOT EXISTS (SELECT 1 FROM passages WHERE memory = key)",
  "memories missing from the filter index":
    "(SELECT key FROM memories EXCEPT SELECT memory FROM facets) AS lost",
  "passages whose vector is lost": `passages WHERE ${LOST_VECTORS}`,
  "passages of no memory": `passages WHERE ${NO_MEMORY}`,
  "filter entries of no memory": `facets WHERE ${NO_MEMORY}`,
  ...KEYWORD_CHECKS,
  "scopes with wrong statistics": `scopes WHERE (passages, terms) != ${STATISTICS}`,
};

export async function verify(sql: Sql): Promise<{ record: string[]; indexes: string[] }> {
  const { record, indexes } = await sql.damage();
  if (record.length > 0) return { record, indexes: [] };
  return {
    record: await findRecordFaults(sql),
    indexes: indexes.length > 0 ? indexes : await findFaults(sql, INDEX_CHECKS),
  };
}

export function findRecordFaults(sql: Sql): Promise<string[]> {
  return findFaults(sql, RECORD_CHECKS);
}

async function findFaults(sql: Sql, checks: Checks): Promise<string[]> {
  const found: string[] = [];
  for (const [fault, rows] of Object.entries(checks)) {
    const count = await sql.value<number>(`SELECT count(*) FROM ${rows}`);
    if (count > 0) found.push(`${fault}: ${count}`);
  }
  return found;
}

export async function repairIndexes(sql: Sql): Promise<void> {
  await sql.run(`DELETE FROM passages WHERE ${NO_MEMORY}`);
  await sql.run(`DELETE FROM facets WHERE ${NO_MEMORY}`);
  if ((await sql.damage()).indexes.length > 0 || (await findFaults(sql, KEYWORD_CHECKS)).length > 0) {
    await sql.keywords.rebuild();
  }
  await sql.run(`UPDATE passages SET vector = NULL WHERE ${LOST_VECTORS}`);
  await sql.run(`UPDATE scopes SET (passages, terms) = ${STATISTICS}, generation = generation + 1`);
  await sql.run("DELETE FROM languages");
  await sql.run(
    `INSERT INTO languages SELECT scope, language, sum(length) FROM passages
     WHERE language IS NOT NULL GROUP BY scope, language`,
  );
  await enqueueAll(sql, "notes");
}
