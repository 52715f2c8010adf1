/**
 * What is known of notes that cannot be worked out again: who saved a memory, what the user kept or dropped, and what
 * a chat model chose. These are records, so they are exported, and erased with the memories that they rest on.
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
  /** The last that fits a note decides. */
  "note-verdicts": Verdict[];
  /** These replace the notes and links that the classifiers would find. */
  "note-choices": ModelNote[];
  /** By the words of a note, what it refers to. It rests on the turns that it was drawn from. */
  "note-glosses": Record<string, string>;
  /** The exception: each pair of notes has its own key, and its record rests on both. */
  "note-links": StatedLink;
}

export type NoteCollection = keyof NoteRecords;

export function isNoteCollection(collection: string): boolean {
  return collection.startsWith("note-");
}

export function noteCollection(scope: string, collection: NoteCollection): RecordCollection {
  return { scope, collection };
}

/** By the id of the memory. */
export async function readNoteRecords<Name extends NoteCollection>(
  records: Records,
  scope: string,
  collection: Name,
  ids: string[],
): Promise<Map<string, NoteRecords[Name]>> {
  const found =
    ids.length > 0 ? await records.list<NoteRecords[Name]>(noteCollection(scope, collection), ids) : [];
  return new Map(found.map(({ key, value }) => [key, value]));
}

/** With `unlessStated`, what is on record for the pair stands, so that a model never overrules the user. */
export async function saveLink(
  { records, backlog }: Writer,
  scope: string,
  link: StatedLink,
  { unlessStated = false } = {},
): Promise<void> {
  const [shelf, key] = [noteCollection(scope, "note-links"), fingerprint([link.older, link.newer])];
  if (unlessStated && (await records.get(shelf, key))) return;
  const ids = [link.older.id, link.newer.id];
  await records.put(shelf, key, link, ids);
  await backlog.add(scope, "notes", ids);
}
