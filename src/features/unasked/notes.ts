/** Notes as their owner sees them. */
import type { Memory, Span } from "../../core/memory.ts";
import { markdownSection } from "../../core/text/markdown.ts";
import { LIKELY } from "../../recall/notes/priority.ts";
import type { RecallItem } from "../../recall/types.ts";
import type { Database } from "../../store/database.ts";
import type { NoteSource, NoteStatus } from "../../store/notes.ts";
import { textOf } from "./excerpts.ts";
import { type QuotedNote, quoteNotes } from "./standing.ts";
import { findWithheld } from "./withheld.ts";

export interface Note
  extends Pick<Memory, "id" | "scope" | "at" | "speaker">,
    Pick<RecallItem, "outdatedBy"> {
  /** A verbatim part of the memory that has this `id`. */
  text: string;
  span: Span;
  source: NoteSource;
  status: NoteStatus;
  /** The probability that it will matter later. */
  lasting: number;
  /** A chat model's short explanation of what the note refers to. */
  gloss?: string;
}

/**
 * Lists the notes that may enter a brief, best first. `all` adds outdated and dropped notes, and notes that
 * are not in the user's words.
 */
export async function listNotes(
  database: Database,
  scope: string,
  { limit, all }: { limit: number; all: boolean },
): Promise<Note[]> {
  const index = await database.search([scope], { now: Date.now() });
  // Twice the limit is read, because outdated notes are filtered out afterwards.
  const entries = await index.notes.byPriority(2 * limit);
  const wanted = entries.filter(
    ({ priority, lasting, status }) => priority > 0 || (all && (lasting >= LIKELY || status === "dropped")),
  );
  const notes = await quoteNotes(database, [scope], index, wanted);
  const withholds = await findWithheld(database, [scope]);
  return notes
    .filter((note) => all || !(note.outdated || withholds(note.memory, textOf(note))))
    .slice(0, limit)
    .map(noteFrom);
}

export async function notesOfMemory(database: Database, scope: string, id: string): Promise<Note[]> {
  const index = await database.search([scope], { now: Date.now() });
  const entries = await index.notes.inMemories(await index.keys([id]));
  return (await quoteNotes(database, [scope], index, entries)).map(noteFrom);
}

export function notesAsMarkdown(notes: Note[]): string {
  const items = notes
    .toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .map(({ text, at, gloss }) => `${text} (${[gloss, at.slice(0, 10)].filter(Boolean).join("; ")})`);
  return markdownSection("Standing notes", items);
}

function noteFrom(quoted: QuotedNote): Note {
  const {
    memory: { id, scope, at, speaker },
    note: { source, status, lasting },
    span,
    gloss,
    outdated,
    successor,
  } = quoted;
  const outdatedBy = outdated &&
    successor && { id: successor.memory.id, at: successor.memory.at, text: textOf(successor) };
  return {
    id,
    scope,
    at,
    speaker,
    text: textOf(quoted),
    span,
    source,
    status,
    lasting,
    ...(gloss && { gloss }),
    ...(outdatedBy && { outdatedBy }),
  };
}
