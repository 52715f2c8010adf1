import type { Content, Memory, Source } from "../../core/memory.ts";
import type { Row, Version } from "../database.ts";
import type { Dialect } from "./dialect.ts";
import type { Sql } from "./engine.ts";

/** What a memory's body holds beside its text. */
export type Details = Omit<Content, "text" | "pinned"> & Omit<Version, "memory">;

export interface MemoryRow {
  key: number;
  scopeId: number;
  scope: string;
  id: string;
  lineage: number;
  at: string;
  saidBefore: string | null;
  storedAt: string;
  pinned: number;
  replaces: string | null;
  replacedBy: string | null;
  retiredAt: string | null;
  details: string;
  text: string;
}

export const selectMemories = (dialect: Dialect): string => `
  SELECT m.key, m.scope AS "scopeId", m.id, m.lineage, m.at, m.stored_at AS "storedAt", m.pinned, m.replaces,
    m.replaced_by AS "replacedBy", m.retired_at AS "retiredAt", b.details, b.text,
    (SELECT name FROM scopes WHERE id = m.scope) AS scope,
    (SELECT string_agg(at, ' ' ORDER BY time) FROM repeats WHERE memory = m.key) AS "saidBefore"
  FROM memories AS m ${dialect.join("bodies", "b", "b.id = m.key")}`;

export function detailsOf(row: MemoryRow): Details {
  return JSON.parse(row.details);
}

export function memoryOf(row: MemoryRow): Memory {
  const { kind, speaker, thread, ref, tags, metadata, expires } = detailsOf(row);
  const { id, scope, text, at, storedAt, replaces, replacedBy, retiredAt } = row;
  return {
    id,
    scope,
    ref,
    kind,
    text,
    at,
    speaker,
    thread,
    tags,
    metadata,
    pinned: row.pinned === 1,
    expires,
    saidBefore: row.saidBefore?.split(" ") ?? [],
    storedAt,
    replaces,
    replacedBy,
    retiredAt,
  };
}

export function versionOf(row: MemoryRow): Version {
  const { replacedBy: _replacedBy, ...memory } = memoryOf(row);
  const { keys, origin } = detailsOf(row);
  return { memory, keys, origin };
}

export async function readRow(sql: Sql, row: MemoryRow): Promise<Row> {
  return { ...versionOf(row), sources: await readSources(sql, row.key) };
}

export async function readSources(sql: Sql, key: number): Promise<Source[]> {
  const { dialect } = sql;
  const links = await sql.rows<{ id: string; start: number | null; end: number | null; shared: number }>(
    `SELECT m.id, d.start, d.end, d.shared FROM derivations AS d ${dialect.join("memories", "m", "m.key = d.source")}
     WHERE d.derived = ? AND m.scope = (SELECT scope FROM memories WHERE key = d.derived) ORDER BY d.rowid`,
    key,
  );
  return links.map(({ id, start, end, shared }) => ({
    id,
    ...(start !== null && end !== null && { start, end }),
    ...(shared === 1 && { shared: true }),
  }));
}
