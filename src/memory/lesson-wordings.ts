/**
 * A lesson outlives an attempt while it rests on another. A wording that only the forgotten attempts gave must
 * still go, from its history and from its current text.
 */
import type { Memory } from "../core/memory.ts";
import { splitIntoPassages } from "../recall/passages.ts";
import type { Row, Version, Writer } from "../store/database.ts";
import { keysFor } from "./draft.ts";
import { LESSON, tallies } from "./retired-lessons.ts";

/** A lesson that has had several wordings. */
export interface RewordedLesson {
  /** Oldest first. */
  versions: Memory[];
  /** The wordings that came with no source, as a person's do. */
  unsourced: Set<string>;
}

/** Call this before an erasure, which removes the links that tell where a wording came from. */
export async function listRewordedLessons(writer: Writer, scope: string): Promise<RewordedLesson[]> {
  const filter = { now: Date.now(), kind: [LESSON], everyVersion: true };
  const all = await writer.list(scope, filter, { limit: Number.MAX_SAFE_INTEGER });
  const lessons: RewordedLesson[] = [];
  for (const first of all.filter(({ replaces, replacedBy }) => replaces === null && replacedBy !== null)) {
    const versions = await writer.versions(scope, first.id);
    const rewordings = versions.filter(({ text }, place) => text !== versions[place - 1]?.text);
    if (rewordings.length === 1) continue;
    const unsourced = new Set<string>();
    for (const { id, text } of rewordings)
      if ((await writer.sources(scope, id)).length === 0) unsourced.add(text);
    lessons.push({ versions, unsourced });
  }
  return lessons;
}

/** What is needed to store a lesson again, without the wordings that have lost their last source. */
export interface Replacement {
  id: string;
  /** Each version's text, by its id. */
  texts: Map<string, string>;
  sources: Map<string, Row["sources"]>;
  tally: unknown;
}

/** Gives each version whose wording must go the nearest wording that stays. Resolves to undefined if none must go. */
export async function planReplacement(
  writer: Writer,
  { versions, unsourced }: RewordedLesson,
): Promise<Replacement | undefined> {
  const [{ scope, id }] = versions;
  if (!(await writer.get(scope, id))) return undefined;
  const sources: Replacement["sources"] = new Map();
  for (const version of versions) sources.set(version.id, await writer.sources(scope, version.id));
  const supported = versions.filter((version) => sources.get(version.id)?.length).map(({ text }) => text);
  const stays = ({ text }: Memory): boolean => unsourced.has(text) || supported.includes(text);
  const fallback = versions.find(stays);
  if (!fallback || versions.every(stays)) return undefined;
  const texts = new Map(
    versions.map((version, place) => [
      version.id,
      (versions.slice(0, place + 1).findLast(stays) ?? fallback).text,
    ]),
  );
  return { id, texts, sources, tally: await writer.records.get(tallies(scope), id) };
}

/** Stores the erased versions of a lesson again, with their ids, votes and counts. */
export async function storeReplacement(
  writer: Writer,
  { id, texts, sources, tally }: Replacement,
  erased: Version[],
): Promise<void> {
  for (const version of erased) {
    const memory = { ...version.memory, text: texts.get(version.memory.id) ?? "" };
    const cited = sources.get(memory.id) ?? [];
    const keys = memory.text === version.memory.text ? version.keys : keysFor(memory, cited);
    await writer.insert({ ...version, memory, keys, sources: cited }, await splitIntoPassages(memory));
  }
  if (tally !== undefined) await writer.records.put(tallies(erased[0].memory.scope), id, tally, [id]);
}
