import type { Span } from "../core/memory.ts";

/** For each topic, the probability that a text is about it. Only the top few are listed, likeliest first. */
export type Topics = Record<string, number>;

/** Whose words a note holds. `pasted` is part of a user's message that they did not write. */
export type NoteSource = "user" | "pasted" | "assistant" | "other";

/** A note was `found` by the classifiers, `chosen` by a chat model, or `kept` or `dropped` by the user. */
export type NoteStatus = "found" | "chosen" | "kept" | "dropped";

/** A span of a memory that will probably matter later. Its probabilities are the heads of `notes/classifier.ts`. */
export interface NoteScores extends Span {
  lasting: number;
  standing: number;
  change: number;
  replaceable: number;
  topics: Topics;
  source: NoteSource;
  /** Set if its memory was saved on purpose, and not captured from a conversation. */
  saved: boolean;
  status: NoteStatus;
}

export interface FoundNote extends NoteScores {
  vector?: Float32Array;
}

export interface NewNote extends FoundNote {
  /** How much it deserves a place in a brief. It is 0 for a note that may not enter one. */
  priority: number;
}

export interface NoteEntry extends NoteScores, Pick<NewNote, "priority"> {
  note: number;
  /** The memory's key, as in `IndexEntry`. `passage` is the passage in which the note starts. */
  memory: number;
  passage: number;
  time: number;
}

/** One note outdates another with this probability. */
export interface NoteLink {
  older: number;
  newer: number;
  probability: number;
}

/** The notes of a search's scopes. Like passages, they can be made again from the memories and their records. */
export interface NoteIndex {
  /** The notes of these memories, given by `IndexEntry.memory`, whatever the filter. */
  inMemories(memories: number[]): Promise<NoteEntry[]>;
  /** The notes that pass the filter and are closest to a vector. */
  nearest(vector: Float32Array, limit: number): Promise<NoteEntry[]>;
  /**
   * Like `nearest`, but searches only the few thousand notes stored around `note`, or else the newest. This
   * keeps the time to link every note linear.
   */
  nearestAround(note: number | undefined, vector: Float32Array, limit: number): Promise<NoteEntry[]>;
  /** For each topic, up to `limit` of the newest notes that pass the filter and are chiefly about it. */
  onTopics(topics: string[], limit: number): Promise<NoteEntry[]>;
  /** The notes that pass the filter, by descending priority and then newest first. */
  byPriority(limit: number): Promise<NoteEntry[]>;
  /** The stored vector of each note, at unit length, in order. */
  vectors(notes: number[]): Promise<(Float32Array | undefined)[]>;
  /** The cosine of each note with a vector, in order; NaN for one that has no vector. */
  similarities(vector: Float32Array, notes: number[]): Promise<Float32Array>;
  /**
   * The notes that may outdate these. Each is current at the search's time, but may fail its other filters.
   */
  successors(notes: number[]): Promise<(NoteLink & { successor: NoteEntry })[]>;
}

/** Changes notes and links, within a write transaction. */
export interface NoteWriter {
  /** Replaces a memory's notes. Their links go too, and the memories at the newer end are queued to be linked again. */
  replace(memory: number, notes: NewNote[]): Promise<void>;
  /** Replaces the links in which a note of this memory is the newer. A link to a note that is gone is skipped. */
  link(memory: number, links: NoteLink[]): Promise<void>;
}
