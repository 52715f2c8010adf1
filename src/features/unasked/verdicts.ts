/** The user's permanent overrides of notes: keeping or dropping a note, and linking or unlinking two. */
import { BethinkError, noSuchMemory } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Memory } from "../../core/memory.ts";
import { noteCollection, type Quote, saveLink, type Verdict } from "../../memory/notes/records.ts";
import type { MemoryServices } from "../../memory/services.ts";
import { type Note, notesOfMemory } from "./notes.ts";

/** A memory's notes, or with `quote` the one note that holds those words. */
export interface Target {
  scope: string;
  id: string;
  quote?: string;
}

/** Keeps or drops the target's notes, and returns the memory's updated notes. */
export async function judgeNotes(
  services: MemoryServices,
  target: Target,
  status: Verdict["status"],
): Promise<Note[]> {
  const { scope } = target;
  const { memory, quotes } = await resolve(services, target, status === "kept");
  const dropsAll = status === "dropped" && target.quote === undefined;
  const verdicts: Verdict[] = dropsAll ? [{ status }] : quotes.map(({ text }) => ({ text, status }));
  await services.database.write([scope], async ({ records, backlog }) => {
    const collection = noteCollection(scope, "note-verdicts");
    const earlier = (await records.get<Verdict[]>(collection, memory.id)) ?? [];
    const untouched = earlier.filter(
      ({ text }) => !dropsAll && !verdicts.some((verdict) => verdict.text === text),
    );
    await records.put(collection, memory.id, [...untouched, ...verdicts], [memory.id]);
    await backlog.add(scope, "notes", [memory.id]);
  });
  return refreshed(services, memory);
}

export async function linkNotes(services: MemoryServices, older: Target, by: string): Promise<Note[]> {
  const { scope } = older;
  const [before, after] = [
    await resolve(services, older, true),
    await resolve(services, { scope, id: by }, true),
  ];
  if (before.memory.id === after.memory.id || Date.parse(after.memory.at) < Date.parse(before.memory.at)) {
    throw new BethinkError(
      "invalid",
      `Memory ${by} was not said after ${older.id}, so it cannot outdate it.`,
    );
  }
  // The link points to the newer memory's most probable note.
  const [newer] = after.quotes;
  await services.database.write([scope], async (writer) => {
    for (const quote of before.quotes) await saveLink(writer, scope, { older: quote, newer, holds: true });
  });
  return refreshed(services, before.memory);
}

/** Makes a memory's outdated notes current again, whatever has outdated them so far. */
export async function unlinkNotes(services: MemoryServices, target: Target): Promise<Note[]> {
  const { scope } = target;
  const { database } = services;
  const { memory, quotes } = await resolve(services, target, false);
  const index = await database.search([scope], { now: Date.now() });
  const textOf = ({ text }: Memory, { start, end }: { start: number; end: number }): string =>
    text.slice(start, end);
  const notes = (await index.notes.inMemories(await index.keys([memory.id]))).filter((note) =>
    quotes.some(({ text }) => text === textOf(memory, note)),
  );
  const links = await index.notes.successors(notes.map(({ note }) => note));
  if (links.length === 0)
    throw new BethinkError("conflict", `Nothing outdates a note of memory ${memory.id}.`);
  const later = await index.memories(links.map(({ successor }) => successor.memory));
  await database.write([scope], async (writer) => {
    for (const { older, successor } of links) {
      const [note, newer] = [notes.find((each) => each.note === older), later.get(successor.memory)];
      if (!note || !newer) continue;
      const pair = {
        older: { id: memory.id, text: textOf(memory, note) },
        newer: { id: newer.id, text: textOf(newer, successor) },
      };
      await saveLink(writer, scope, { ...pair, holds: false });
    }
  });
  return refreshed(services, memory);
}

/**
 * Finds the target's current version and quotes, likeliest first. `mayAdd` allows text that is not yet a
 * note.
 */
async function resolve(
  services: MemoryServices,
  { scope, id, quote }: Target,
  mayAdd: boolean,
): Promise<{ memory: Memory; quotes: Quote[] }> {
  const memory = await services.database.read((reader) => reader.current(scope, id));
  if (!memory) throw noSuchMemory(scope, id);
  if (quote !== undefined && !memory.text.includes(quote)) {
    throw new BethinkError(
      "invalid",
      `Memory ${memory.id} does not hold the words ${JSON.stringify(quote)}.`,
    );
  }
  const notes = (await refreshed(services, memory)).filter(({ text }) => text.includes(quote ?? ""));
  const likely = notes
    .sort((a, b) => b.lasting - a.lasting)
    .filter(({ lasting }, place) => !mayAdd || place === 0 || lasting >= 0.5);
  const texts = likely.length > 0 ? likely.map(({ text }) => text) : [quote ?? memory.text.trim()];
  if (mayAdd && texts[0].length > LIMITS.note) {
    throw new BethinkError(
      "invalid",
      `A note has at most ${LIMITS.note} characters. Quote the words of memory ${memory.id} that you mean.`,
    );
  }
  return { memory, quotes: texts.map((text) => ({ id: memory.id, text })) };
}

async function refreshed({ database, upkeep }: MemoryServices, { scope, id }: Memory): Promise<Note[]> {
  await upkeep.finish([scope]);
  return notesOfMemory(database, scope, id);
}
