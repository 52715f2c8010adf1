import { canonical } from "../../core/digest.ts";
import type { Filter } from "../../core/memory.ts";
import { Recent } from "../recent.ts";
import type { Selection } from "../search.ts";
import { MAY_END, narrows, passes } from "./conditions.ts";
import type { Sql } from "./engine.ts";

const CACHED_PASSAGES = 2_000_000;
/** What a selection costs to keep besides its passages, counted in passages. */
const OVERHEAD = 100;

export interface SelectedScope {
  id: number;
  passages: number;
  terms: number;
  /** The tags of the languages that a fiftieth or more of its terms are in, with spaces between them. */
  languages: string | null;
  selection: Selection;
}

interface ScopeRow extends Omit<SelectedScope, "selection">, Pick<Cached, "edition" | "last"> {}

interface Cached extends Selection {
  /** Grows with every change to the scope but a new memory or version. */
  edition: number;
  /** The id of the store's last passage when the selection was brought up to date. */
  last: number;
  /** It holds for a clock within these times: none of the memories that it allows expires between them. */
  since: number;
  until: number;
}

const MEMORIES = "memories AS m CROSS JOIN passages AS p ON p.memory = m.key WHERE m.scope = :scope";
/** A new version changes the one before it too. The plus keeps SQLite to the range of new ids. */
const WRITTEN_SINCE = `memories AS m CROSS JOIN passages AS p ON p.memory = m.key WHERE m.lineage IN (
  SELECT lineage FROM passages AS added CROSS JOIN memories AS v ON v.key = added.memory
  WHERE added.id > :last AND +added.scope = :scope)`;

/**
 * What recent filters let through, brought up to date with every process's writes at each use. A filter names
 * the passages that pass it. With no filter, those that have ended are named instead.
 */
export class Selections {
  readonly #cache = new Recent<string, Cached>(CACHED_PASSAGES);

  async of(sql: Sql, names: string[], filter: Filter): Promise<SelectedScope[]> {
    const scopes = await sql.rows<ScopeRow>(
      `SELECT id, passages, terms, (SELECT coalesce(max(id), 0) FROM passages) AS last,
         (SELECT string_agg(language, ' ') FROM languages WHERE scope = scopes.id AND 50 * terms >= scopes.terms) AS languages,
         generation + coalesce((SELECT CAST(value AS BIGINT) FROM state WHERE name = 'amendments'), 0) AS edition
       FROM scopes WHERE name IN (SELECT value FROM json_each(?))`,
      JSON.stringify(names),
    );
    const selected: SelectedScope[] = [];
    for (const scope of scopes) {
      const key = canonical([scope.id, { ...filter, now: undefined }]);
      const selection = await this.#cache.update(key, async (old) => {
        const value = await refresh(sql, scope, filter, old);
        return { value, size: value.passages.size + OVERHEAD };
      });
      selected.push({ ...scope, selection });
    }
    return selected;
  }
}

/** For when a memory is repeated, retired or brought back, which changes the filters that it passes. */
export async function noteAmendment(sql: Sql): Promise<void> {
  await sql.run(
    "INSERT INTO state VALUES ('amendments', 1) ON CONFLICT (name) DO UPDATE SET value = CAST(state.value AS BIGINT) + 1",
  );
}

async function refresh(sql: Sql, scope: ScopeRow, filter: Filter, old?: Cached): Promise<Cached> {
  const { edition, last } = scope;
  const now = filter.asOf ?? filter.now;
  const holds = old && old.edition >= edition && old.since <= now && now < old.until;
  // After many writes to other scopes, starting afresh is quicker than reading through them.
  if (holds && last - old.last <= scope.passages) {
    if (last <= old.last) return old;
    const { clause, parameters } = passes(filter, "few");
    await judge(sql, old, WRITTEN_SINCE, clause, { ...parameters, scope: scope.id, last: old.last });
    return Object.assign(old, { last, since: now });
  }
  const only = narrows(filter);
  const fresh: Cached = { only, passages: new Set(), edition, last, since: now, until: Infinity };
  const { clause, parameters } = passes(filter);
  const [among, verdict] = only ? [clause, "TRUE"] : [MAY_END, clause];
  await judge(sql, fresh, `${MEMORIES} AND ${among}`, verdict, { ...parameters, scope: scope.id });
  return fresh;
}

/** Allows those of the rows for which `verdict` holds, and refuses the others. */
async function judge(
  sql: Sql,
  cached: Cached,
  rows: string,
  verdict: string,
  parameters: object,
): Promise<void> {
  const [allowed, refused, expiry] = await sql.json<[number[] | null, number[] | null, number | null]>(
    `SELECT json_array(
       json_group_array(p.id) FILTER (WHERE ${verdict}),
       json_group_array(p.id) FILTER (WHERE NOT (${verdict})),
       min(m.expires_time) FILTER (WHERE ${verdict}))
     FROM ${rows}`,
    parameters,
  );
  for (const passage of (cached.only ? allowed : refused) ?? []) cached.passages.add(passage);
  for (const passage of (cached.only ? refused : allowed) ?? []) cached.passages.delete(passage);
  cached.until = Math.min(cached.until, expiry ?? Infinity);
}
