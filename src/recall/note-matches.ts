/** The part of a search that looks at notes: it proposes passages by their notes, and gives every candidate's notes. */
import type { NoteEntry, NoteLink, Topics } from "../store/notes.ts";
import type { IndexEntry, SearchIndex } from "../store/search.ts";
import { isBefore } from "./notes/link.ts";

/** How many notes are proposed by meaning, and by each of the query's likeliest topics. */
const NEAREST = 40;
const TOPICS = 3;
const ON_EACH_TOPIC = 6;
/** A chain of successors is followed for at most this many links. */
const LONGEST_CHAIN = 12;

export interface NoteMatch extends NoteEntry {
  /** Its cosine with the query, or NaN. */
  similarity: number;
}

export async function proposeByNotes(
  index: SearchIndex,
  vector: Float32Array | undefined,
  topics: Topics,
): Promise<number[]> {
  const notes = [
    ...(vector ? await index.notes.nearest(vector, NEAREST) : []),
    ...(await index.notes.onTopics(Object.keys(topics).slice(0, TOPICS), ON_EACH_TOPIC)),
  ];
  return notes.map(({ passage }) => passage);
}

/** By passage, the notes that start in it. */
export async function matchNotes(
  index: SearchIndex,
  entries: IndexEntry[],
  vector: Float32Array | undefined,
): Promise<Map<number, NoteMatch[]>> {
  const notes = await index.notes.inMemories([...new Set(entries.map(({ memory }) => memory))]);
  const similarities =
    vector &&
    (await index.notes.similarities(
      vector,
      notes.map(({ note }) => note),
    ));
  const byPassage = new Map<number, NoteMatch[]>();
  for (const [place, note] of notes.entries()) {
    const match = Object.assign(note, { similarity: similarities?.[place] ?? Number.NaN });
    byPassage.set(note.passage, [...(byPassage.get(note.passage) ?? []), match]);
  }
  return byPassage;
}

export type Succession = Pick<NoteLink, "probability"> & { successor: NoteEntry };

/**
 * By note, the later note that most probably outdates it. Where that one is outdated in its turn by a link of at least
 * `least`, the chain is followed to its end, and keeps the probability of its first link.
 */
export async function findSuccessors(
  index: SearchIndex,
  notes: NoteEntry[],
  least: number,
): Promise<Map<number, Succession>> {
  const known = new Map(notes.map((note) => [note.note, note]));
  const next = new Map<number, Succession>();
  for (let step = 0, asked = [...known.keys()]; asked.length > 0 && step < LONGEST_CHAIN; step++) {
    const links = await index.notes.successors(asked);
    asked = [];
    for (const { older, probability, successor } of links.sort((a, b) => b.probability - a.probability)) {
      // A statement that was said again after its successor holds again.
      if (next.has(older) || !isBefore(known.get(older) as NoteEntry, successor)) continue;
      next.set(older, { probability, successor });
      if (!known.has(successor.note)) asked.push(successor.note);
      known.set(successor.note, successor);
    }
  }
  const last = (note: NoteEntry): NoteEntry => {
    const link = next.get(note.note);
    return link && link.probability >= least ? last(link.successor) : note;
  };
  return new Map(
    [...next].map(([older, { probability, successor }]) => [
      older,
      { probability, successor: last(successor) },
    ]),
  );
}
