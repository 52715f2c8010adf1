import type { Filter, Memory, Passage, Source, Span, Timestamp } from "../core/memory.ts";
import type { Backlog } from "./backlog.ts";
import type { Journal } from "./journal.ts";
import type { NoteWriter } from "./notes.ts";
import type { Records } from "./records.ts";
import type { Row } from "./row.ts";
import type { SearchIndex } from "./search.ts";

export type { Row };

/** What the rest of the product asks of a database. It keeps and finds; the rules live above it. */
export interface DatabaseOptions {
  /** How long to wait for a store that another process has locked. */
  lockPatienceMs?: number;
  /** Search only this many of a scope's vectors, for a process that has no time to read them all. */
  newestVectors?: number;
}

export interface Database {
  /** Where the store is, safe to show. */
  readonly location: string;

  /** Runs `work` on one snapshot. It must await nothing but its argument. */
  read<T>(work: (reader: Reader) => Promise<T>): Promise<T>;

  /** Runs `work` alone among writers, all or nothing, durably. It must await nothing but its argument. */
  write<T>(work: (writer: Writer) => Promise<T>): Promise<T>;

  search(scopes: string[], filter: Filter): Promise<SearchIndex>;

  readonly vectors: Vectors;

  /**
   * Removes the last traces of erased records from the files, in steps that leave room for writers.
   * It is `pending` if traces remain at `deadline` or behind another reader: call it again.
   */
  scrub(deadline: number): Promise<Erasure>;

  describe(): Promise<Description>;

  /** What is wrong with the record and with the indexes made from it, for a person to read. */
  verify(): Promise<{ record: string[]; indexes: string[] }>;

  /** Gives the space of erased records back. Writers wait meanwhile. */
  compact(): Promise<void>;

  close(): Promise<void>;
}

/**
 * `erased`: text, details and vectors are gone from the store's files. `pending`: nothing can read them any more,
 * but another reader or the store's size delays the scrub, which finishes by itself. `deleted`: nothing can read
 * them any more, but Postgres keeps bytes in its pages, its log and its backups until it reuses or drops those.
 */
export type Erasure = "erased" | "pending" | "deleted";

export interface Reader {
  /** Any version by its id, whether current, replaced, retired or expired. */
  get(scope: string, id: string): Promise<Memory | undefined>;
  /** Every version of the memory that has this one, oldest first. */
  versions(scope: string, id: string): Promise<Memory[]>;
  /** Every version that was written with this key, oldest first. */
  withKey(scope: string, key: string): Promise<Memory[]>;
  /** Newest first, beginning after the memory with the id `after`. */
  list(scope: string, filter: Filter, page: { limit: number; after?: string }): Promise<Memory[]>;
  count(scope: string, filter: Filter): Promise<number>;
  scopes(): Promise<string[]>;
  /** Every version, in the order of writing. Pass `next` back as `cursor` until a page is empty. */
  scan(scope: string, page: { limit: number; cursor: number }): Promise<{ rows: Row[]; next: number }>;
  /** What one version rests on. */
  sources(scope: string, id: string): Promise<Source[]>;
  /** The versions that rest directly on this one, in the order of writing. */
  derived(scope: string, id: string): Promise<Memory[]>;
  readonly journal: Journal;
  readonly records: Records;
  readonly backlog: Backlog;
}

export interface Writer extends Reader {
  readonly notes: NoteWriter;
  /**
   * Adds a version, queues the search for its notes, and gives its passages' ids. The version that it replaces, and its
   * sources, must be there.
   */
  insert(row: Row, passages: Passage[]): Promise<number[]>;
  /** Records that a memory was said at one more time. */
  repeat(scope: string, id: string, at: Timestamp): Promise<void>;
  setRetired(scope: string, id: string, at: Timestamp | null): Promise<void>;
  /** Erases these memories with all their versions, and whatever rests on them, however indirectly. */
  erase(scope: string, ids: string[]): Promise<Erased>;
  /** Replaces a memory's index entries. A passage that has the same span as before keeps its vector. */
  reindex(scope: string, id: string, passages: Passage[]): Promise<void>;
  /** Drops index entries that belong to no memory, and counts each scope's statistics afresh. */
  repairIndexes(): Promise<void>;
}

/** Counts of stored versions and journal steps. */
export interface Erased {
  versions: number;
  derived: number;
  steps: number;
}

export interface EmbedderIdentity {
  id: string;
  /** For people only: one model may go by several names. */
  name?: string;
  dimensions: number;
}

/** What decides which embedder a scope should have. */
export interface ScopeProfile {
  name: string;
  /** The embedder that its vectors come from, if that is not the store's. */
  embedder: EmbedderIdentity | undefined;
  passages: number;
  /** How many terms it holds, and how many of them are in passages that are not in English. */
  terms: number;
  foreignTerms: number;
}

/**
 * The vectors of a store. Those of one scope all come from one embedder: the store's, unless the scope has its own.
 * They can be made again, so a crash may lose some.
 */
export interface Vectors {
  embedder(): Promise<EmbedderIdentity | undefined>;
  /** Of these scopes or of all, leaving out those that have never been written to. */
  profiles(scopes: string[] | undefined): Promise<ScopeProfile[]>;
  /** Drops every vector and every scope's own embedder, unless this is the store's embedder already. */
  adopt(embedder: EmbedderIdentity): Promise<void>;
  /** Gives a scope its own embedder, or the store's again. Its vectors are dropped, unless nothing changes. */
  adoptInScope(scope: string, embedder: EmbedderIdentity | undefined): Promise<void>;
  /** From now on, has the database search this scope by an approximate index. Writers go on meanwhile. */
  index(scope: string): Promise<void>;
  /** Passages of a scope that have no vector. */
  missing(scope: string, limit: number): Promise<Unembedded[]>;
  /** The scopes, among these or all, that have such passages. */
  scopesMissing(scopes: string[] | undefined): Promise<string[]>;
  countMissing(scopes: string[] | undefined): Promise<number>;
  /** The first embedder to save becomes the store's. One that is not the scope's is a conflict. */
  save(
    scope: string,
    embedder: EmbedderIdentity,
    vectors: { passage: number; vector: Float32Array }[],
  ): Promise<void>;
}

export interface Unembedded extends Span {
  passage: number;
  memory: Pick<Memory, "text" | "speaker">;
}

export interface Description {
  engine: string;
  formatVersion: number;
  bytes: number;
  /** Whether erased records have left traces that `scrub` has yet to remove. */
  scrubPending: boolean;
}
