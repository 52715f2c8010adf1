/** A memory can be tied to a file of its project. Only a caller on that project's machine can tell if it has changed. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { hexDigest } from "../core/digest.ts";
import { BethinkError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import type { Memory } from "../core/memory.ts";

/** The top of the checkout that a folder is in, or the folder itself. */
export function projectRoot(folder: string): string {
  for (let each = resolve(folder); each !== dirname(each); each = dirname(each)) {
    if (existsSync(join(each, ".git"))) return each;
  }
  return resolve(folder);
}

/** The metadata that ties a memory to a file as it is now. */
export function tieTo(root: string, path: string): { file: string; fileDigest: string } {
  const file = relative(root, resolve(root, path)).replaceAll("\\", "/");
  const fileDigest = digestFile(root, file);
  if (fileDigest) return { file, fileDigest };
  throw new BethinkError("invalid", `${path} is not a file of the project in ${root}.`);
}

/** What to say of a memory whose file has changed or gone since. */
export function staleness(
  root: string,
  { metadata: { file, fileDigest } }: Pick<Memory, "metadata">,
): string | undefined {
  if (typeof file !== "string" || fileDigest === undefined || digestFile(root, file) === fileDigest)
    return undefined;
  return `may be out of date: ${JSON.stringify(file)} has changed since`;
}

export function staleNotices(root: string, items: Pick<Memory, "metadata">[]): string[] {
  return items.flatMap((item, place) => {
    const stale = staleness(root, item);
    return stale ? `[${place + 1}] ${stale}.` : [];
  });
}

function digestFile(root: string, file: string): string | undefined {
  const path = resolve(root, file);
  const within = relative(root, path);
  if (/^\.\.([/\\]|$)/.test(within) || isAbsolute(within) || !existsSync(path)) return undefined;
  const found = statSync(path);
  const isReadable = found.isFile() && found.size <= LIMITS.documentMegabytes * 2 ** 20;
  return isReadable ? hexDigest(readFileSync(path, "latin1"), 16) : undefined;
}
