import type { Filter } from "../../core/memory.ts";
import { type Facet, kindFacet } from "../facets.ts";
import type { Dialect } from "./dialect.ts";

/** A condition on `memories AS m`. It also needs the parameter `:scope`. */
export interface Condition {
  clause: string;
  parameters: Record<string, unknown>;
}

/** Must match the condition of the partial index `memories_that_end`, or SQLite will not use the index. */
export const MAY_END =
  "(m.replaced_by IS NOT NULL OR m.retired_at IS NOT NULL OR m.expires_time IS NOT NULL " +
  "OR m.outdated_time IS NOT NULL OR m.lapse_time IS NOT NULL)";

const EXCEPTED = ":excepted";

/** Whether the filter has any condition besides the clock and a kind to leave out, which both pass most memories. */
export function narrows({ now: _now, exceptKind: _exceptKind, ...conditions }: Filter): boolean {
  return Object.values(conditions).some((condition) => condition !== undefined);
}

/**
 * The SQL condition for a filter, given the `groups` that `planMatching` made of its labels and metadata.
 * `among` chooses the plan: "all" starts from the facet index, "few" tests
 * memories that were already selected, and a number starts from that group of facets and tests the others.
 */
export function passes(
  dialect: Dialect,
  filter: Filter,
  groups: Facet[][],
  among: "all" | "few" | number = "all",
): Condition {
  const { asOf, since, until, pinned, exceptKind } = filter;
  const clauses = [
    ...stateClauses(filter),
    ...(since === undefined && until === undefined ? [] : [SAID_WITHIN]),
    ...(pinned === undefined ? [] : [`m.pinned = ${Number(pinned)}`]),
    ...(exceptKind === undefined ? [] : [`NOT ${hasFacet(dialect, EXCEPTED, false)}`]),
    ...groups.map((_, index) => hasFacet(dialect, `:facets${index}`, among === "all" || among === index)),
  ];
  return {
    clause: clauses.join(" AND "),
    parameters: {
      now: asOf ?? filter.now,
      since: since ?? Number.MIN_SAFE_INTEGER,
      until: until ?? Number.MAX_SAFE_INTEGER,
      ...(exceptKind !== undefined && { excepted: dialect.list([kindFacet(exceptKind)]) }),
      ...Object.fromEntries(groups.map((group, index) => [`facets${index}`, dialect.list(group)])),
    },
  };
}

/** Selects the memories of a filter's `exceptKind`. It needs the parameters that `passes` gives. */
export function isExcepted(dialect: Dialect): string {
  return hasFacet(dialect, EXCEPTED, true);
}

function sourcesHold(asOf: number | undefined): string[] {
  return [
    asOf === undefined ? "m.outdated_time IS NULL" : "(m.outdated_time IS NULL OR m.outdated_time > :now)",
    "(m.lapse_time IS NULL OR m.lapse_time > :now)",
  ];
}

function stateClauses({ asOf, retired, expired, everyVersion }: Filter): string[] {
  if (everyVersion) return ["TRUE"];
  return [
    ...(retired ? ["m.retired_at IS NOT NULL"] : expired ? [] : ["m.retired_at IS NULL"]),
    expired ? "m.expires_time <= :now" : "(m.expires_time IS NULL OR m.expires_time > :now)",
    asOf === undefined
      ? "m.replaced_by IS NULL"
      : "m.first_time <= :now AND (m.replaced_time IS NULL OR m.replaced_time > :now)",
    ...(retired || expired ? [] : sourcesHold(asOf)),
  ];
}

const SAID_WITHIN = `m.time >= :since AND m.first_time < :until AND (m.time < :until OR EXISTS (
  SELECT 1 FROM repeats WHERE memory = m.key AND time >= :since AND time < :until))`;

export function holdersOf(dialect: Dialect, list: string): string {
  const facets = `SELECT unhex(value) FROM ${dialect.listTable(list)}`;
  return `SELECT memory FROM facets WHERE scope = :scope AND facet ${dialect.inQuery(facets)}`;
}

function hasFacet(dialect: Dialect, list: string, drivesQuery: boolean): string {
  const holders = holdersOf(dialect, list);
  return drivesQuery ? `m.key ${dialect.inQuery(holders)}` : `EXISTS (${holders} AND memory = m.key)`;
}

/** The last time that a memory was said before `:horizon`, or null if it had not been said by then. */
export const LAST_SAID_BEFORE_HORIZON = `CASE WHEN m.time < :horizon THEN m.time
  ELSE (SELECT max(time) FROM repeats WHERE memory = m.key AND time < :horizon) END`;
