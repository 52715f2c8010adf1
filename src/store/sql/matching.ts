/**
 * Splits a filter between the facet index and a test of memories' details. The index holds only digests, so it
 * cannot answer a range.
 */
import { chunksOf } from "../../core/batches.ts";
import type { Filter } from "../../core/memory.ts";
import { parseMetadataFilter } from "../../core/metadata-filter.ts";
import { detailFacets, type Facet, labelGroups, metadataGroups } from "../facets.ts";
import type { Condition } from "./conditions.ts";
import type { Sql } from "./engine.ts";
import type { Details } from "./rows.ts";

/** Further groups are left to the test, so that a statement stays small whatever the size of the filter. */
const MOST_INDEXED_GROUPS = 8;
const BODIES_PER_READ = 500;

export interface Matching {
  /** A memory must have a facet from each group. */
  groups: Facet[][];
  /** What the index cannot decide, if anything. */
  test?: (details: Details) => boolean;
}

export async function planMatching(sql: Sql, scope: number, filter: Filter): Promise<Matching> {
  const { equalities, tests } = parseMetadataFilter(filter.metadata ?? {});
  const [values, labels] = [metadataGroups(equalities), labelGroups(filter)];
  // Until a memory of format 1 has been indexed again, the items of its lists have no facets.
  const isBehind =
    values.length > 0 &&
    (await sql.value("SELECT 1 FROM backlog WHERE scope = ? AND task = 'index' LIMIT 1", scope));
  const indexable = isBehind ? labels : [...values, ...labels];
  const groups = indexable.slice(0, MOST_INDEXED_GROUPS);
  const others = [...indexable.slice(MOST_INDEXED_GROUPS), ...(isBehind ? values : [])].map(
    (group) => new Set(group),
  );
  if (others.length === 0 && tests.length === 0) return { groups };
  const hasOthers = (facets: Facet[]): boolean =>
    others.every((group) => facets.some((facet) => group.has(facet)));
  return {
    groups,
    test: (details) =>
      tests.every((test) => test(details.metadata)) &&
      (others.length === 0 || hasOthers(detailFacets(details))),
  };
}

/** The keys of the memories that satisfy a condition, and then pass the test. */
export async function keysPassing(
  sql: Sql,
  { clause, parameters }: Condition,
  test: NonNullable<Matching["test"]>,
): Promise<number[]> {
  const { dialect } = sql;
  const candidates = await sql.json<number[]>(
    `SELECT ${dialect.jsonAggregate}(m.key) FROM memories AS m WHERE ${clause}`,
    parameters,
  );
  const passing: number[] = [];
  for (const keys of chunksOf(candidates, BODIES_PER_READ)) {
    const bodies = await sql.rows<{ id: number; details: string }>(
      `SELECT id, details FROM bodies WHERE id ${dialect.inList("?")}`,
      dialect.list(keys),
    );
    for (const { id, details } of bodies) if (test(JSON.parse(details))) passing.push(id);
  }
  return passing;
}
