/** Which derived facts have lost a conflict with another. */
import type { Timestamp } from "../core/memory.ts";
import type { Reader, Writer } from "../store/database.ts";
import type { RecordCollection } from "../store/records.ts";

const SAID_AGAIN = "An older fact that it conflicts with was said again.";

export interface Supersession {
  by: string;
  at: Timestamp;
  reason: string;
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

/** Maps each of these facts that was superseded at `asOf` to the first conflict that it lost. */
export async function findSuperseded(
  reader: Reader,
  scope: string,
  ids: string[],
  asOf: number,
): Promise<Map<string, Supersession>> {
  const defeats = await defeatsAmong(reader, scope, new Set(ids), asOf);
  // The earliest is sorted last, so it is the one kept in the map.
  defeats.sort((a, b) => Date.parse(b.supersession.at) - Date.parse(a.supersession.at));
  return new Map(defeats.map(({ loser, supersession }) => [loser, supersession]));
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
