import { batches, type Stream } from "../core/batches.ts";
import { fingerprint } from "../core/digest.ts";
import type { Memory } from "../core/memory.ts";
import type { Run } from "../runs/run.ts";
import type { Database, Reader } from "../store/database.ts";
import {
  type Admission,
  BATCH_WEIGHT,
  type ImportOptions,
  type ImportReceipt,
  type Incoming,
  storeInBulk,
  weigh,
} from "./bulk.ts";
import {
  contentKey,
  DEFAULTS,
  type Draft,
  IMPORT_KEY,
  importKeyOf,
  type Prepared,
  prepare,
} from "./draft.ts";
import { ImportPlaces, isForgotten, type Positioned } from "./import-places.ts";
import { PLACES } from "./places.ts";
import { describeRefConflict, holdersOfRef, lastHolderOfRef } from "./refs.ts";
import type { MemoryServices } from "./services.ts";

/** In a scope where something has been forgotten, this many batches are read before any is stored. */
const BATCHES_AHEAD = 25;
const UNSURE =
  "It stands where something was forgotten, and may be that. If it is new, remember it, or include what was forgotten.";

export interface Imported extends Draft {
  scope: string;
  /** Where it came from, for the receipt. */
  place?: string;
  /** Names the file that it came from, by which a later import knows what has been forgotten. */
  file?: string;
  /** If set, a stored memory with the same `ref` and different text is an older version, not a conflict. */
  revises?: boolean;
  /** Set if an earlier record was left out. Fixing that record must not make this message look new. */
  afterGap?: boolean;
  /** Set for a turn that a hook may have stored already, without its `ref`. */
  mayBeCaptured?: boolean;
}

/**
 * Stores every message, in order, repeats included. A message that an earlier import stored is passed over,
 * even if it has been forgotten since.
 */
export function importMessages(
  services: MemoryServices,
  run: Run,
  messages: Stream<Imported>,
  { includeForgotten }: ImportOptions = {},
): Promise<ImportReceipt> {
  const located = locateAll(services.database, run, prepareAll(messages, services.redacts));
  return storeInBulk(services, run, located, async (reader, batch) => {
    const scopesWithForgotten = new Set<string>();
    for (const scope of new Set(batch.map(({ memory }) => memory.scope))) {
      if (await reader.forgotten.has(PLACES.scope(scope))) scopesWithForgotten.add(scope);
    }
    return async (message) => {
      const earlier = await findEarlier(reader, message);
      if (earlier.length > 0) return admitAgain(message, earlier);
      if (await wasCaptured(reader, message)) return "duplicate";
      if (includeForgotten || !scopesWithForgotten.has(message.memory.scope)) return "store";
      if (await isForgotten(reader, message)) return "forgotten";
      return message.verdict === "unsure" ? { conflict: UNSURE } : "store";
    };
  });
}

/** Locates the messages a window at a time, since a forgotten one is told by those after it as well. */
async function* locateAll(
  database: Database,
  run: Run,
  records: AsyncIterable<Incoming<Message>>,
): AsyncGenerator<Incoming<Message>> {
  const places = new ImportPlaces(run.id, findEarlier);
  const scopes = new Set<string>();
  let hasForgotten = false;
  async function* watched(): AsyncGenerator<Incoming<Message>> {
    for await (const record of records) {
      const scope = "prepared" in record ? record.prepared.memory.scope : undefined;
      if (scope !== undefined && !scopes.has(scope)) {
        scopes.add(scope);
        hasForgotten ||= await database.read(({ forgotten }) => forgotten.has(PLACES.scope(scope)));
      }
      yield record;
    }
  }
  const weighInWindow = (record: Incoming): number => weigh(record) / (hasForgotten ? BATCHES_AHEAD : 1);
  for await (const window of batches(watched(), BATCH_WEIGHT, weighInWindow)) {
    const messages = window.flatMap((record) => ("prepared" in record ? [record.prepared] : []));
    await database.read((reader) => places.locate(reader, messages));
    yield* window;
  }
}

