import type { ScopeNames } from "../database.ts";
import type { Condition } from "./conditions.ts";
import type { Dialect } from "./dialect.ts";

const LAST_CODE_POINT = /\u{10ffff}+$/u;
const BEFORE_SURROGATES = 0xd7ff;
const AFTER_SURROGATES = 0xe000;

/**
 * Conditions on a column of scopes' names that together select these. Each is answered by an index, so no other
 * scope is read. They may overlap.
 */
export function conditionsFor(
  dialect: Dialect,
  column: string,
  { scopes, prefixes }: ScopeNames,
): Condition[] {
  if (prefixes.includes("")) return [{ clause: "TRUE", parameters: {} }];
  const named = {
    clause: `${column} ${dialect.inList(":scopes")}`,
    parameters: { scopes: dialect.list(scopes) },
  };
  const ranges = prefixes.map((prefix) => {
    const end = firstNameAfter(prefix);
    const clause = `${column} >= :prefix ${end === undefined ? "" : `AND ${column} < :end`}`;
    return { clause, parameters: { prefix, end } };
  });
  return scopes.length > 0 ? [named, ...ranges] : ranges;
}

/** The least name that sorts after all that begin with a prefix. Both engines sort names by code point. */
function firstNameAfter(prefix: string): string | undefined {
  const characters = [...prefix.replace(LAST_CODE_POINT, "")];
  const last = characters.pop()?.codePointAt(0);
  if (last === undefined) return undefined;
  return characters.join("") + String.fromCodePoint(last === BEFORE_SURROGATES ? AFTER_SURROGATES : last + 1);
}
