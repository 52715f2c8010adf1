import { BethinkError } from "../core/errors.ts";
import { parsePrivateScope } from "../core/private-scopes.ts";
import { STORE_SCOPE } from "../runs/run.ts";
import type { ScopeNames } from "../store/database.ts";

/** Each level includes those before it. */
export const LEVELS = ["read", "write", "admin"] as const;
export type Access = (typeof LEVELS)[number];

/** The scopes that a caller or a key may touch. */
export type Reach = ScopeNames;

/** Who is asking, and what they may reach. */
export interface Caller extends Reach {
  access: Access;
  /** Whether the caller may name paths, modules, programs and model URLs. */
  local: boolean;
  /** The id of the person whose secret came with the request. */
  person?: string;
}

/** Whoever can open the store's file. */
export const OWNER: Caller = { access: "admin", scopes: [], prefixes: [""], local: true };

export function reaches(caller: Caller, scope: string): boolean {
  // The store's own scope holds the API keys, so it needs admin access to the whole store.
  if (scope === STORE_SCOPE) return caller.access === "admin" && reachesAll(caller);
  if (caller.scopes.includes(scope)) return true;
  const hasPrefix = caller.prefixes.some((prefix) => scope.startsWith(prefix));
  const part = parsePrivateScope(scope);
  if (!part) return hasPrefix;
  // A private scope opens to its person, and to whoever could export the whole store anyway.
  const isOwn = part.person === caller.person && (hasPrefix || caller.scopes.includes(part.parent));
  return isOwn || reaches(caller, STORE_SCOPE);
}

export function reachesAll({ prefixes }: Reach): boolean {
  return prefixes.includes("");
}

/** Whether the caller reaches every scope that `reach` does, now or later. */
export function covers(caller: Caller, { scopes, prefixes }: Reach): boolean {
  const isWithin = (prefix: string): boolean => caller.prefixes.some((own) => prefix.startsWith(own));
  return scopes.every((scope) => reaches(caller, scope)) && prefixes.every(isWithin);
}

/** The part of a reach whose names begin with `prefix`. */
export function narrowReach({ scopes, prefixes }: Reach, prefix: string): Reach {
  return {
    scopes: scopes.filter((scope) => scope.startsWith(prefix)),
    prefixes: prefixes.some((own) => prefix.startsWith(own))
      ? [prefix]
      : prefixes.filter((own) => own.startsWith(prefix)),
  };
}

export function requireScope(caller: Caller, scope: string): void {
  if (!reaches(caller, scope)) {
    throw new BethinkError("forbidden", `You have no access to the scope ${JSON.stringify(scope)}.`);
  }
}

export function requireAccess(caller: Caller, access: Access, action: string): void {
  if (LEVELS.indexOf(caller.access) < LEVELS.indexOf(access)) {
    throw new BethinkError("forbidden", `${action} needs ${access} access.`);
  }
}

export function requireWholeStore(caller: Caller, action: string): void {
  if (!reaches(caller, STORE_SCOPE)) {
    throw new BethinkError("forbidden", `${action} needs admin access to the whole store.`);
  }
}
