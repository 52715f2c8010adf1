/**
 * A memory's `sources` must be in its own scope. This module links a memory to a source in another scope, so
 * that erasing the source erases the memory too.
 */

import type { Memory } from "../core/memory.ts";
import type { Erased, Version, Writer } from "../store/database.ts";
import type { Place } from "../store/forgotten.ts";
import type { RecordCollection } from "../store/records.ts";
import { placesOf } from "./places.ts";

type Address = Pick<Memory, "scope" | "id">;

interface Link {
  source: string;
  derived: Address;
}

export function restAcrossScopes({ records }: Writer, derived: Address, source: Address): Promise<void> {
  return records.put(linksFrom(source.scope), derived.id, { source: source.id, derived });
}

/** Erases these memories, and then whatever has lost its source with them, in any scope. Their places are recorded. */
export async function eraseAcrossScopes(
  writer: Writer,
  scope: string,
  ids: string[],
  onErase?: (version: Version) => void,
): Promise<Erased> {
  const places: Place[] = [];
  const erased = await writer.erase(scope, ids, (version) => {
    places.push(...placesOf(version));
    onErase?.(version);
  });
  await writer.forgotten.add(places);
  const links = linksFrom(scope);
  for (const { key, value } of await writer.records.list<Link>(links)) {
    if (await writer.get(scope, value.source)) continue;
    await writer.records.delete(links, key);
    const further = await eraseAcrossScopes(writer, value.derived.scope, [value.derived.id], onErase);
    erased.derived += further.versions + further.derived;
    erased.steps += further.steps;
  }
  return erased;
}

function linksFrom(scope: string): RecordCollection {
  return { scope, collection: "derived-elsewhere" };
}
