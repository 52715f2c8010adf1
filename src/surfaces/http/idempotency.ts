import { batches } from "../../core/batches.ts";
import { fingerprint } from "../../core/digest.ts";
import { BethinkError } from "../../core/errors.ts";
import { queuedAs, RunPaused } from "../../runs/pause.ts";
import type { Database, Writer } from "../../store/database.ts";
import { type RecordCollection, TRANSIENT } from "../../store/records.ts";

const DAY_MS = 86_400_000;
/** After this long, whoever began a request is taken to have died. */
const CLAIM_MS = 60_000;
const DROP_BATCH = 500;
const COLLECTION = `${TRANSIENT}requests/`;

export interface Repeatable {
  scope: string;
  /** The `Idempotency-Key`, with the id of the key that sent it. */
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

/** Does `work` once for a key, and gives its result to each repeat for a day at least. A failure is not kept. */
export async function once(
  database: Database,
  sent: Repeatable,
  work: () => Promise<unknown>,
): Promise<unknown> {
  const { scope, key } = sent;
  const entry: Entry = { request: fingerprint(sent.request), begunAt: Date.now() };
  const today = Math.floor(entry.begunAt / DAY_MS);
  const shelves = [today, today - 1].map((day) => ({ scope, collection: `${COLLECTION}${day}` }));
  const finished = await database.write((writer) => claim(writer, shelves, key, entry));
  if (finished?.queued) throw queuedAs(finished.queued);
  if (finished) return finished.result;
  try {
    const result = await work();
    await database.write(async (writer) =>
      writer.records.put(shelves[0], key, { ...entry, result }, await memoriesIn(writer, scope, result)),
    );
    return result;
  } catch (error) {
    const isQueued = error instanceof RunPaused && error.status === "queued";
    const kept = isQueued ? { ...entry, result: null, queued: error.run } : null;
    await database.write(({ records }) => records.put(shelves[0], key, kept));
    throw error;
  }
}

/** Resolves to the entry of an earlier request that has finished, or else makes `entry` the one under way. */
async function claim(
  { records }: Writer,
  shelves: RecordCollection[],
  key: string,
  entry: Entry,
): Promise<Entry | undefined> {
  const [today, yesterday] = shelves;
  const earlier = (await records.get<Entry>(today, key)) ?? (await records.get<Entry>(yesterday, key));
  if (earlier && earlier.request !== entry.request) {
    throw new BethinkError("conflict", "This Idempotency-Key was used for another request.");
  }
  if (earlier && "result" in earlier) return earlier;
  if (earlier && entry.begunAt - earlier.begunAt < CLAIM_MS) {
    throw new BethinkError("conflict", "A request with this Idempotency-Key is still under way.");
  }
  await records.put(today, key, entry);
  return undefined;
}

/** A result may quote memories, so it is kept only as long as each that it names. */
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
  for (const shelf of await database.read(({ records }) => records.shelves())) {
    const { collection } = shelf;
    if (!collection.startsWith(COLLECTION) || Number(collection.slice(COLLECTION.length)) >= yesterday)
      continue;
    for await (const batch of batches(
      await database.read(({ records }) => records.list(shelf)),
      DROP_BATCH,
    )) {
      await database.write(async ({ records }) => {
        for (const { key } of batch) await records.delete(shelf, key);
      });
    }
  }
}
