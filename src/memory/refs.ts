import type { Memory } from "../core/memory.ts";
import type { Reader, Row } from "../store/database.ts";
import { refKey } from "./draft.ts";

/** The versions that already have a new memory's `ref` in its thread, oldest first. */
export async function holdersOfRef(reader: Reader, memory: Row["memory"]): Promise<Memory[]> {
  const key = refKey(memory);
  return key === undefined ? [] : reader.withKey(memory.scope, key);
}

/** The newest version that has a new memory's `ref`. All that have it are versions of one memory. */
export async function lastHolderOfRef(reader: Reader, memory: Row["memory"]): Promise<Memory | undefined> {
  const key = refKey(memory);
  return key === undefined ? undefined : reader.lastWithKey(memory.scope, key);
}

/** A version that has a new version's `ref`, unless it is of the memory whose current version is `replaces`. */
export async function rivalForRef(reader: Reader, memory: Row["memory"]): Promise<Memory | undefined> {
  const holder = await lastHolderOfRef(reader, memory);
  return holder && (await reader.current(memory.scope, holder.id))?.id !== memory.replaces
    ? holder
    : undefined;
}

export function describeRefConflict(holders: Memory[]): string {
  const { ref, thread, id } = holders[holders.length - 1];
  const where = thread === null ? "" : ` in the thread ${JSON.stringify(thread)}`;
  return `The ref ${JSON.stringify(ref)}${where} belongs to memory ${id}, which has other text.`;
}
