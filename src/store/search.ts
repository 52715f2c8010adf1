import type { Memory, Passage, Timestamp } from "../core/memory.ts";
import type { NoteIndex } from "./notes.ts";

/**
 * The passages of some scopes that pass a filter. It finds and counts; `recall/` does all the scoring,
 * so that every database ranks alike.
 *
 * Passages are named by numbers that grow in the order of writing. A passage can be erased between
 * two calls, so a look-up by id leaves out what is gone.
 */
export interface SearchIndex {
  /** Counted over the whole of these scopes, whatever the filter, and over no other scope. */
  readonly statistics: { passages: number; terms: number };

  /**
   * The tags of the languages, other than English, that make up at least 2% of one of these scopes' terms.
   */
  readonly languages: string[];

  readonly notes: NoteIndex;

  /** Whether a passage of these scopes passes the filter. */
  allows(passage: number): boolean;

  /** One list for each term, in order. */
  postings(terms: string[]): Promise<Postings[]>;

  /** The passages closest to a vector by cosine, closest first. Those with no vector yet are left out. */
  nearest(vector: Float32Array, limit: number): Promise<Near[]>;

  /** The cosine of each passage with a vector, in order; NaN for one that has no vector yet. */
  similarities(vector: Float32Array, passages: number[]): Promise<Float32Array>;

  /** The stored vector of each passage, at unit length, in order. It reads only these, so it suits a few. */
  vectors(passages: number[]): Promise<(Float32Array | undefined)[]>;

  /** The entries of these passages, in no order. */
  entries(passages: number[]): Promise<IndexEntry[]>;

  /** The entries of the passages up to `radius` places before and after these in their threads, in no order. */
  around(passages: number[], radius: number): Promise<IndexEntry[]>;

  /** The entries of every passage of these memories, given by `IndexEntry.memory`, whatever the filter. */
  entriesOfMemories(keys: number[]): Promise<IndexEntry[]>;

  /** An entry for each of the latest memories before a time, in no order. The filter may leave fewer. */
  latest(before: number, limit: number): Promise<IndexEntry[]>;

  /** The `IndexEntry.memory` of the versions that have these ids, in no order. */
  keys(ids: string[]): Promise<number[]>;

  /** The source passages that pass the filter, for each of these memories, given by `IndexEntry.memory`. */
  sources(keys: number[]): Promise<{ derived: number; passage: number }[]>;

  /** The memories that entries point at, by `IndexEntry.memory`. */
  memories(keys: number[]): Promise<Map<number, Memory>>;
  /** Reads the vectors now, which the first search by meaning would otherwise do. */
  loadVectors(): Promise<void>;
}

/** Where one term occurs: three arrays of one length, by ascending passage. */
export interface Postings {
  /** How many passages of the scopes hold the term, whatever the filter. */
  frequency: number;
  passages: number[];
  /** How often the term occurs in each passage. */
  counts: number[];
  /** How many terms each passage has. */
  lengths: number[];
}

/** Which passages of one scope a search may return. */
export interface Selection {
  /** If true, `passages` lists the allowed passages. If false, it lists the excluded ones. */
  only: boolean;
  passages: Set<number>;
}

/** The vectors of one scope. */
export interface VectorSpace {
  /** At least the `limit` allowed passages that are closest to a unit vector, in no order. */
  nearest(query: Float32Array, limit: number, selection: Selection): Near[] | Promise<Near[]>;
  codes(passages: number[]): Codes | Promise<Codes>;
}

type Codes = (Int8Array | undefined)[];

export interface Near {
  passage: number;
  similarity: number;
}

/** What ranking knows of a passage without reading its text. */
export interface IndexEntry extends Omit<Passage, "terms" | "language"> {
  passage: number;
  memory: number;
  /** Equal for the passages of one thread in one scope. A memory with no thread is a thread of its own. */
  thread: number;
  /** The passage's place in its thread, from 0. A new version starts where the one that it replaces did. */
  position: number;
  /** How many terms the passage has. */
  length: number;
  speaker: string | null;
  kind: string;
  at: Timestamp;
  /** `at`, in milliseconds. */
  time: number;
  pinned: boolean;
}
