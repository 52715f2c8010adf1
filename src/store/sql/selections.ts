import { fingerprint } from "../../core/digest.ts";
import type { Filter } from "../../core/memory.ts";
import { Recent } from "../recent.ts";
import type { Selection } from "../search.ts";
import { isExcepted, MAY_END, narrows, passes } from "./conditions.ts";
import type { Dialect } from "./dialect.ts";
import type { Sql } from "./engine.ts";
import { keysPassing, planMatching } from "./matching.ts";

const CACHED_PASSAGES = 2_000_000;
/** The fixed cost of caching a selection, counted in passages. */
const OVERHEAD = 100;

export interface SelectedScope {
  id: number;
  passages: number;
  terms: number;
  /** The space-separated tags of the languages that make up at least 2% of the scope's terms. */
  languages: string | null;
  selection: Selection;
}

interface ScopeRow extends Omit<SelectedScope, "selection">, Pick<Cached, "edition" | "last"> {
  incarnation: string;
}

interface Cached extends Selection {
  /** Grows with every change to the scope, except the addition of a memory or version. */
  edition: number;
  /** The key of the scope's last memory when the selection was brought up to date. */
  last: number;
  /** The selection is valid while the clock is in this range, because no allowed memory expires within it. */
  since: number;
  until: number;
}

/** Selects the versions that were written after the key `:last`, and those that they replaced. */
function writtenSince(dialect: Dialect): string {
  const isAdded = "added.scope = :scope AND added.key > :last";
  const replaced = dialect.join("memories", "v", "v.scope = added.scope AND v.id = added.replaces");
  return `m.key ${dialect.inQuery(
    `SELECT key FROM memories AS added WHERE ${isAdded}
     UNION ALL SELECT v.key FROM memories AS added ${replaced} WHERE ${isAdded}`,
  )}`;
}

/**
 * Caches the selections of recent filters, and updates them with every process's writes at each use. For a
 * filter with conditions, the selection lists the passages that pass. Otherwise it lists the passages that
 * were replaced, retired or have expired.
 */
export class Selections {
  readonly #cache = new Recent<string, Cached>(CACHED_PASSAGES);

  async of(sql: Sql, names: string[], filter: Filter): Promise<SelectedScope[]> {
    const { dialect } = sql;
    const scopes = await sql.rows<ScopeRow>(
      `SELECT id, passages, terms, ${dialect.incarnation} AS incarnation, generation + amendments AS edition,
         coalesce((SELECT key FROM memories WHERE scope = scopes.id ORDER BY key DESC LIMIT 1), 0) AS last,
         (SELECT string_agg(language, ' ') FROM languages WHERE scope = scopes.id AND 50 * terms >= scopes.terms) AS languages
       FROM scopes WHERE name ${dialect.inList("?")}`,
      dialect.list(names),
    );
    const selected: SelectedScope[] = [];
    for (const scope of scopes) {
      const key = fingerprint([scope.incarnation, scope.id, { ...filter, now: undefined }]);
      const selection = await this.#cache.update(key, async (old) => {
        const value = await refresh(sql, scope, filter, old);
        return { value, size: value.passages.size + OVERHEAD };
      });
      selected.push({ ...scope, selection });
    }
    return selected;
  }
}

/** Invalidates a scope's cached selections. Call it when a memory is repeated, retired or reinstated. */
export async function noteAmendment(sql: Sql, scope: number): Promise<void> {
  await sql.run("UPDATE scopes SET amendments = amendments + 1 WHERE id = ?", scope);
}

async function refresh(sql: Sql, scope: ScopeRow, filter: Filter, old?: Cached): Promise<Cached> {
  const { dialect } = sql;
  const { edition, last } = scope;
  const now = filter.asOf ?? filter.now;
  const isValid = old && old.edition >= edition && old.since <= now && now < old.until;
  if (isValid && last <= old.last) return old;
  const { groups, test } = await planMatching(sql, scope.id, filter);
  const { clause, parameters: own } = passes(dialect, filter, groups, isValid ? "few" : "all");
  const parameters = { ...own, scope: scope.id, last: old?.last };
  const findPassing = async (among: string): Promise<unknown> =>
    test && dialect.list(await keysPassing(sql, { clause: `${among} AND ${clause}`, parameters }, test));
  if (isValid) {
    const written = writtenSince(dialect);
    // Postgres makes a hash table of a subquery, but would search a list from its start for each row.
    const isPassing = `CAST(m.key AS TEXT) IN (SELECT CAST(value AS TEXT) FROM ${dialect.listTable(":passing")})`;
    const passing = await findPassing(written);
    await updateSelection(sql, old, written, test ? isPassing : clause, { ...parameters, passing });
    return Object.assign(old, { last, since: now });
  }
  const only = narrows(filter);
  const fresh: Cached = { only, passages: new Set(), edition, last, since: now, until: Infinity };
  const [among, allowedIf] = only ? [clause, "TRUE"] : [MAY_END, clause];
  const passing = await findPassing("m.scope = :scope");
  const selected = test ? `m.key ${dialect.inList(":passing")}` : `m.scope = :scope AND ${among}`;
  await updateSelection(sql, fresh, selected, allowedIf, { ...parameters, passing });
  if (!only && filter.exceptKind !== undefined)
    await updateSelection(sql, fresh, isExcepted(dialect), clause, parameters);
  return fresh;
}

/** Of the memories that `among` selects, allows those that satisfy `allowedIf`, and excludes the others. */
async function updateSelection(
  sql: Sql,
  cached: Cached,
  among: string,
  allowedIf: string,
  parameters: object,
): Promise<void> {
  const { dialect } = sql;
  const [allowed, refused, expiry, lapse] = await sql.json<
    [number[] | null, number[] | null, number | null, number | null]
  >(
    `SELECT ${dialect.jsonArray}(
       ${dialect.jsonAggregate}(p.id) FILTER (WHERE ${allowedIf}),
       ${dialect.jsonAggregate}(p.id) FILTER (WHERE NOT (${allowedIf})),
       min(m.expires_time) FILTER (WHERE ${allowedIf}), min(m.lapse_time) FILTER (WHERE ${allowedIf}))
     FROM memories AS m ${dialect.join("passages", "p", "p.memory = m.key")} WHERE ${among}`,
    parameters,
  );
  for (const passage of (cached.only ? allowed : refused) ?? []) cached.passages.add(passage);
  for (const passage of (cached.only ? refused : allowed) ?? []) cached.passages.delete(passage);
  cached.until = Math.min(cached.until, expiry ?? Infinity, lapse ?? Infinity);
}
