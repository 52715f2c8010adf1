import type { Memory, Timestamp } from "../../core/memory.ts";
import { DERIVED_FACT } from "../../recall/leads.ts";
import type { Reader, Writer } from "../../store/database.ts";
import type { RecordCollection } from "../../store/records.ts";

/** How many of an entity's newest facts are looked at. */
const MOST_FACTS = 5_000;
/** The page sizes. The first page is small, since most callers need no more. */
const PAGES = [100, 800, MOST_FACTS - 900];
const SAID_AGAIN = "An older fact that it conflicts with was said again.";

export interface Supersession {
  by: string;
  at: Timestamp;
  reason: string;
}

export interface Fact extends Pick<Memory, "id" | "text" | "at"> {
  entities: string[];
  /** The ids of the memories that it came from. */
  sources: string[];
  superseded: Supersession | null;
}

interface Conflict extends Supersession {
  older: string;
}

function conflictCollection(scope: string): RecordCollection {
  return { scope, collection: "conflicts" };
}

/** Saves a record that depends on both facts, so that forgetting one fact removes only its own conflicts. */
export function saveConflict({ records }: Writer, scope: string, conflict: Conflict): Promise<void> {
  const pair = [conflict.older, conflict.by];
  return records.put(conflictCollection(scope), pair.join(" "), conflict, pair);
}

/** Drops the conflicts that a fact has lost. Resolves to whether there were any. */
export async function reinstateFact(writer: Writer, scope: string, id: string): Promise<boolean> {
  const lost = (await defeatsAmong(writer, scope, new Set([id]), Infinity)).filter(
    ({ loser }) => loser === id,
  );
  for (const { key } of lost) await writer.records.delete(conflictCollection(scope), key);
  return lost.length > 0;
}

export function entityTag(entity: string): string {
  return `entity:${entity.toLowerCase().replace(/^the /, "").replace(/\s+/g, " ").trim()}`;
}

interface Wanted {
  asOf?: number;
  limit?: number;
  /** If set, superseded facts are included. */
  history?: boolean;
}

/** Newest first, as things stood at `asOf`. */
export async function factsOn(
  reader: Reader,
  scope: string,
  entity: string | undefined,
  { asOf = Infinity, limit = MOST_FACTS, history = false }: Wanted = {},
): Promise<Fact[]> {
  const filter = {
    now: Date.now(),
    kind: [DERIVED_FACT],
    tags: entity ? [entityTag(entity)] : [],
    asOf: Number.isFinite(asOf) ? asOf : undefined,
  };
  const facts: Fact[] = [];
  let after: string | undefined;
  for (const size of PAGES) {
    const page = await reader.list(scope, filter, { limit: size, after });
    facts.push(...(await loadFacts(reader, scope, page, asOf)).filter((fact) => history || !fact.superseded));
    if (page.length < size || facts.length >= limit) break;
    after = page.at(-1)?.id;
  }
  return facts.slice(0, limit);
}

/** Loads facts with their sources and supersessions. */
async function loadFacts(reader: Reader, scope: string, memories: Memory[], asOf: number): Promise<Fact[]> {
  const facts: Omit<Fact, "superseded">[] = [];
  for (const { id, text, at, metadata } of memories) {
    const sources = [...new Set((await reader.sources(scope, id)).map((source) => source.id))];
    const entities = Array.isArray(metadata.entities) ? metadata.entities.map(String) : [];
    facts.push({ id, text, at, entities, sources });
  }
  const defeats = await defeatsAmong(reader, scope, new Set(facts.map(({ id }) => id)), asOf);
  // If a fact lost several conflicts, the earliest is sorted last, so it is the one kept in the map.
  defeats.sort((a, b) => Date.parse(b.supersession.at) - Date.parse(a.supersession.at));
  const lost = new Map(defeats.map(({ loser, supersession }) => [loser, supersession]));
  return facts.map((fact) => ({ ...fact, superseded: lost.get(fact.id) ?? null }));
}

interface Defeat {
  /** The key of the conflict's record. */
  key: string;
  loser: string;
  supersession: Supersession;
}

/** Finds the loser of each conflict. The fact that was said last wins, unless it has been retired. */
async function defeatsAmong(
  reader: Reader,
  scope: string,
  ids: Set<string>,
  asOf: number,
): Promise<Defeat[]> {
  const defeats: Defeat[] = [];
  for (const { key, value } of await reader.records.list<Conflict>(conflictCollection(scope))) {
    const { older, ...supersession } = value;
    if (!(ids.has(older) || ids.has(value.by)) || Date.parse(value.at) > asOf) continue;
    const again = await lastSaid(reader, scope, older, asOf);
    const newer = await lastSaid(reader, scope, value.by, asOf);
    if (!newer) continue;
    if (again && Date.parse(again) > Date.parse(newer)) {
      defeats.push({ key, loser: value.by, supersession: { by: older, at: again, reason: SAID_AGAIN } });
    } else defeats.push({ key, loser: older, supersession });
  }
  return defeats;
}

/**
 * Returns when a fact was last said, from its sources' dates, since a repeat creates no new memory. Returns
 * undefined if the fact or a source is retired or missing.
 */
async function lastSaid(
  reader: Reader,
  scope: string,
  id: string,
  asOf: number,
): Promise<Timestamp | undefined> {
  const fact = await reader.get(scope, id);
  if (!fact || fact.retiredAt) return undefined;
  const latest: Timestamp[] = [];
  for (const source of await reader.sources(scope, id)) {
    const memory = await reader.get(scope, source.id);
    if (!memory || memory.retiredAt) return undefined;
    latest.push([...memory.saidBefore, memory.at].findLast((at) => Date.parse(at) <= asOf) ?? fact.at);
  }
  const isRepeated = latest.every((at) => Date.parse(at) > Date.parse(fact.at));
  return (isRepeated && latest.sort((a, b) => Date.parse(a) - Date.parse(b)).at(0)) || fact.at;
}

export interface Relation {
  entity: string;
  /** The current facts that name both. */
  facts: Fact[];
}

/** The other entities that these facts name, those with the most first. */
export function relationsIn(facts: Fact[], entity: string): Relation[] {
  const relations = new Map<string, Relation>();
  for (const fact of facts) {
    for (const other of fact.entities.filter((each) => entityTag(each) !== entityTag(entity))) {
      const relation = relations.get(entityTag(other)) ?? { entity: other, facts: [] };
      relation.facts.push(fact);
      relations.set(entityTag(other), relation);
    }
  }
  return [...relations.values()].sort((a, b) => b.facts.length - a.facts.length);
}
