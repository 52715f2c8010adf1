/**
 * A memory's `sources` must be in its own scope. This module links a memory to a source in another scope, so
 * that erasing the source erases the memory too.
 */

import type { Memory } from "../core/memory.ts";
import type { Erased, Version, Writer } from "../store/database.ts";
import type { Place } from "../store/forgotten.ts";
import type { RecordCollection } from "../store/records.ts";
import { listRewordedLessons, planReplacement, storeReplacement } from "./lesson-wordings.ts";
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
  const reworded = await listRewordedLessons(writer, scope);
  const places: Place[] = [];
  const erased = await writer.erase(scope, ids, (version) => {
    places.push(...placesOf(version));
    onErase?.(version);
  });
  await writer.forgotten.add(places);
  await eraseElsewhere(writer, scope, erased, onErase);
  for (const lesson of reworded) {
    const replacement = await planReplacement(writer, lesson);
    if (!replacement) continue;
    // The lesson is erased whole, which takes with it all that may quote the wording.
    const own: Version[] = [];
    const { steps } = await writer.erase(scope, [replacement.id], (version) => {
      if (replacement.texts.has(version.memory.id)) own.push(version);
      else onErase?.(version);
    });
    erased.steps += steps;
    erased.derived += own.filter(({ memory }) => replacement.texts.get(memory.id) !== memory.text).length;
    await eraseElsewhere(writer, scope, erased, onErase);
    await storeReplacement(writer, replacement, own);
  }
  return erased;
}

/** Erases what other scopes derived from memories that this one no longer has, and adds it to the counts. */
async function eraseElsewhere(
  writer: Writer,
  scope: string,
  erased: Erased,
  onErase?: (version: Version) => void,
): Promise<void> {
  const links = linksFrom(scope);
  for (const { key, value } of await writer.records.list<Link>(links)) {
    if (await writer.get(scope, value.source)) continue;
    await writer.records.delete(links, key);
    const further = await eraseAcrossScopes(writer, value.derived.scope, [value.derived.id], onErase);
    erased.derived += further.versions + further.derived;
    erased.steps += further.steps;
  }
}

function linksFrom(scope: string): RecordCollection {
  return { scope, collection: "derived-elsewhere" };
}
