/** What the values in a filter's `metadata` mean. */
import { canonical } from "./digest.ts";
import type { Json } from "./memory.ts";
import { parseRange, RANGE_OPERATORS, type ValueTest } from "./ranges.ts";

/** Our operators, and those of other query languages, which are refused as they would silently match nothing. */
const OPERATOR =
  /^(\$\w+|eq|neq?|ge|le|[gl]te?|n?in|not|any_?of|all_?of|between|i?contains|i?like|regex|exists|(starts|ends)_?with|[<>]=?|[=!]=)$/i;
const CONNECTIVE = /^(\$(and|n?or|not)|AND|OR|NOT)$/;
const HOW_TO_QUOTE = 'To match this very object, write {"eq": …} around it';

export interface MetadataConditions {
  /** Each key must have one of its values. */
  equalities: [key: string, values: Json[]][];
  /** The conditions that hold a range, which no index can answer. */
  tests: ((metadata: Record<string, Json>) => boolean)[];
}

/** A stored list matches as a whole, or by any of its items. A list in a filter is read in the same way. */
export function alternativesIn(value: Json): Json[] {
  return Array.isArray(value) ? [value, ...value] : [value];
}

/** Throws if an operator is unknown or out of place, or if a range has bounds that cannot be compared. */
export function parseMetadataFilter(metadata: Record<string, Json>): MetadataConditions {
  const conditions: MetadataConditions = { equalities: [], tests: [] };
  for (const [key, condition] of Object.entries(metadata)) {
    if (CONNECTIVE.test(key) && condition !== null && typeof condition === "object") {
      throw new Error(
        `has no operator "${key}". All its keys must match, and a list matches any of its values`,
      );
    }
    const { values, ranges } = parseCondition(key, condition);
    if (ranges.length === 0) conditions.equalities.push([key, values]);
    else conditions.tests.push(testKey(key, [...ranges, isOneOf(values)]));
  }
  return conditions;
}

function parseCondition(key: string, condition: Json): { values: Json[]; ranges: ValueTest[] } {
  const items = Array.isArray(condition) ? condition : [condition];
  const values: Json[] = Array.isArray(condition) && !items.some(hasOperator) ? [condition] : [];
  const ranges: ValueTest[] = [];
  for (const item of items) {
    if (!hasOperator(item)) values.push(requirePlain(key, item));
    else if (Object.keys(item).join() === "eq") values.push(item.eq);
    else ranges.push(parseRange(key, requireBounds(key, item)));
  }
  return { values, ranges };
}

function hasOperator(value: Json): value is Record<string, Json> {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return false;
  return Object.keys(value).some((name) => OPERATOR.test(name));
}

function hidesOperator(value: Json): boolean {
  if (value === null || typeof value !== "object") return false;
  return hasOperator(value) || Object.values(value).some(hidesOperator);
}

function requirePlain(key: string, value: Json): Json {
  if (!hidesOperator(value)) return value;
  throw new Error(
    `${JSON.stringify(key)} has a nested operator, but only top-level keys can be compared. ${HOW_TO_QUOTE}`,
  );
}

function requireBounds(key: string, given: Record<string, Json>): Record<string, Json> {
  const unknown = Object.keys(given).find((name) => !RANGE_OPERATORS.includes(name));
  if (unknown === undefined) return given;
  const problem =
    unknown === "eq" ? 'has "eq" beside other keys' : `has the unknown operator ${JSON.stringify(unknown)}`;
  throw new Error(
    `${JSON.stringify(key)} ${problem}. Use gt, gte, lt or lte, or a list to match any of its items. ${HOW_TO_QUOTE}`,
  );
}

function isOneOf(values: Json[]): ValueTest {
  const wanted = new Set(values.map((value) => canonical(value).normalize()));
  return (value) => wanted.size > 0 && wanted.has(canonical(value).normalize());
}

function testKey(key: string, tests: ValueTest[]): MetadataConditions["tests"][number] {
  return (metadata) =>
    Object.hasOwn(metadata, key) &&
    alternativesIn(metadata[key]).some((value) => tests.some((test) => test(value)));
}
