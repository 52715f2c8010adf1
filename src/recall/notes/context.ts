import { keywordsOf } from "../../core/text/analyse.ts";
import type { NoteEntry } from "../../store/notes.ts";
import { unit } from "../../store/quantise.ts";
import type { IndexEntry, SearchIndex } from "../../store/search.ts";

/** The weight of the turn before a note. The note's own message and the reply each weigh 1. */
const TURN_BEFORE = 0.5;
const SOMEONE_ELSE =
  /\b(?:sister|brother|mum|mom|mother|dad|father|parents|friend|colleague|neighbou?r|son|daughter|wife|husband|partner|cousin|aunt|uncle|niece|nephew|gran\w*|team|they|their)\b/i;
const NUMBER = /\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|once|twice|half)\b/i;

/** A note with the turns around it, which often name the subject that it leaves out. */
export interface NoteContext extends Pick<IndexEntry, "speaker" | "thread" | "position"> {
  note: NoteEntry;
  /** The id of its memory. */
  id: string;
  text: string;
  /** In lower case. */
  words: string[];
  /** The keywords among its first words. */
  subject: string;
  hasNumber: boolean;
  /** The first other person that it speaks of, such as "sister". */
  person: string | undefined;
  terms: Set<string>;
  vector: Float32Array | undefined;
  /** The mean of its vector and those of its message, the reply and the turn before. */
  surroundings: Float32Array | undefined;
  surroundingTerms: Set<string>;
}

/** Reads the contexts of notes, each only once. */
export class NoteContexts {
  readonly #index: SearchIndex;
  readonly #known = new Map<number, NoteContext>();

  constructor(index: SearchIndex) {
    this.#index = index;
  }

  /** Returns the notes' contexts in order, skipping any note whose memory has been erased. */
  async of(notes: NoteEntry[]): Promise<NoteContext[]> {
    const unknown = notes.filter(({ note }) => !this.#known.has(note));
    if (unknown.length > 0) await this.#read(unknown);
    return notes.flatMap(({ note }) => this.#known.get(note) ?? []);
  }

  async #read(notes: NoteEntry[]): Promise<void> {
    const index = this.#index;
    const own = await index.entries(notes.map(({ passage }) => passage));
    const entries = [
      ...own,
      ...(await index.around(
        own.map(({ passage }) => passage),
        1,
      )),
    ];
    const memories = await index.memories(entries.map(({ memory }) => memory));
    const noteVectors = await index.notes.vectors(notes.map(({ note }) => note));
    const passageVectors = noteVectors.some(Boolean)
      ? await index.vectors(entries.map(({ passage }) => passage))
      : [];
    const turns = new Map(
      entries.map((entry, place) => {
        const text = memories.get(entry.memory)?.text.slice(entry.start, entry.end) ?? "";
        return [`${entry.thread} ${entry.position}`, { text, vector: passageVectors[place] }];
      }),
    );
    for (const [place, note] of notes.entries()) {
      const [entry, memory] = [
        own.find(({ passage }) => passage === note.passage),
        memories.get(note.memory),
      ];
      if (!entry || !memory) continue;
      const { speaker, thread, position } = entry;
      const [before, message, reply] = [-1, 0, 1].map((step) => turns.get(`${thread} ${position + step}`));
      const text = memory.text.slice(note.start, note.end);
      const vector = noteVectors[place];
      const words = text.toLowerCase().match(/[^\s.,;:!?]+/g) ?? [];
      this.#known.set(note.note, {
        note,
        id: memory.id,
        speaker,
        thread,
        position,
        text,
        words,
        subject: [...termSet(words.slice(0, 3).join(" "))].join(),
        person: SOMEONE_ELSE.exec(text)?.[0].toLowerCase(),
        hasNumber: NUMBER.test(text),
        terms: termSet(text),
        vector,
        surroundings: vector && blendWithTurns(vector, before?.vector, message?.vector, reply?.vector),
        surroundingTerms: termSet([before?.text, message?.text, reply?.text].join("\n")),
      });
    }
  }
}

function termSet(text: string): Set<string> {
  return new Set(keywordsOf(text).map(({ term }) => term));
}

function blendWithTurns(own: Float32Array, ...turns: (Float32Array | undefined)[]): Float32Array {
  const sum = own.slice();
  for (const [place, vector] of turns.entries()) {
    const weight = place === 0 ? TURN_BEFORE : 1;
    if (vector) for (let at = 0; at < sum.length; at++) sum[at] += weight * vector[at];
  }
  return unit(sum);
}
