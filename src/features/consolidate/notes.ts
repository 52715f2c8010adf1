/** The notes that a chat model chooses, and the links that it draws between them. Each note stays a verbatim quote. */
import * as z from "zod/mini";
import { groupBy } from "../../core/batches.ts";
import type { Memory } from "../../core/memory.ts";
import { asData, DATA_NOTICE } from "../../core/prompt.ts";
import { type ModelNote, noteCollection, type Quote, saveLink } from "../../memory/notes/records.ts";
import { overlap } from "../../recall/notes/find.ts";
import { findPasted } from "../../recall/notes/pasted.ts";
import { splitStatements } from "../../recall/notes/statements.ts";
import { isMachine } from "../../recall/speakers.ts";
import type { Chat } from "../../runs/chat.ts";
import { structured } from "../../runs/structured.ts";
import type { Database, Writer } from "../../store/database.ts";
import type { Excerpt } from "./excerpts.ts";

/** A model is shown this many new notes at once, among the best of the earlier ones and those nearest to the new. */
export const NEW_AT_ONCE = 80;
const EARLIER = { best: 120, nearest: 4 };

const INSTRUCTIONS = `You are given numbered notes from one person's history, oldest first. Name each pair in which a note marked NEW makes an earlier one untrue, or is itself made untrue by a later one: the two are about the same thing and cannot both hold now, as with a changed home, job, tool, limit or decision, or a rule that was lifted. ${DATA_NOTICE}

The later note often shares no word with the earlier one, so go by what each means. Notes that add to one another, repeat one another, or tell of separate things do not conflict, and neither does an exception for one occasion. When in doubt, they do not.`;

export interface DatedQuote extends Quote, Pick<Memory, "at" | "speaker"> {
  gloss?: string;
  /** Set if the quote is an assistant's or was pasted, in which case it cannot outdate anything. */
  isHearsay: boolean;
}

export interface ChosenNote extends DatedQuote, ModelNote {
  /** The ids of the memories that the model read beside it, which a gloss may quote. */
  readWith: string[];
}

export interface Change {
  older: Quote;
  newer: Quote;
}

/** The whole sentences that hold a model's quote, so that no quote can leave out a "not". Undefined if it is not there. */
export function locateQuote(
  quote: string,
  { text }: Excerpt,
): { text: string; isPasted: boolean } | undefined {
  const words = quote.match(/[\p{L}\p{N}]+/gu) ?? [];
  const found = words.length > 0 ? new RegExp(words.join(String.raw`[^\p{L}\p{N}]*`), "iu").exec(text) : null;
  if (!found) return undefined;
  const sentences = splitStatements(text).filter((each) =>
    overlap(each, { start: found.index, end: found.index + found[0].length }),
  );
  const span = { start: sentences[0].start, end: sentences[sentences.length - 1].end };
  return {
    text: text.slice(span.start, span.end),
    isPasted: findPasted(text).some((paste) => overlap(paste, span)),
  };
}

/** The scope's notes that some new ones may outdate, outside the memories that are being read. */
export async function earlierNotes(
  database: Database,
  scope: string,
  fresh: Quote[],
  beingRead: Set<string>,
): Promise<DatedQuote[]> {
  const index = await database.search([scope], { now: Date.now() });
  const found = await index.notes.inMemories(await index.keys(fresh.map(({ id }) => id)));
  const notes = await index.notes.byPriority(EARLIER.best + beingRead.size);
  const nearest = [];
  for (const vector of await index.notes.vectors(found.map(({ note }) => note))) {
    if (vector) nearest.push(...(await index.notes.nearest(vector, EARLIER.nearest)));
  }
  const memories = await index.memories([...notes, ...nearest].map(({ memory }) => memory));
  const quote = (entries: typeof notes): DatedQuote[] =>
    entries.flatMap(({ memory: key, start, end, source }) => {
      const memory = memories.get(key);
      if (!memory || beingRead.has(memory.id)) return [];
      const { id, at, speaker, text } = memory;
      return {
        id,
        at,
        speaker,
        text: text.slice(start, end),
        isHearsay: source === "pasted" || source === "assistant",
      };
    });
  const all = [...quote(notes).slice(0, EARLIER.best), ...quote(nearest)];
  return [...new Map(all.map((each) => [`${each.id} ${each.text}`, each])).values()];
}

/** Asks which of the notes that are `shown` outdate which. Those that are also in `fresh` are marked as new. */
export async function changesAmong(
  chat: Chat,
  key: string,
  shown: DatedQuote[],
  fresh: DatedQuote[],
): Promise<Change[]> {
  const notes = shown.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const lines = notes.map((note, place) => {
    const about = note.gloss ? ` (about: ${JSON.stringify(note.gloss)})` : "";
    return `${place + 1}. ${fresh.includes(note) ? "NEW " : ""}${note.at.slice(0, 10)} ${JSON.stringify(note.speaker ?? "note")}: ${JSON.stringify(note.text)}${about}`;
  });
  const number = z.int().check(z.minimum(1), z.maximum(notes.length));
  const { changes } = await structured(chat, key, {
    system: INSTRUCTIONS,
    prompt: asData("notes", lines.join("\n")),
    schema: z.object({ changes: z.array(z.object({ earlier: number, later: number })) }),
  });
  return changes
    .filter(({ earlier, later }) => earlier < later)
    .map(({ earlier, later }) => [notes[earlier - 1], notes[later - 1]])
    .filter(
      ([older, newer]) =>
        older.id !== newer.id && !newer.isHearsay && speakerMayOutdate(older.speaker, newer.speaker),
    )
    .map((pair) => pair.map(({ id, text }) => ({ id, text })))
    .map(([older, newer]) => ({ older, newer }));
}

/**
 * A person can outdate their own words, an assistant's and a note with no speaker, but not another person's.
 */
function speakerMayOutdate(older: string | null, newer: string | null): boolean {
  return older === newer || older === null || newer === null || isMachine(older);
}

/** `judged` are the memories that the model chose notes from. Those in which it found none lose the notes that they had. */
export async function saveNotes(
  writer: Writer,
  scope: string,
  judged: string[],
  notes: ChosenNote[],
  changes: Change[],
): Promise<void> {
  const { records, backlog } = writer;
  const byMemory = groupBy(notes, ({ id }) => id);
  for (const id of judged) {
    const own = byMemory.get(id) ?? [];
    await records.put(
      noteCollection(scope, "note-choices"),
      id,
      own.map(({ text, standing }) => ({ text, standing })),
      [id],
    );
    const glossed = own.filter(({ gloss }) => gloss);
    if (glossed.length === 0) continue;
    const glosses = Object.fromEntries(glossed.map(({ text, gloss }) => [text, gloss]));
    await records.put(noteCollection(scope, "note-glosses"), id, glosses, [
      ...new Set(glossed.flatMap(({ readWith }) => readWith)),
    ]);
  }
  await backlog.add(scope, "notes", judged);
  for (const change of changes)
    await saveLink(writer, scope, { ...change, holds: true }, { unlessStated: true });
}
