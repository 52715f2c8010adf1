import type { Card } from "../search.ts";
import type { Sql } from "./engine.ts";

type CardColumns = [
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

export function cardsOf(sql: Sql, passages: number[]): Promise<Card[]> {
  return selectCards(sql, "SELECT value FROM json_each(:passages)", {
    passages: JSON.stringify(passages),
  });
}

export function cardsOfMemories(sql: Sql, keys: number[]): Promise<Card[]> {
  return selectCards(sql, "SELECT id FROM passages WHERE memory IN (SELECT value FROM json_each(:keys))", {
    keys: JSON.stringify(keys),
  });
}

export function cardsAround(sql: Sql, passages: number[], radius: number): Promise<Card[]> {
  return selectCards(
    sql,
    `SELECT near.id FROM passages AS seed
     CROSS JOIN passages AS near ON near.scope = seed.scope AND near.thread = seed.thread
       AND near.position BETWEEN seed.position - :radius AND seed.position + :radius AND near.id != seed.id
     WHERE seed.id IN (SELECT value FROM json_each(:passages))`,
    { passages: JSON.stringify(passages), radius },
  );
}

/** The first passages of the memories of a scope that were said last before `horizon`. */
export function latestCards(sql: Sql, scope: number, horizon: number, limit: number): Promise<Card[]> {
  return selectCards(
    sql,
    `SELECT (SELECT min(id) FROM passages WHERE memory = key) FROM memories
     WHERE scope = :scope AND time < :horizon ORDER BY time DESC, key DESC LIMIT :limit`,
    { scope, limit, horizon: Math.min(horizon, Number.MAX_SAFE_INTEGER) },
  );
}

async function selectCards(sql: Sql, ids: string, parameters: object): Promise<Card[]> {
  const cards = await sql.json<CardColumns[]>(
    `SELECT json_group_array(json_array(
         p.id, p.memory, p.thread, p.position, p.start, p.end, p.length, p.tokens, p.traits,
         p.about_since, p.about_until, m.at, m.time, m.pinned, b.details ->> 'speaker', b.details ->> 'kind'))
       FROM passages AS p CROSS JOIN memories AS m ON m.key = p.memory CROSS JOIN bodies AS b ON b.id = m.key
       WHERE p.id IN (${ids})`,
    parameters,
  );
  return cards.map(cardOf);
}

function cardOf(columns: CardColumns): Card {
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
