/** The notes of some scopes, each with its text and with what may outdate it. */
import type { Memory } from "../../core/memory.ts";
import { steeringOf } from "../../memory/steering.ts";
import { findSuccessors } from "../../recall/note-matches.ts";
import { OUTDATES } from "../../recall/notes/link.ts";
import { isHidden } from "../../recall/steering.ts";
import type { Database } from "../../store/database.ts";
import type { NoteEntry } from "../../store/notes.ts";
import type { SearchIndex } from "../../store/search.ts";
import { addGlosses, type Excerpt, textOf } from "./excerpts.ts";

export interface QuotedNote extends Excerpt {
  note: NoteEntry;
  /** The later note that most probably outdates it. */
  successor?: QuotedNote & { probability: number };
}

/** In order, leaving out notes that a rule hides or whose memory has been erased. */
export async function quoteNotes(
  database: Database,
  scopes: string[],
  index: SearchIndex,
  notes: NoteEntry[],
): Promise<QuotedNote[]> {
  const successions = await findSuccessors(index, notes, OUTDATES);
  const all = [...notes, ...[...successions.values()].map(({ successor }) => successor)];
  const memories = await index.memories(all.map(({ memory }) => memory));
  const { rules } = await steeringOf(database, scopes);
  const quote = (note: NoteEntry): QuotedNote | undefined => {
    const memory: Memory | undefined = memories.get(note.memory);
    const quoted = memory && {
      note,
      memory,
      span: { start: note.start, end: note.end },
      source: note.source,
    };
    return quoted && !isHidden(rules, quoted.memory, textOf(quoted)) ? quoted : undefined;
  };
  const quoted = notes.flatMap((note): QuotedNote[] => {
    const [own, link] = [quote(note), successions.get(note.note)];
    const successor = link && quote(link.successor);
    if (!own) return [];
    if (!link || !successor) return [own];
    const { probability } = link;
    return [{ ...own, outdated: probability >= OUTDATES, successor: { ...successor, probability } }];
  });
  await addGlosses(
    database,
    quoted.flatMap((each) => (each.successor ? [each, each.successor] : [each])),
  );
  return quoted;
}
