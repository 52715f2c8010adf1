/**
 * The facts about notes that cannot be recomputed: who saved a memory, what the user kept or dropped, and
 * what a chat model chose. They are records, so they are exported, and erased with their memories.
 */
import { fingerprint } from "../../core/digest.ts";
import type { Writer } from "../../store/database.ts";
import type { RecordCollection, Records } from "../../store/records.ts";

/** A note, by its memory's id and its words. Unlike offsets, the words still fit a later version of the memory. */
export interface Quote {
  id: string;
  text: string;
}

export interface Verdict {
  /** Missing if it is about the whole memory. */
  text?: string;
  status: "kept" | "dropped";
}

export interface ModelNote {
  text: string;
  /** Whether it matters in most conversations. */
  standing: boolean;
}

/** Whether one note outdates another, as the user or a chat model said. */
export interface StatedLink {
  older: Quote;
  newer: Quote;
  holds: boolean;
}

/** The value in each collection. Its key is the id of a memory. */
export interface NoteRecords {
  /** Set for a memory that an agent saved, whatever speaker it named. */
  "note-authors": "agent";
  /** The last verdict that matches a note decides its status. */
  "note-verdicts": Verdict[];
  /** These replace the notes and links that the classifiers would find. */
  "note-choices": ModelNote[];
  /** Maps a note's text to what it refers to. The record depends on the turns that it was drawn from. */
  "note-glosses": Record<string, string>;
  /** Unlike the others, this is keyed by a pair of notes, and each record depends on both their memories. */
  "note-links": StatedLink;
}

export type NoteCollection = keyof NoteRecords;

export function isNoteCollection(collection: string): boolean {
  return collection.startsWith("note-");
}

export function noteCollection(scope: string, collection: NoteCollection): RecordCollection {
  return { scope, collection };
}

/** Reads these memories' records, or all, from a collection, keyed by memory id. */
export async function readNoteRecords<Name extends NoteCollection>(
  records: Records,
  scope: string,
  collection: Name,
  ids: string[] | undefined,
): Promise<Map<string, NoteRecords[Name]>> {
  const found =
    ids?.length !== 0 ? await records.list<NoteRecords[Name]>(noteCollection(scope, collection), ids) : [];
  return new Map(found.map(({ key, value }) => [key, value]));
}

/** With `unlessStated`, an existing record for the pair is kept, so that a model never overrules the user. */
export async function saveLink(
  { records, backlog }: Writer,
  scope: string,
  link: StatedLink,
  { unlessStated = false } = {},
): Promise<void> {
  const [collection, key] = [noteCollection(scope, "note-links"), fingerprint([link.older, link.newer])];
  if (unlessStated && (await records.get(collection, key))) return;
  const ids = [link.older.id, link.newer.id];
  await records.put(collection, key, link, ids);
  await backlog.add(scope, "notes", ids);
}
