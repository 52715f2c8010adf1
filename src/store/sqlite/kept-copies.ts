/** The copies of a store that restoring a backup leaves beside it. */
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";

const INFIX = ".before-";

export function newKeptCopy(path: string): string {
  return `${path}${INFIX}${new Date().toISOString().replace(/[-:]/g, "")}`;
}

/** Gives none for a store that is not a file. */
export function keptCopies(location: string): string[] {
  const folder = dirname(location);
  if (!isAbsolute(location) || !existsSync(folder)) return [];
  const prefix = basename(location) + INFIX;
  return readdirSync(folder)
    .filter((name) => name.startsWith(prefix) && /^[\dT.]+Z$/.test(name.slice(prefix.length)))
    .map((name) => join(folder, name));
}
