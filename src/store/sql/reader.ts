import type { Filter, Memory, Source } from "../../core/memory.ts";
import type { Reader, Row, ScopeNames } from "../database.ts";
import { type Facet, keyFacet } from "../facets.ts";
import { horizonOf, seenBefore } from "../sayings.ts";
import { SqlBacklog } from "./backlog.ts";
import {
  type Condition,
  holdersOf,
  LAST_SAID_BEFORE_HORIZON,
  MAY_END,
  narrows,
  passes,
} from "./conditions.ts";
import type { Sql } from "./engine.ts";
import { SqlForgotten } from "./forgotten.ts";
import { SqlJournal } from "./journal.ts";
import { keysPassing, planMatching } from "./matching.ts";
import { conditionsFor } from "./reach.ts";
import { SqlRecords } from "./records.ts";
import { detailsOf, type MemoryRow, memoryOf, readRow, readSources, selectMemories } from "./rows.ts";

/** The id of a scope that has never been written to. No row has it. */
const NO_SCOPE = 0;
const SCOPE_NAMED = "(SELECT id FROM scopes WHERE name = ?)";
const KEY_HOLDERS = `SELECT memory FROM facets WHERE scope = ${SCOPE_NAMED} AND facet = unhex(?)`;
const LONG_PAGE = 1_000;

export class SqlReader implements Reader {
  protected readonly sql: Sql;
  readonly journal: SqlJournal;
  readonly records: SqlRecords;
  readonly backlog: SqlBacklog;
  readonly forgotten: SqlForgotten;

  constructor(sql: Sql) {
    this.sql = sql;
    this.journal = new SqlJournal(sql);
    this.records = new SqlRecords(sql);
    this.backlog = new SqlBacklog(sql);
    this.forgotten = new SqlForgotten(sql);
  }

  async get(scope: string, id: string): Promise<Memory | undefined> {
    const row = await this.find(scope, id);
    return row && memoryOf(row);
  }

  async row(scope: string, id: string): Promise<Row | undefined> {
    const row = await this.find(scope, id);
    return row && readRow(this.sql, row);
  }

  async versions(scope: string, id: string): Promise<Memory[]> {
    const row = await this.find(scope, id);
    return row ? (await this.lineage(row.lineage)).map(memoryOf) : [];
  }

  async current(scope: string, id: string): Promise<Memory | undefined> {
    const row = await this.find(scope, id);
    if (!row?.replacedBy) return row && memoryOf(row);
    const newest = "SELECT key FROM memories WHERE lineage = ? ORDER BY key DESC LIMIT 1";
    return (await this.select(`WHERE m.key = (${newest})`, row.lineage)).map(memoryOf).at(0);
  }

  async versionsAmong(scope: string, id: string, ids: string[]): Promise<string[]> {
    const row = ids.length > 0 ? await this.find(scope, id) : undefined;
    if (!row) return [];
    return this.sql.values(
      `SELECT id FROM memories WHERE scope = ? AND id ${this.sql.dialect.inList("?")} AND +lineage = ? ORDER BY +key`,
      [row.scopeId, this.sql.dialect.list(ids), row.lineage],
    );
  }

  async hasKey(scope: string, id: string, key: string): Promise<boolean> {
    const row = await this.find(scope, id);
    return row !== undefined && detailsOf(row).keys.some((own) => keyFacet(own) === keyFacet(key));
  }

  async lastWithKey(scope: string, key: string): Promise<Memory | undefined> {
    const last = `${KEY_HOLDERS} ORDER BY memory DESC LIMIT 1`;
    return (await this.select(`WHERE m.key = (${last})`, scope, keyFacet(key))).map(memoryOf).at(0);
  }

  async withKey(scope: string, key: string): Promise<Memory[]> {
    const rows = await this.select(`WHERE m.key ${this.sql.dialect.inQuery(KEY_HOLDERS)} ORDER BY m.key`, [
      scope,
      keyFacet(key),
    ]);
    return rows.map(memoryOf);
  }

  async list(scope: string, filter: Filter, page: { limit: number; after?: string }): Promise<Memory[]> {
    const scopeId = await this.scopeId(scope);
    const { clause, parameters } = await this.#listed(scopeId, filter, page.limit);
    const horizon = horizonOf(filter);
    const order = Number.isFinite(horizon) ? LAST_SAID_BEFORE_HORIZON : "m.time";
    const after = `AND (${order}, m.key) < (SELECT ${order}, key FROM memories AS m WHERE scope = :scope AND id = :after)`;
    const keys = `SELECT key FROM memories AS m WHERE ${clause} ${page.after === undefined ? "" : after}
      ORDER BY ${order} DESC, m.key DESC LIMIT :limit`;
    const rows = await this.select(
      `WHERE m.key ${this.sql.dialect.inQuery(keys)} ORDER BY ${order} DESC, m.key DESC`,
      { ...parameters, ...page, horizon, scope: scopeId },
    );
    return rows.map((row) => seenBefore(memoryOf(row), horizon));
  }

