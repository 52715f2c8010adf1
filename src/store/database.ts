import type { Filter, Memory, Passage, Source, Span, Timestamp } from "../core/memory.ts";
import type { Backlog } from "./backlog.ts";
import type { Forgotten } from "./forgotten.ts";
import type { Journal } from "./journal.ts";
import type { NoteWriter } from "./notes.ts";
import type { Records } from "./records.ts";
import type { Row, Version } from "./row.ts";
import type { ScopeNames } from "./scope-names.ts";
import type { SearchIndex } from "./search.ts";

export type { Row, ScopeNames, Version };

export interface DatabaseOptions {
  /** How long to wait for a store that another process has locked. */
  lockPatienceMs?: number;
  /** Search only this many of a scope's vectors, for a process that has no time to read them all. */
  newestVectors?: number;
}

/** The scopes that a write locks. `"all"` holds up every other writer, so it is for the store's upkeep alone. */
export type WrittenScopes = readonly string[] | "all";

/** The interface to a database. It only stores and finds data: the rules belong to higher layers. */
export interface Database {
  /** The store's path or URL, without any password. */
  readonly location: string;
  /** Whether the file was a backup when it was opened. */
  readonly isBackup?: boolean;

  /** Runs `work` on one snapshot. `work` must await nothing but calls on the reader. */
  read<T>(work: (reader: Reader) => Promise<T>): Promise<T>;

  /**
   * Runs `work` in a durable transaction, while nothing else writes to `scopes`. Name each scope whose contents
   * decide what is written. A change to any other scope, or a look-up of a memory or run there, locks that scope
   * too, and if it is busy, `work` is rolled back and run again. So `work` must await nothing but calls on the
   * writer, and have no effect but through it.
   */
  write<T>(scopes: WrittenScopes, work: (writer: Writer) => Promise<T>): Promise<T>;

  search(scopes: string[], filter: Filter): Promise<SearchIndex>;

  readonly vectors: Vectors;

  /**
   * Removes the last traces of erased records from the files. Resolves to `pending` if another reader blocks
   * the scrub: call it again then.
   */
  scrub(): Promise<Erasure>;

  describe(): Promise<Description>;

  /** Describes the faults in the stored data (`record`), and in the indexes that are built from it. */
  verify(): Promise<{ record: string[]; indexes: string[] }>;

  /**
   * Rewrites a damaged store from the tables that can be read. Its indexes must then be rebuilt. Resolves to
   * false, having changed nothing, if part of the record is lost.
   */
  salvage(): Promise<boolean>;

  /** Frees the disk space of erased records. Writers wait meanwhile. */
  compact(): Promise<void>;

  close(): Promise<void>;
}

/**
 * `erased`: text, details and vectors are gone from the store's files. `pending`: nothing can read them any more,
 * but another reader delays the scrub, which finishes by itself. `deleted`: nothing can read
 * them any more, but Postgres keeps bytes in its pages, its log and its backups until it reuses or drops those.
 */
export type Erasure = "erased" | "pending" | "deleted";

export interface Reader {
  /** Any version by its id, whether current, replaced, retired or expired. */
  get(scope: string, id: string): Promise<Memory | undefined>;
  /** The same, with all that is stored beside it. */
  row(scope: string, id: string): Promise<Row | undefined>;
  /** Every version of the memory that this id is a version of, oldest first. */
  versions(scope: string, id: string): Promise<Memory[]>;
  /** The newest version of the memory that this id is a version of. */
  current(scope: string, id: string): Promise<Memory | undefined>;
  /** Those of `ids` that are versions of the same memory as `id`, oldest first. */
  versionsAmong(scope: string, id: string, ids: string[]): Promise<string[]>;
  /** Whether this very version was written with this key. */
  hasKey(scope: string, id: string, key: string): Promise<boolean>;
  /** The newest version that was written with this key. */
  lastWithKey(scope: string, key: string): Promise<Memory | undefined>;
  /** Every version that was written with this key, oldest first. */
  withKey(scope: string, key: string): Promise<Memory[]>;
  /** Newest first, beginning after the memory with the id `after`. */
  list(scope: string, filter: Filter, page: { limit: number; after?: string }): Promise<Memory[]>;
  count(scope: string, filter: Filter): Promise<number>;
  /** The scopes that hold memories, among these or all, in the order of their names. */
  scopes(among?: ScopeNames, page?: { limit?: number; after?: string }): Promise<string[]>;
  /** Every version, in the order of writing. Pass `next` back as `cursor` until a page is empty. */
  scan(scope: string, page: { limit: number; cursor: number }): Promise<{ rows: Row[]; next: number }>;
  /** The sources that a version was derived from. */
  sources(scope: string, id: string): Promise<Source[]>;
  /** The versions that were derived directly from this version, in the order of writing. */
  derived(scope: string, id: string): Promise<Memory[]>;
  readonly journal: Journal;
  readonly records: Records;
  readonly backlog: Backlog;
  readonly forgotten: Forgotten;
}

export interface Writer extends Reader {
  readonly notes: NoteWriter;
  /**
   * Adds a version, queues the search for its notes, and returns its passages' ids. The version that it
   * replaces, and its sources, must already be stored.
   */
  insert(row: Row, passages: Passage[]): Promise<number[]>;
  /**
   * Gives a stored version more sources. One in another scope only decides whether the version is current: it is
   * not listed or exported as a source, and erasing it does not erase the version.
   */
  restOn(scope: string, id: string, sources: Pick<Memory, "scope" | "id">[]): Promise<void>;
  /** Records that a memory was said at one more time. */
  repeat(scope: string, id: string, at: Timestamp): Promise<void>;
  setRetired(scope: string, id: string, at: Timestamp | null): Promise<void>;
  /**
   * Erases these memories with all their versions, and everything derived from them, even indirectly.
   * `onErase` is told of each version that goes.
   */
  erase(scope: string, ids: string[], onErase?: (version: Version) => void): Promise<Erased>;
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
  /** For display only, because one model may have several names. */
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
  /** The profiles of these scopes, or of all. Scopes that have never been written to are left out. */
  profiles(scopes: string[] | undefined): Promise<ScopeProfile[]>;
  /** Drops every vector and every scope's own embedder, unless this is the store's embedder already. */
  adopt(embedder: EmbedderIdentity): Promise<void>;
  /** Gives a scope its own embedder, or the store's again. Its vectors are dropped, unless nothing changes. */
  adoptInScope(scope: string, embedder: EmbedderIdentity | undefined): Promise<void>;
  /** From now on, has the database search this scope by an approximate index. Writers go on meanwhile. */
  index(scope: string): Promise<void>;
  /** Passages of a scope that have no vector. */
  missing(scope: string, limit: number): Promise<Unembedded[]>;
  /** The scopes, among these or all, that have passages with no vector. */
  scopesMissing(scopes: string[] | undefined): Promise<string[]>;
  countMissing(scopes: string[] | undefined): Promise<number>;
  /**
   * Saves vectors. If the store has no embedder yet, it adopts this one. Throws a conflict if the scope uses
   * a different embedder.
   */
  save(
    scope: string,
    embedder: EmbedderIdentity,
    vectors: { passage: number; vector: Float32Array }[],
  ): Promise<void>;
}

export interface Unembedded extends Span {
  passage: number;
  memory: Pick<Memory, "text" | "speaker" | "kind" | "metadata">;
}

export interface Description {
  engine: string;
  formatVersion: number;
  bytes: number;
  /** Whether erased records have left traces that `scrub` has yet to remove. */
  scrubPending: boolean;
}
