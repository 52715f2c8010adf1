/**
 * The advisory locks of writers, which last until their transaction ends. A writer holds the store's lock shared and
 * each of its scopes' locks exclusively, or else the store's lock exclusively. Locks are waited for only in sorted
 * order, at the start of a transaction, so writers cannot deadlock.
 */
import { hexDigest } from "../../core/digest.ts";
import type { WrittenScopes } from "../database.ts";

/** "btnk" in ASCII. Advisory locks are local to one database. */
const STORE_LOCK = 0x62746e6b;
/** Postgres's table of locks has room for 64 a connection by default, so a wider write locks the whole store. */
const MOST_SCOPES = 64;

/** Says that a write must be rolled back and begun again, with the lock of one more scope. */
export class ScopeBusy extends Error {
  readonly scope: string;

  constructor(scope: string) {
    super("Another writer holds a scope's lock.");
    this.scope = scope;
  }
}

/** The scopes to lock, in the order in which to lock them. */
export function inLockOrder(scopes: WrittenScopes): WrittenScopes {
  if (scopes === "all") return scopes;
  const distinct = [...new Set(scopes)].sort();
  return distinct.length > MOST_SCOPES ? "all" : distinct;
}

export function lockScript(scopes: WrittenScopes): string {
  if (scopes === "all") return `SELECT pg_advisory_xact_lock(${STORE_LOCK});`;
  const own = scopes.map((scope) => `SELECT pg_advisory_xact_lock(${lockNumber(scope)});`);
  return `SELECT pg_advisory_xact_lock_shared(${STORE_LOCK}); ${own.join(" ")}`;
}

/** A scope is locked by its name, because it has no row before its first write or after its last erasure. */
export function lockNumber(scope: string): bigint {
  return BigInt(`0x${hexDigest(scope, 15)}`);
}
