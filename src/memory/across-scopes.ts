/**
 * A memory's `sources` must be in its own scope. This module links a memory to a source in another scope, so
 * that erasing the source erases the memory too.
 */
import type { Memory } from "../core/memory.ts";
import type { Erased, Writer } from "../store/database.ts";
import type { RecordCollection } from "../store/records.ts";

type Address = Pick<Memory, "scope" | "id">;

interface Link {
  source: string;
  derived: Address;
}

export function restAcrossScopes({ records }: Writer, derived: Address, source: Address): Promise<void> {
  return records.put(linksFrom(source.scope), derived.id, { source: source.id, derived });
}

/** Erases these memories, and then whatever has lost its source with them, in any scope. */
export async function eraseAcrossScopes(writer: Writer, scope: string, ids: string[]): Promise<Erased> {
  const erased = await writer.erase(scope, ids);
  const links = linksFrom(scope);
  for (const { key, value } of await writer.records.list<Link>(links)) {
    if (await writer.get(scope, value.source)) continue;
    await writer.records.delete(links, key);
    const further = await eraseAcrossScopes(writer, value.derived.scope, [value.derived.id]);
    erased.derived += further.versions + further.derived;
    erased.steps += further.steps;
  }
  return erased;
}

function linksFrom(scope: string): RecordCollection {
  return { scope, collection: "derived-elsewhere" };
}
