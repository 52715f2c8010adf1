import { batches, type Stream } from "../core/batches.ts";
import type { Json, Source } from "../core/memory.ts";
import type { Run } from "../runs/run.ts";
import type { Database, Reader, Row, Writer } from "../store/database.ts";
import { type RecordCollection, type StoredRecord, TRANSIENT } from "../store/records.ts";
import {
  type Admission,
  type ImportOptions,
  type ImportReceipt,
  type Incoming,
  storeInBulk,
} from "./bulk.ts";
import { DEFAULTS, importKeyOf, type Prepared, prepare } from "./draft.ts";
import { isNoteCollection } from "./notes/records.ts";
import { PLACES } from "./places.ts";
import { redactFor } from "./redact.ts";
import { rivalForRef } from "./refs.ts";
import { scanScope } from "./scan.ts";
import type { MemoryServices } from "./services.ts";

export const EXPORT_VERSION = 1;
const RECORD_BATCH = 500;

export interface ExportHeader {
  type: "bethink-export";
  version: number;
  /** The one scope that was exported, or null for a whole store. */
  scope: string | null;
}

export type ExportedMemory = Row["memory"] & { type: "memory"; sources: Source[]; importKey?: string };

export type ExportedRecord = { type: "record" } & RecordCollection & StoredRecord;

/** Closes an export, so that one that was cut short is noticed. */
export interface ExportEnd {
  type: "end";
  records: number;
}

export type ExportRecord = ExportHeader | ExportedMemory | ExportedRecord | ExportEnd;

/** Every version of every memory and every record, each after all that it refers to. Indexes and vectors are made anew on import. */
export async function* exportRecords(
  database: Database,
  only: string | undefined,
): AsyncGenerator<ExportRecord> {
  yield { type: "bethink-export", version: EXPORT_VERSION, scope: only ?? null };
  let records = 0;
  for (const scope of only === undefined ? await database.read((reader) => reader.scopes()) : [only]) {
    for await (const { memory, keys, sources } of scanScope(database, scope)) {
      const importKey = importKeyOf(keys);
      records++;
      yield { type: "memory", ...memory, sources, ...(importKey && { importKey }) };
    }
  }
  for (const target of await database.read((reader) => reader.records.collections({ scope: only }))) {
    if (target.collection.startsWith(TRANSIENT)) continue;
    for (const record of await database.read((reader) => reader.records.list(target))) {
      records++;
      yield { type: "record", ...target, ...record };
    }
  }
  yield { type: "end", records };
}

/** Stores exported memories with their ids, times and history, and then the records that the store lacks. */
export async function importExported(
  services: MemoryServices,
  run: Run,
  exported: Stream<ExportedMemory | ExportedRecord>,
  options: ImportOptions = {},
): Promise<ImportReceipt> {
  const records: ExportedRecord[] = [];
  async function* memories(): AsyncGenerator<ExportedMemory> {
    for await (const each of exported) {
      if (each.type === "memory") yield each;
      else records.push({ ...each, value: await redactFor(services, each.value as Json) });
    }
  }
  const receipt = await storeInBulk(
    services,
    run,
    prepareAll(memories(), services.redacts),
    async (writer) => (prepared) => admitExported(writer, prepared, options),
  );
  for await (const batch of batches(records, RECORD_BATCH)) {
    const written = batch.map(({ scope }) => scope);
    await services.database.write(written, async (writer) => {
      for (const record of batch) await restoreRecord(writer, record, options);
    });
  }
  await services.upkeep.finish([...new Set(records.map(({ scope }) => scope))], run.report, run.signal);
  return receipt;
}

/** Skips a record that already exists, depends on a memory that was not imported, or went with all of its scope. */
async function restoreRecord(
  writer: Writer,
  { scope, collection, key, value, restsOn }: ExportedRecord,
  { includeForgotten }: ImportOptions,
): Promise<void> {
  if (!includeForgotten && restsOn.length === 0 && (await writer.forgotten.has(PLACES.all(scope)))) return;
  if ((await writer.records.get({ scope, collection }, key)) !== undefined) return;
  for (const id of restsOn) if (!(await writer.get(scope, id))) return;
  await writer.records.put({ scope, collection }, key, value, restsOn);
  if (isNoteCollection(collection)) await writer.backlog.add(scope, "notes", restsOn);
}

async function* prepareAll(memories: Stream<ExportedMemory>, redacts: boolean): AsyncGenerator<Incoming> {
  let position = 1;
  for await (const exported of memories) {
    const { id, scope, saidBefore, storedAt, replaces, retiredAt, importKey } = exported;
    const prepared = await prepare(scope, exported, { inherited: DEFAULTS, redacts });
    Object.assign(prepared.memory, { id, saidBefore, storedAt, replaces, retiredAt });
    if (importKey) prepared.keys.push(importKey);
    yield { position: ++position, prepared };
  }
}

async function admitExported(
  writer: Writer,
  { memory, sources }: Prepared,
  { includeForgotten }: ImportOptions,
): Promise<Admission> {
  const { scope, id, replaces, text } = memory;
  const known = await writer.get(scope, id);
  if (known)
    return known.text === text ? "duplicate" : { conflict: `Memory ${id} is stored with other text.`, id };
  if (includeForgotten) await writer.forgotten.remove(PLACES.id(memory));
  else if (await isForgotten(writer, scope, [id, replaces, ...sources.map((source) => source.id)])) {
    // Its own later versions, and what was derived from it, must be left out as well.
    await writer.forgotten.add([{ name: PLACES.id(memory), time: 0 }]);
    return "forgotten";
  }

  if (replaces !== null && (await writer.current(scope, replaces))?.id !== replaces) {
    return {
      conflict: `Memory ${id} replaces ${replaces}, which is missing or has been replaced by another.`,
    };
  }
  const holder = await rivalForRef(writer, memory);
  return holder
    ? { conflict: `The ref of memory ${id} belongs to memory ${holder.id}.`, id: holder.id }
    : "store";
}

async function isForgotten({ forgotten }: Reader, scope: string, ids: (string | null)[]): Promise<boolean> {
  for (const id of ids) if (id !== null && (await forgotten.has(PLACES.id({ scope, id })))) return true;
  return false;
}
