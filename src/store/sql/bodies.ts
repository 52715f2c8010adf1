import { hexDigest } from "../../core/digest.ts";
import { noSuchMemory } from "../../core/errors.ts";
import type { Sql } from "./engine.ts";

/** A key may name a user's file or task, so an index holds only its digest. */
export function digestOf(key: string): string {
  return hexDigest(key, 32);
}

/** Records that a body was derived from a memory. */
export async function derive(sql: Sql, derived: number, scope: string, id: string): Promise<void> {
  // The lock keeps the memory from being erased before the link is committed.
  await sql.lock(scope);
  const source = await sql.value<number | undefined>(
    "SELECT key FROM memories WHERE scope = (SELECT id FROM scopes WHERE name = ?) AND id = ?",
    [scope, id],
  );
  if (source === undefined) throw noSuchMemory(scope, id);
  await sql.run(
    `INSERT INTO derivations (derived, source) SELECT CAST(:derived AS BIGINT), CAST(:source AS BIGINT)
     WHERE NOT EXISTS (SELECT 1 FROM derivations WHERE source = :source AND +derived = :derived)`,
    { derived, source },
  );
}

/** Drops a body, with every link to or from it. */
export async function discard(sql: Sql, id: number, why: "erased" | "superseded"): Promise<void> {
  await sql.run("DELETE FROM derivations WHERE derived = :id OR source = :id", { id });
  await sql.dropBody(id, why);
}
