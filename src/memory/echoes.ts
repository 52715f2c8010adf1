/** Finds what may still give a memory away once it is forgotten, though it was not declared to rest on it. */
import type { Memory } from "../core/memory.ts";
import { related } from "../recall/related.ts";
import type { Database } from "../store/database.ts";
import type { SearchIndex } from "../store/search.ts";

/** Echoes are sought for this many of the forgotten versions, which bounds the cost of a large `forget`. */
const MOST_SEARCHED = 50;
/** This is well over what a receipt lists, as the forgotten memory's own versions and derivations match too. */
const MOST_MATCHES = 30;

/**
 * The replies to any version of these memories, and the memories that hold most of the words of one. Replaced,
 * retired and expired ones count, as their text is still stored.
 */
export async function findEchoes(database: Database, scope: string, ids: string[]): Promise<string[]> {
  const versions = await database.read(async (reader) => {
    const earlier: string[] = [];
    for (const id of ids.slice(0, MOST_SEARCHED))
      earlier.push(...(await reader.versions(scope, id)).map((version) => version.id).reverse());
    return [...new Set([...ids, ...earlier])];
  });
  const index = await database.search([scope], { now: Date.now(), everyVersion: true });
  const searched = await index.memories(await index.keys(versions.slice(0, MOST_SEARCHED)));
  const echoes: string[] = [];
  for (const [key, memory] of searched) {
    const next = await (memory.thread === null
      ? nextWritten(database, scope, key)
      : nextInThread(index, key));
    echoes.push(...next.filter((other) => isReply(other, memory)).map(({ id }) => id));
    echoes.push(
      ...(await related(index, memory.text, undefined, memory.id, MOST_MATCHES)).map(({ id }) => id),
    );
  }
  return [...new Set(echoes)];
}

type Said = Pick<Memory, "id" | "speaker" | "thread">;

function isReply(next: Said, { speaker, thread }: Said): boolean {
  return speaker !== null && next.speaker !== null && next.speaker !== speaker && next.thread === thread;
}

async function nextInThread(index: SearchIndex, key: number): Promise<Said[]> {
  const last = (await index.entriesOfMemories([key])).toSorted((a, b) => a.position - b.position).at(-1);
  if (last === undefined) return [];
  const after = (await index.around([last.passage], 1)).filter(({ position }) => position > last.position);
  return [...(await index.memories(after.map(({ memory }) => memory))).values()];
}

async function nextWritten(database: Database, scope: string, key: number): Promise<Said[]> {
  const { rows } = await database.read((reader) => reader.scan(scope, { limit: 1, cursor: key }));
  return rows.map(({ memory }) => memory).filter(({ kind }) => kind === "message");
}
