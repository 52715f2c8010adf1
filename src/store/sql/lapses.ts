/**
 * A derived memory is current only while its sources are. Two columns of its row say when they ended, so that a
 * read need not walk the derivations: `outdated_time` for replacing and retiring, and `lapse_time` for expiry.
 */
import type { Sql } from "./engine.ts";
import { noteAmendment } from "./selections.ts";

/** A retired memory is hidden at every time, and so is what rests on it. */
const ALWAYS = Number.MIN_SAFE_INTEGER;

interface Ends {
  outdated: number | null;
  lapse: number | null;
}

interface SourceEnds extends Ends {
  shared: number;
  expiry: number | null;
}

/** Works out again whether a memory's sources hold, and then those of all that rests on it, even indirectly. */
export async function updateLapses(sql: Sql, lineage: number): Promise<void> {
  await updateLapse(sql, lineage);
  const pending = await dependentsOf(sql, lineage);
  for (const dependent of pending) {
    if (await updateLapse(sql, dependent)) pending.push(...(await dependentsOf(sql, dependent)));
  }
}

async function dependentsOf(sql: Sql, lineage: number): Promise<number[]> {
  const { dialect } = sql;
  const dependents = await sql.rows<{ lineage: number; scope: string }>(
    `SELECT DISTINCT m.lineage, (SELECT name FROM scopes WHERE id = m.scope) AS scope
     FROM memories AS s ${dialect.join("derivations", "d", "d.source = s.key")}
       ${dialect.join("memories", "m", "m.key = d.derived")}
     WHERE s.lineage = ? AND m.lineage != s.lineage`,
    lineage,
  );
  for (const { scope } of dependents) if (await sql.lock(scope)) return dependentsOf(sql, lineage);
  return dependents.map((each) => each.lineage);
}

/** Updates the current version of a memory, and resolves to whether it changed. */
async function updateLapse(sql: Sql, lineage: number): Promise<boolean> {
  const [{ key, scope, pinned, ...before }] = await sql.rows<
    Ends & Record<"key" | "scope" | "pinned", number>
  >(
    `SELECT key, scope, pinned, outdated_time AS outdated, lapse_time AS lapse FROM memories
     WHERE lineage = ? ORDER BY key DESC LIMIT 1`,
    lineage,
  );
  const sources = await readSourceEnds(sql, lineage, key);
  const needed: Ends[] = sources.filter(({ shared }) => !shared);
  // A person vouches for a pinned memory, so it does not need any of its shared sources.
  const alternatives = pinned ? [] : sources.filter(({ shared }) => shared);
  if (alternatives.length > 0) needed.push(lastToEnd(alternatives));
  const outdated = earliest(needed.map((each) => each.outdated));
  const lapse = earliest(needed.map((each) => each.lapse));
  if (outdated === before.outdated && lapse === before.lapse) return false;
  await sql.run("UPDATE memories SET outdated_time = ?, lapse_time = ? WHERE key = ?", outdated, lapse, key);
  await noteAmendment(sql, scope);
  return true;
}

/**
 * Reads when each source of a version ended. The shared sources of its earlier versions count too. A source
 * whose current version has the same text, as after pinning, lasts as long as that version does.
 */
async function readSourceEnds(sql: Sql, lineage: number, key: number): Promise<SourceEnds[]> {
  const { dialect } = sql;
  const sources = await sql.rows<SourceEnds>(
    `SELECT d.shared, c.expires_time AS expiry, c.lapse_time AS lapse,
       CASE WHEN c.retired_at IS NOT NULL THEN ${ALWAYS}
         WHEN c.key = s.key THEN c.outdated_time
         WHEN (SELECT text FROM bodies WHERE id = c.key) = (SELECT text FROM bodies WHERE id = s.key) THEN c.outdated_time
         ELSE s.replaced_time END AS outdated
     FROM memories AS v ${dialect.join("derivations", "d", "d.derived = v.key")}
       ${dialect.join("memories", "s", "s.key = d.source")}
       ${dialect.join("memories", "c", "c.lineage = s.lineage AND c.replaced_by IS NULL")}
     WHERE v.lineage = :lineage AND (v.key = :key OR d.shared = 1) AND s.lineage != :lineage`,
    { lineage, key },
  );
  return sources.map((source) => ({ ...source, lapse: earliest([source.lapse, source.expiry]) }));
}

/** The ends of a group of sources of which any one is enough. */
function lastToEnd(sources: Ends[]): Ends {
  const standing = sources.filter(({ outdated }) => outdated === null);
  return {
    outdated: latest(sources.map(({ outdated }) => outdated)),
    lapse: latest((standing.length > 0 ? standing : sources).map(({ lapse }) => lapse)),
  };
}

/** Here and in `latest`, null is a time that never comes. */
function earliest(times: (number | null)[]): number | null {
  return times.reduce((a, b) => (a === null || b === null ? (a ?? b) : Math.min(a, b)), null);
}

function latest(times: (number | null)[]): number | null {
  return times.reduce((a, b) => (a === null || b === null ? null : Math.max(a, b)));
}
