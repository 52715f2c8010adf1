import { renderTable } from "../../display/terminal.ts";
import { formatMinute } from "../../display/wording.ts";
import type { Key } from "./keys.ts";

export function renderKeys(keys: Key[]): string {
  if (keys.length === 0) return "There are no keys.";
  const rows = keys.map((key) => [
    key.id,
    key.name,
    key.revokedAt ? "revoked" : key.access,
    describeReach(key),
    formatMinute(key.createdAt),
  ]);
  return renderTable(["key", "name", "access", "reaches", "made"], rows);
}

export function describeReach({ scopes, prefixes }: Key): string {
  return [...scopes, ...prefixes.map((prefix) => (prefix === "" ? "the whole store" : `${prefix}…`))].join(
    ", ",
  );
}
