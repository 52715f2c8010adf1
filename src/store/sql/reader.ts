import type { Filter, Memory, Source } from "../../core/memory.ts";
import type { Reader, Row } from "../database.ts";
import { facetGroups, keyFacet } from "../facets.ts";
import { horizonOf, seenBefore } from "../sayings.ts";
import { SqlBacklog } from "./backlog.ts";
import { holdersOf, LAST_SAID_BEFORE_HORIZON, MAY_END, narrows, passes } from "./conditions.ts";
import type { Sql } from "./engine.ts";
import { SqlForgotten } from "./forgotten.ts";
import { SqlJournal } from "./journal.ts";
import { SqlRecords } from "./records.ts";
import { type MemoryRow, memoryOf, readRow, readSources, selectMemories } from "./rows.ts";

/** The id of a scope that has never been written to. No row has it. */
const NO_SCOPE = 0;
const SCOPE_NAMED = "(SELECT id FROM scopes WHERE name = ?)";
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

  async withKey(scope: string, key: string): Promise<Memory[]> {
    const holders = `SELECT memory FROM facets WHERE scope = ${SCOPE_NAMED} AND facet = unhex(?)`;
    const rows = await this.select(`WHERE m.key ${this.sql.dialect.inQuery(holders)} ORDER BY m.key`, [
      scope,
      keyFacet(key),
    ]);
    return rows.map(memoryOf);
  }

  async list(scope: string, filter: Filter, page: { limit: number; after?: string }): Promise<Memory[]> {
    const scopeId = await this.scopeId(scope);
    const rare = await this.#rareGroup(scopeId, filter);
    // Scanning the scope in time order is quicker only with no facets, or for a short page of common facets.
    const scansInOrder = rare === undefined && (page.limit < LONG_PAGE || facetGroups(filter).length === 0);
    const { clause, parameters } = passes(this.sql.dialect, filter, rare ?? (scansInOrder ? "few" : "all"));
    const horizon = horizonOf(filter);
    const order = Number.isFinite(horizon) ? LAST_SAID_BEFORE_HORIZON : "m.time";
    const after = `AND (${order}, m.key) < (SELECT ${order}, key FROM memories AS m WHERE scope = :scope AND id = :after)`;
    // The unary plus stops SQLite from using the index on scope, so that it starts from the facets.
    const inScope = scansInOrder ? "m.scope = :scope" : "+m.scope = :scope";
    const keys = `SELECT key FROM memories AS m WHERE ${inScope} AND ${clause} ${page.after === undefined ? "" : after}
      ORDER BY ${order} DESC, m.key DESC LIMIT :limit`;
    const rows = await this.select(
      `WHERE m.key ${this.sql.dialect.inQuery(keys)} ORDER BY ${order} DESC, m.key DESC`,
      { ...parameters, ...page, horizon, scope: scopeId },
    );
    return rows.map((row) => seenBefore(memoryOf(row), horizon));
  }

  /** The index of the first group of the filter's facets that few memories have, if there is one. */
  async #rareGroup(scope: number, filter: Filter): Promise<number | undefined> {
    const { dialect } = this.sql;
    const holders = `SELECT count(*) FROM (${holdersOf(dialect, ":facets")} LIMIT ${LONG_PAGE}) AS holders`;
    for (const [place, group] of facetGroups(filter).entries()) {
      const count = await this.sql.value<number>(holders, { scope, facets: dialect.list(group) });
      if (count < LONG_PAGE) return place;
    }
    return undefined;
  }

  async count(scope: string, filter: Filter): Promise<number> {
    const { clause, parameters } = passes(this.sql.dialect, filter);
    const all = "SELECT count(*) FROM memories AS m WHERE m.scope = :scope";
    return this.sql.value(
      narrows(filter)
        ? `${all} AND ${clause}`
        : `SELECT (${all}) - (${all} AND ${MAY_END} AND NOT (${clause}))`,
      { ...parameters, scope: await this.scopeId(scope) },
    );
  }

  async scopes(): Promise<string[]> {
    return this.sql.values(
      "SELECT name FROM scopes WHERE EXISTS (SELECT 1 FROM memories WHERE scope = scopes.id) ORDER BY name",
    );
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
