/** What the values in a filter's `metadata` mean. */
import type { Json } from "./memory.ts";
import { periodOf } from "./time.ts";

const OPERATORS = ["gt", "gte", "lt", "lte"] as const;
/** The operators of other query languages. An object with such a key is refused, as it would silently match nothing. */
const FOREIGN_OPERATOR =
  /^(\$\w+|eq|neq?|ge|le|[gl]te?|n?in|not|any_?of|all_?of|between|i?contains|i?like|regex|exists|(starts|ends)_?with|[<>]=?|[=!]=)$/i;
const CONNECTIVE = /^(\$(and|n?or|not)|AND|OR|NOT)$/;
const ISO_DATE = /^\d{4}-\d\d-\d\d/;

type Bound = number | string;
export type Range = Partial<Record<(typeof OPERATORS)[number], Bound>>;

export interface MetadataConditions {
  /** Each key must have one of its values. */
  equalities: [key: string, values: Json[]][];
  ranges: [key: string, range: Range][];
}

/** A stored list matches as a whole, or by any of its items. A list in a filter is read in the same way. */
export function alternativesIn(value: Json): Json[] {
  return Array.isArray(value) ? [value, ...value] : [value];
}

/** Throws if a value uses an unknown operator, or is a range that nothing could be in. */
export function parseMetadataFilter(metadata: Record<string, Json>): MetadataConditions {
  const conditions: MetadataConditions = { equalities: [], ranges: [] };
  for (const [key, value] of Object.entries(metadata)) {
    if (CONNECTIVE.test(key) && value !== null && typeof value === "object") {
      throw new Error(
        `has no operator "${key}". All its keys must match, and a list matches any of its values`,
      );
    }
    if (hasOperator(value)) conditions.ranges.push([key, parseRange(key, value)]);
    else conditions.equalities.push([key, alternativesIn(value)]);
  }
  return conditions;
}

function hasOperator(value: Json): value is Record<string, Json> {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return false;
  return Object.keys(value).some((name) => FOREIGN_OPERATOR.test(name));
}

function parseRange(key: string, given: Record<string, Json>): Range {
  const unknown = Object.keys(given).find((name) => !OPERATORS.some((operator) => operator === name));
  if (unknown !== undefined) {
    throw new Error(
      `${JSON.stringify(key)} has the unknown operator ${JSON.stringify(unknown)}. Use gt, gte, lt or lte, or a list ` +
        "to match any of its values. To match this very object, put it in a list",
    );
  }
  const isAll = (type: string): boolean => Object.values(given).every((bound) => typeof bound === type);
  if (isAll("number") || isAll("string")) return given;
  throw new Error(`the bounds of ${JSON.stringify(key)} must be all numbers or all strings`);
}

export function isInRange(stored: Json | undefined, { gt, gte, lt, lte }: Range): boolean {
  return alternativesIn(stored ?? null).some(
    (value) =>
      (gt === undefined || compare(value, gt) > 0) &&
      (gte === undefined || compare(value, gte) >= 0) &&
      (lt === undefined || compare(value, lt) < 0) &&
      (lte === undefined || compare(value, lte) <= 0),
  );
}

/**
 * Gives NaN, which is in no range, for a value of another type. Two ISO dates are compared as times, and a bound
 * that is a bare date equals every time of its UTC day.
 */
function compare(value: Json, bound: Bound): number {
  if (typeof value === "number" && typeof bound === "number") return value - bound;
  if (typeof value !== "string" || typeof bound !== "string") return Number.NaN;
  const period = isoPeriod(bound);
  const time = period && isoPeriod(value)?.since;
  if (period && time !== undefined) return time < period.since ? -1 : Number(time >= period.until);
  return value < bound ? -1 : Number(value > bound);
}

function isoPeriod(text: string): ReturnType<typeof periodOf> | undefined {
  try {
    return ISO_DATE.test(text) ? periodOf(text) : undefined;
  } catch {
    // Text that only begins like a date is compared as text.
    return undefined;
  }
}
