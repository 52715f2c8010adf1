import type { Database, WrittenScopes } from "../database.ts";
import type { VectorSpace } from "../search.ts";
import type { Awaitable, Dialect } from "./dialect.ts";
import type { Keywords } from "./keywords.ts";

/**
 * One connection, for the length of one job. Statements are in the SQL that SQLite and Postgres share, and
 * take what differs from `dialect`. Parameters are all `?`, or all `:named` and given as one object.
 */
export interface Sql {
  readonly dialect: Dialect;
  readonly keywords: Keywords;

  /**
   * In a write, takes a scope's lock unless it is held already, and says whether it did: what was read of that scope
   * before may then be stale. If the scope is busy, this throws, and the write is run again. In a read it does nothing.
   */
  lock(scope: string): Awaitable<boolean>;

  /**
   * Runs a statement in a write transaction. A failure may be thrown by a later statement, or by the commit.
   */
  run(sql: string, ...parameters: unknown[]): Awaitable<unknown>;
  /** Runs an INSERT, and gives the new row's id. */
  insert(sql: string, ...parameters: unknown[]): Awaitable<number>;
  row<T>(sql: string, ...parameters: unknown[]): Awaitable<T | undefined>;
  rows<T>(sql: string, ...parameters: unknown[]): Awaitable<T[]>;
  /** The first column of the first row. */
  value<T>(sql: string, ...parameters: unknown[]): Awaitable<T>;
  /** The first column of every row. */
  values<T>(sql: string, ...parameters: unknown[]): Awaitable<T[]>;
  /** An array that the query gathered as JSON: far quicker than many rows, each made into an object. */
  json<T extends unknown[]>(sql: string, ...parameters: unknown[]): Awaitable<T>;

  /** Stores text and its details. Users' content goes only in `bodies` and `vectors`, so it can be erased. */
  addBody(details: object, text: string): Awaitable<number>;
  /** Drops a body. Only an `erased` body needs a scrub: traces of a `superseded` one may stay for a while. */
  dropBody(id: number, why: "erased" | "superseded"): Awaitable<unknown>;
  /** Skips any passage that has meanwhile been erased, or embedded by another process. */
  addVectors(vectors: { passage: number; code: Int8Array }[]): Awaitable<unknown>;
  dropVector(id: number): Awaitable<unknown>;
  dropAllVectors(): Awaitable<unknown>;

  /** What the engine itself finds wrong with its tables, and with the keyword index. */
  damage(): Awaitable<{ record: string[]; indexes: string[] }>;
}

export type Transact = <T>(work: (sql: Sql) => Awaitable<T>) => Promise<T>;

export type Write = <T>(scopes: WrittenScopes, work: (sql: Sql) => Awaitable<T>) => Promise<T>;

/** All that differs between databases. */
export interface Engine
  extends Pick<Database, "location" | "isBackup" | "scrub" | "describe" | "salvage" | "compact" | "close"> {
  /** A read on one snapshot. */
  read: Transact;
  /** A read whose statements need not share a snapshot. */
  glance: Transact;
  /** A write that has its scopes to itself, so within a scope, ids grow in the order of commits. */
  write: Write;
  /** A write that a power cut may undo. */
  writeLazily: Write;
  vectorIndexes?: VectorIndexes;
}

/** Indexes by which the engine searches single scopes itself. Any other scope is scanned in this process. */
export interface VectorIndexes {
  of(scope: number): Promise<VectorSpace | undefined>;
  build(scope: number, dimensions: number): Promise<void>;
  drop(scope: number): Promise<void>;
}
