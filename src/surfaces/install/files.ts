import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { writeAtomicallySync } from "../../formats/atomic-write.ts";

export const OWNER_ONLY = 0o600;

export function readIfExists(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

/**
 * Replaces a file atomically, or deletes it if `text` is undefined. Follows symlinks, since people link their settings
 * from a repository. Without a `mode`, the file keeps the one that it has.
 */
export function replaceFile(path: string, text: string | undefined, mode?: number): void {
  if (text === undefined) {
    rmSync(path, { force: true });
    return;
  }
  const target = existsSync(path) ? realpathSync(path) : path;
  mkdirSync(dirname(target), { recursive: true });
  writeAtomicallySync(target, text, mode ?? statSync(target, { throwIfNoEntry: false })?.mode ?? OWNER_ONLY);
}
