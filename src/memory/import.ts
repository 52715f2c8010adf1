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
  /** Set if other text under its `ref` is an older version of it, and no conflict. */
  revises?: boolean;
  /** Set if a record before it was left out. Mending that one must not make this one a new message. */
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
  /** The key that it would have been given after a gap. */
  byPlace?: string;
}

async function* prepareAll(messages: Stream<Imported>, redacts: boolean): AsyncGenerator<Incoming<Message>> {
  const identify = identifier();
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
      prepared.keys.push(identify(prepared, at !== undefined));
      if (place && at === undefined) prepared.byPlace = fingerprint([place, prepared.memory.text]);
      if (prepared.byPlace && message.afterGap) prepared.keys.push(prepared.byPlace);
    }
    yield { position, place, prepared };
  }
}

/**
 * Names messages for want of a `ref`, alike in every import of the same input. A dated one is known by its
 * content, its time and how many just like it came before. An undated one is known only by its place, so its
 * name takes in all the messages before it: the same "ok" in another conversation is another message.
 */
function identifier(): (prepared: Prepared, dated: boolean) => string {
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
