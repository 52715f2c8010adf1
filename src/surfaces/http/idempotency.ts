import { batches } from "../../core/batches.ts";
import { fingerprint } from "../../core/digest.ts";
import { BethinkError } from "../../core/errors.ts";
import { queuedAs, RunPaused } from "../../runs/pause.ts";
import type { Database, Writer } from "../../store/database.ts";
import { type RecordCollection, TRANSIENT } from "../../store/records.ts";

const DAY_MS = 86_400_000;
/** A request that is unfinished after this long is presumed dead, and its key can be claimed again. */
const CLAIM_MS = 60_000;
const DROP_BATCH = 500;
const COLLECTION = `${TRANSIENT}requests/`;

export interface Repeatable {
  scope: string;
  /** The `Idempotency-Key`, with the id of the API key that sent it. */
  key: string;
  request: unknown;
}

interface Entry {
  request: string;
  begunAt: number;
  result?: unknown;
  /** The id of the run, if the request was detached. */
  queued?: string;
}

/**
 * Runs `work` once per key, and replays its result to repeats for at least a day. Failures are not kept. The
 * result is erased with any memory that it names, but a mark stays, so that a repeat does not store it again.
 */
export async function once(
  database: Database,
  sent: Repeatable,
  work: () => Promise<unknown>,
): Promise<unknown> {
  const { scope } = sent;
  // The store never holds the key itself, so no guess at a request's text can be checked against its digest.
  const key = fingerprint(sent.key);
  const entry: Entry = { request: fingerprint([sent.key, sent.request]), begunAt: Date.now() };
  const today = Math.floor(entry.begunAt / DAY_MS);
  const collections = [today, today - 1].map((day) => ({ scope, collection: `${COLLECTION}${day}` }));
  const marks = marksFor(collections[0]);
  const finished = await database.write([scope], (writer) => claim(writer, collections, key, entry));
  if (finished?.queued) throw queuedAs(finished.queued);
  if (finished) return finished.result;
  try {
    const result = await work();
    await database.write([scope, marks.scope], async (writer) => {
      await writer.records.put(
        collections[0],
        key,
        { ...entry, result },
        await memoriesIn(writer, scope, result),
      );
      await writer.records.put(marks, key, true);
    });
    return result;
  } catch (error) {
    const isQueued = error instanceof RunPaused && error.status === "queued";
    const kept = isQueued ? { ...entry, result: null, queued: error.run } : null;
    await database.write([scope], ({ records }) => records.put(collections[0], key, kept));
    throw error;
  }
}

/** Returns the entry of a finished earlier request, or else records `entry` as in progress. */
async function claim(
  { records }: Writer,
  collections: RecordCollection[],
  key: string,
  entry: Entry,
): Promise<Entry | undefined> {
  const [today, yesterday] = collections;
  const earlier = (await records.get<Entry>(today, key)) ?? (await records.get<Entry>(yesterday, key));
  if (earlier && earlier.request !== entry.request) {
    throw new BethinkError("conflict", "This Idempotency-Key was used for another request.");
  }
  if (earlier && "result" in earlier) return earlier;
  if (earlier && entry.begunAt - earlier.begunAt < CLAIM_MS) {
    throw new BethinkError("conflict", "A request with this Idempotency-Key is still under way.");
  }
  for (const marks of collections.map(marksFor)) {
    if (await records.get(marks, key)) {
      throw new BethinkError(
        "conflict",
        "The request with this Idempotency-Key was carried out, and its reply went with a memory that has been forgotten.",
      );
    }
  }
  await records.put(today, key, entry);
  return undefined;
}

/** Marks are kept under a digest of their scope's name, so that they outlast forgetting all of the scope. */
function marksFor({ scope, collection }: RecordCollection): RecordCollection {
  return { scope: `${TRANSIENT}${fingerprint(scope)}`, collection };
}

/** Finds the memories that a result names, so that forgetting any of them also erases the cached result. */
async function memoriesIn(writer: Writer, scope: string, result: unknown): Promise<string[]> {
  const ids: string[] = [];
  for (const [, quoted] of JSON.stringify(result).matchAll(/"id":("(?:[^"\\]|\\.)*")/g)) {
    const id: string = JSON.parse(quoted);
    if (await writer.get(scope, id)) ids.push(id);
  }
  return ids;
}

/** Drops the entries from before yesterday. */
export async function dropOldEntries(database: Database): Promise<void> {
  const yesterday = Math.floor(Date.now() / DAY_MS) - 1;
  for (const stored of await database.read(({ records }) => records.collections())) {
    const { collection } = stored;
    if (!collection.startsWith(COLLECTION) || Number(collection.slice(COLLECTION.length)) >= yesterday)
      continue;
    for await (const batch of batches(
      await database.read(({ records }) => records.list(stored)),
      DROP_BATCH,
    )) {
      await database.write([stored.scope], async ({ records }) => {
        for (const { key } of batch) await records.delete(stored, key);
      });
    }
  }
}
