import type { IndexEntry } from "../search.ts";
import type { Sql } from "./engine.ts";

type EntryColumns = [
  passage: number,
  memory: number,
  thread: number,
  position: number,
  start: number,
  end: number,
  length: number,
  tokens: number,
  traits: number,
  aboutSince: number | null,
  aboutUntil: number,
  at: string,
  time: number,
  pinned: number,
  speaker: string | null,
  kind: string,
];

export function readEntries(sql: Sql, passages: number[]): Promise<IndexEntry[]> {
  return selectEntries(sql, sql.dialect.inList(":passages"), { passages: sql.dialect.list(passages) });
}

export function entriesOfMemories(sql: Sql, keys: number[]): Promise<IndexEntry[]> {
  const { dialect } = sql;
  const ids = `SELECT id FROM passages WHERE memory ${dialect.inList(":keys")}`;
  return selectEntries(sql, dialect.inQuery(ids), { keys: dialect.list(keys) });
}

export function entriesAround(sql: Sql, passages: number[], radius: number): Promise<IndexEntry[]> {
  const { dialect } = sql;
  const isNear = `near.scope = seed.scope AND near.thread = seed.thread
    AND near.position BETWEEN seed.position - :radius AND seed.position + :radius AND near.id != seed.id`;
  const ids = `SELECT near.id FROM passages AS seed ${dialect.join("passages", "near", isNear)}
    WHERE seed.id ${dialect.inList(":passages")}`;
  return selectEntries(sql, dialect.inQuery(ids), { passages: dialect.list(passages), radius });
}

/** The first passages of the memories of a scope that were said last before `horizon`. */
export function latestEntries(
  sql: Sql,
  scope: number,
  horizon: number,
  limit: number,
): Promise<IndexEntry[]> {
  const ids = `SELECT (SELECT min(id) FROM passages WHERE memory = key) FROM memories
     WHERE scope = :scope AND time < :horizon ORDER BY time DESC, key DESC LIMIT :limit`;
  return selectEntries(sql, sql.dialect.inQuery(ids), {
    scope,
    limit,
    horizon: Math.min(horizon, Number.MAX_SAFE_INTEGER),
  });
}

/** `idTest` follows a passage's id, as `inList` and `inQuery` do. */
async function selectEntries(sql: Sql, idTest: string, parameters: object): Promise<IndexEntry[]> {
  const { dialect } = sql;
  const entries = await sql.json<EntryColumns[]>(
    `SELECT ${dialect.jsonAggregate}(${dialect.jsonArray}(
         p.id, p.memory, p.thread, p.position, p.start, p.end, p.length, p.tokens, p.traits,
         p.about_since, p.about_until, m.at, m.time, m.pinned,
         ${dialect.detail("b", "speaker")}, ${dialect.detail("b", "kind")}))
       FROM passages AS p ${dialect.join("memories", "m", "m.key = p.memory")}
         ${dialect.join("bodies", "b", "b.id = m.key")}
       WHERE p.id ${idTest}`,
    parameters,
  );
  return entries.map(toEntry);
}

function toEntry(columns: EntryColumns): IndexEntry {
  const [passage, memory, thread, position, start, end, length, tokens, traits, ...rest] = columns;
  const [since, until, at, time, pinned, speaker, kind] = rest;
  return {
    passage,
    memory,
    thread,
    position,
    start,
    end,
    length,
    tokens,
    traits,
    about: since === null ? null : { since, until },
    at,
    time,
    pinned: pinned === 1,
    speaker,
    kind,
  };
}
