import type { Passage } from "../../core/memory.ts";
import { paced } from "../../core/pace.ts";
import type { Version } from "../database.ts";
import { facetsOf, termToken, threadNumber } from "../facets.ts";
import type { Sql } from "./engine.ts";

/** The columns of a passage that the analyser fills, in the order of `analysisOf`. */
const ANALYSED = "length, tokens, traits, about_since, about_until, language";

/** A stored version, as its index entries need it. */
export interface Indexed extends Version {
  scope: number;
  key: number;
}

export interface PassageRow {
  id: number;
  thread: number;
  position: number;
  start: number;
  end: number;
  length: number;
  language: string | null;
  vector: number | null;
}

export async function passagesOf(sql: Sql, key: number): Promise<PassageRow[]> {
  return sql.rows("SELECT * FROM passages WHERE memory = ? ORDER BY start", key);
}

/**
 * Indexes a version, and returns its passages' ids. It takes the position of `place` in its thread, or else
 * goes at the end.
 */
export async function addToIndexes(
  sql: Sql,
  version: Indexed,
  passages: (Passage & { vector?: number | null })[],
  place?: PassageRow,
): Promise<number[]> {
  const { scope, key, memory } = version;
  await addFacets(sql, version);
  const thread = memory.thread === null ? -key : threadNumber(scope, memory.thread);
  let position = place?.thread === thread ? place.position : await endOfThread(sql, scope, thread);
  const ids: number[] = [];
  for await (const passage of paced(passages)) {
    const { start, end, vector = null } = passage;
    const id = await sql.insert(
      `INSERT INTO passages (scope, memory, thread, position, start, "end", vector, ${ANALYSED})
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      [scope, key, thread, position++, start, end, vector],
      analysisOf(passage),
    );
    await sql.keywords.add({ id, length: passage.terms.length }, tokensOf(scope, passage));
    await addToStatistics(sql, scope, passage.language, 1, passage.terms.length);
    ids.push(id);
  }
  return ids;
}

/**
 * Reindexes a version in place, so that its passages keep their ids and no process has to reload vectors.
 * Returns false, and does nothing, if the text now splits into different passages or terms.
 */
export async function refreshIndexes(
  sql: Sql,
  version: Indexed,
  old: PassageRow[],
  passages: Passage[],
): Promise<boolean> {
  const hasSameSpan = ({ start, end }: Passage, place: number): boolean =>
    old[place].start === start && old[place].end === end;
  if (old.length !== passages.length || !passages.every(hasSameSpan)) return false;
  const { scope } = version;
  for await (const [place, passage] of paced(passages.entries())) {
    if ((await sql.keywords.tokens(old[place])) !== tokensOf(scope, passage)) return false;
  }
  await addFacets(sql, version);
  for await (const [place, passage] of paced(passages.entries())) {
    const { id, language, length } = old[place];
    await addToStatistics(sql, scope, language, -1, -length);
    await sql.run(
      `UPDATE passages SET (${ANALYSED}) = (?, ?, ?, ?, ?, ?) WHERE id = ?`,
      analysisOf(passage),
      id,
    );
    await addToStatistics(sql, scope, passage.language, 1, passage.terms.length);
  }
  return true;
}

/** Removes a version from the indexes, and drops its vectors except for those in `kept`. */
export async function removeFromIndexes(sql: Sql, version: Indexed, kept: unknown[] = []): Promise<void> {
  const { scope, key } = version;
  for (const facet of facetsOf(version)) {
    await sql.run(
      "DELETE FROM facets WHERE scope = ? AND facet = unhex(?) AND memory = ?",
      scope,
      facet,
      key,
    );
  }
  const keptVectors = new Set(kept);
  for await (const passage of paced(await passagesOf(sql, key))) {
    if (passage.vector !== null && !keptVectors.has(passage.vector)) await sql.dropVector(passage.vector);
    await sql.keywords.remove(passage);
    await addToStatistics(sql, scope, passage.language, -1, -passage.length);
    await sql.run("DELETE FROM passages WHERE id = ?", passage.id);
  }
  await sql.run("UPDATE scopes SET generation = generation + 1 WHERE id = ?", scope);
}

function analysisOf({ terms, tokens, traits, about, language }: Passage): unknown[] {
  return [terms.length, tokens, traits, about?.since ?? null, about?.until ?? null, language];
}

async function addFacets(sql: Sql, version: Indexed): Promise<void> {
  const { dialect } = sql;
  await sql.run(
    `INSERT INTO facets SELECT :scope, unhex(value), :key FROM ${dialect.listTable(":facets")} WHERE TRUE ON CONFLICT DO NOTHING`,
    { scope: version.scope, key: version.key, facets: dialect.list(facetsOf(version)) },
  );
}

function tokensOf(scope: number, { terms }: Passage): string {
  return terms.map((term) => termToken(scope, term)).join(" ");
}

async function addToStatistics(
  sql: Sql,
  scope: number,
  language: string | null,
  passages: number,
  terms: number,
): Promise<void> {
  await sql.run(
    "UPDATE scopes SET passages = passages + ?, terms = terms + ? WHERE id = ?",
    passages,
    terms,
    scope,
  );
  if (language === null) return;
  await sql.run(
    `INSERT INTO languages VALUES (?, ?, ?)
     ON CONFLICT (scope, language) DO UPDATE SET terms = languages.terms + excluded.terms`,
    [scope, language, terms],
  );
  if (terms < 0) await sql.run("DELETE FROM languages WHERE scope = ? AND terms <= 0", scope);
}

async function endOfThread(sql: Sql, scope: number, thread: number): Promise<number> {
  return sql.value(
    "SELECT coalesce(max(position) + 1, 0) FROM passages WHERE scope = ? AND thread = ?",
    scope,
    thread,
  );
}