interface Message extends Positioned {
  revises?: boolean;
  mayBeCaptured?: boolean;
  /** A key made of its place and text. It is stored after a gap, where the usual key would not be stable. */
  byPlace?: string;
}

async function* prepareAll(messages: Stream<Imported>, redacts: boolean): AsyncGenerator<Incoming<Message>> {
  const makeKey = createKeyMaker();
  let position = 0;
  for await (const message of messages) {
    const { scope, place, file, revises, mayBeCaptured, at } = message;
    position++;
    if (message.text.trim() === "") {
      yield { position, place, skip: "Its text is empty." };
      continue;
    }
    const prepared: Message = {
      ...(await prepare(scope, message, { inherited: { ...DEFAULTS, kind: "message" }, redacts })),
      file,
      revises,
      mayBeCaptured,
      time: at === undefined ? null : Date.parse(at),
    };
    if (prepared.memory.ref === null) {
      prepared.keys.push(makeKey(prepared, at !== undefined));
      if (place && at === undefined) prepared.byPlace = fingerprint([place, prepared.memory.text]);
      if (prepared.byPlace && message.afterGap) prepared.keys.push(prepared.byPlace);
    }
    yield { position, place, prepared };
  }
}

/**
 * Makes keys for messages that have no `ref`. The keys are the same in every import of the same input. A
 * dated message's key covers its content, its time and how many identical messages came before. An undated
 * message's key covers all the messages before it, so that "ok" in another conversation gets another key.
 */
function createKeyMaker(): (prepared: Prepared, dated: boolean) => string {
  const occurrences = new Map<number, number>();
  let previous = "";
  return ({ memory, sources }, dated) => {
    let name = fingerprint([contentKey(memory, sources), dated ? Date.parse(memory.at) : previous]);
    if (dated) {
      const short = Number.parseInt(fingerprint([memory.scope, name]).slice(0, 13), 16);
      const occurrence = (occurrences.get(short) ?? 0) + 1;
      occurrences.set(short, occurrence);
      name += `:${occurrence}`;
    }
    previous = dated ? fingerprint([previous, name]) : name;
    return IMPORT_KEY + name;
  };
}

/**
 * The versions that an earlier import made of a message, or that have its `ref`, oldest first. For a revision, only
 * the one that it replaces is read.
 */
async function findEarlier(reader: Reader, message: Message): Promise<Memory[]> {
  const { memory, keys, byPlace, revises } = message;
  const latest = revises ? await lastHolderOfRef(reader, memory) : undefined;
  if (latest && isRevision(message, latest)) return [latest];
  if (memory.ref !== null) return holdersOfRef(reader, memory);
  for (const key of [importKeyOf(keys), byPlace]) {
    const found = key ? await reader.withKey(memory.scope, key) : [];
    if (found.length > 0) return found;
  }
  return [];
}

async function wasCaptured(reader: Reader, { memory, sources, mayBeCaptured }: Message): Promise<boolean> {
  if (!mayBeCaptured) return false;
  return (await reader.withKey(memory.scope, contentKey({ ...memory, ref: null }, sources))).length > 0;
}

function isRevision({ memory, revises = false }: Message, latest: Memory): boolean {
  const isNewer = latest.text !== memory.text && Date.parse(memory.at) >= Date.parse(latest.at);
  return revises && isNewer && latest.replacedBy === null;
}

function admitAgain(message: Message, earlier: Memory[]): Admission {
  const { memory } = message;
  if (memory.ref === null) return "duplicate";
  const latest = earlier[earlier.length - 1];
  const isKnown = earlier.some(({ text }) => text === memory.text);
  // An edit can move a document's date back, so any new text of it is a revision.
  const isEdited = message.revises && memory.kind === "document" && !isKnown && latest.replacedBy === null;
  if (isEdited || isRevision(message, latest)) {
    memory.replaces = latest.id;
    return "store";
  }
  return isKnown ? "duplicate" : { conflict: describeRefConflict(earlier), id: latest.id };
}