  /** The condition that finds a page of a list soonest. */
  async #listed(scope: number, filter: Filter, limit: number): Promise<Condition> {
    const { dialect } = this.sql;
    const { groups, test } = await planMatching(this.sql, scope, filter);
    const rare = await this.#rareGroup(scope, groups);
    // Scanning the scope in time order is quicker only with no facets, or for a short page of common facets.
    const scansInOrder = groups.length === 0 || (rare === undefined && limit < LONG_PAGE && !test);
    const { clause, parameters } = passes(dialect, filter, groups, rare ?? (scansInOrder ? "few" : "all"));
    // The unary plus stops SQLite from using the index on scope, so that it starts from the facets.
    const indexed = {
      clause: `${scansInOrder ? "" : "+"}m.scope = :scope AND ${clause}`,
      parameters: { ...parameters, scope },
    };
    if (!test) return indexed;
    const passing = dialect.list(await keysPassing(this.sql, indexed, test));
    return { clause: `m.key ${dialect.inList(":passing")}`, parameters: { passing } };
  }

  /** The index of the first group of the filter's facets that few memories have, if there is one. */
  async #rareGroup(scope: number, groups: Facet[][]): Promise<number | undefined> {
    const { dialect } = this.sql;
    const holders = `SELECT count(*) FROM (${holdersOf(dialect, ":facets")} LIMIT ${LONG_PAGE}) AS holders`;
    for (const [place, group] of groups.entries()) {
      const count = await this.sql.value<number>(holders, { scope, facets: dialect.list(group) });
      if (count < LONG_PAGE) return place;
    }
    return undefined;
  }

  async count(scope: string, filter: Filter): Promise<number> {
    const scopeId = await this.scopeId(scope);
    const { groups, test } = await planMatching(this.sql, scopeId, filter);
    const { clause, parameters: own } = passes(this.sql.dialect, filter, groups);
    const parameters = { ...own, scope: scopeId };
    if (test)
      return (await keysPassing(this.sql, { clause: `m.scope = :scope AND ${clause}`, parameters }, test))
        .length;
    const all = "SELECT count(*) FROM memories AS m WHERE m.scope = :scope";
    return this.sql.value(
      narrows(filter)
        ? `${all} AND ${clause}`
        : `SELECT (${all}) - (${all} AND ${MAY_END} AND NOT (${clause}))`,
      parameters,
    );
  }

  async scopes(
    among: ScopeNames = { scopes: [], prefixes: [""] },
    { limit = Number.MAX_SAFE_INTEGER, after = "" } = {},
  ): Promise<string[]> {
    const found = new Set<string>();
    for (const { clause, parameters } of conditionsFor(this.sql.dialect, "name", among)) {
      // The concatenation keeps the planner from scanning by `after` where the condition is narrower.
      const names = await this.sql.values<string>(
        `SELECT name FROM scopes WHERE ${clause} AND name || '' > :after
           AND (SELECT 1 FROM memories WHERE scope = scopes.id LIMIT 1) = 1 ORDER BY name LIMIT :limit`,
        { ...parameters, after, limit },
      );
      for (const name of names) found.add(name);
    }
    return [...found].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b))).slice(0, limit);
  }

  async scan(scope: string, page: { limit: number; cursor: number }): Promise<{ rows: Row[]; next: number }> {
    const found = await this.select(
      "WHERE m.scope = :scope AND m.key > :cursor ORDER BY m.key LIMIT :limit",
      {
        ...page,
        scope: await this.scopeId(scope),
      },
    );
    const rows: Row[] = [];
    for (const row of found) rows.push(await readRow(this.sql, row));
    return { rows, next: found.at(-1)?.key ?? page.cursor };
  }

  async sources(scope: string, id: string): Promise<Source[]> {
    const row = await this.find(scope, id);
    return row ? readSources(this.sql, row.key) : [];
  }

  async derived(scope: string, id: string): Promise<Memory[]> {
    const rows = await this.select(
      `WHERE m.key ${this.sql.dialect.inQuery("SELECT derived FROM derivations WHERE source = ?")} ORDER BY m.key`,
      (await this.find(scope, id))?.key ?? null,
    );
    return rows.filter((row) => row.scope === scope).map(memoryOf);
  }

  protected async scopeId(name: string): Promise<number> {
    return (await this.sql.value<number | null>(`SELECT ${SCOPE_NAMED}`, name)) ?? NO_SCOPE;
  }

  protected async find(scope: string, id: string): Promise<MemoryRow | undefined> {
    return (await this.select(`WHERE m.scope = ${SCOPE_NAMED} AND m.id = ?`, scope, id)).at(0);
  }

  protected lineage(first: number): Promise<MemoryRow[]> {
    return this.select("WHERE m.lineage = ? ORDER BY m.key", first);
  }

  protected async select(clauses: string, ...parameters: unknown[]): Promise<MemoryRow[]> {
    return this.sql.rows(`${selectMemories(this.sql.dialect)} ${clauses}`, ...parameters);
  }
}
