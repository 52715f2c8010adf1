import type { Stream } from "../core/batches.ts";
import { fingerprint } from "../core/digest.ts";
import type { Run } from "../runs/run.ts";
import type { Reader } from "../store/database.ts";
import { type Admission, type ImportReceipt, type Incoming, storeInBulk } from "./bulk.ts";
import {
  contentKey,
  DEFAULTS,
  type Draft,
  IMPORT_KEY,
  importKeyOf,
  type Prepared,
  prepare,
} from "./draft.ts";
import { describeRefConflict, holdersOfRef } from "./refs.ts";
import type { MemoryServices } from "./services.ts";

export interface Imported extends Draft {
  scope: string;
  /** Where it came from, for the receipt. */
  place?: string;
  /** If set, a stored memory with the same `ref` and different text is an older version, not a conflict. */
  revises?: boolean;
  /** Set if an earlier record was left out. Fixing that record must not make this message look new. */
  afterGap?: boolean;
}

/** Stores every message, in order, repeats included. A message that an earlier import stored is passed over. */
export function importMessages(
  services: MemoryServices,
  run: Run,
  messages: Stream<Imported>,
): Promise<ImportReceipt> {
  return storeInBulk(services, run, prepareAll(messages, services.redacts), admitMessage);
}

interface Message extends Prepared {
  revises?: boolean;
  /** A key made of its place and text. It is stored after a gap, where the usual key would not be stable. */
  byPlace?: string;
}

async function* prepareAll(messages: Stream<Imported>, redacts: boolean): AsyncGenerator<Incoming<Message>> {
  const makeKey = createKeyMaker();
  let position = 0;
  for await (const message of messages) {
    const { scope, place, revises, at } = message;
    position++;
    if (message.text.trim() === "") {
      yield { position, place, skip: "Its text is empty." };
      continue;
    }
    const prepared: Message = await prepare(scope, message, {
      inherited: { ...DEFAULTS, kind: "message" },
      redacts,
    });
    prepared.revises = revises;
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

async function admitMessage(reader: Reader, { memory, keys, revises, byPlace }: Message): Promise<Admission> {
  if (memory.ref === null) {
    for (const key of [importKeyOf(keys), byPlace]) {
      if (key && (await reader.withKey(memory.scope, key)).length > 0) return "duplicate";
    }
    return "store";
  }
  const holders = await holdersOfRef(reader, memory);
  const latest = holders.at(-1);
  if (latest === undefined) return "store";
  const isRevision = revises && latest.text !== memory.text && Date.parse(memory.at) >= Date.parse(latest.at);
  if (isRevision && latest.replacedBy === null) {
    memory.replaces = latest.id;
    return "store";
  }
  return holders.some(({ text }) => text === memory.text)
    ? "duplicate"
    : { conflict: describeRefConflict(holders) };
}
