/**
 * Writes a file under a temporary name beside it, and then renames it. Readers see the old file or the new one,
 * never a part, however many processes write it and whenever they are killed. Hooks load this module, so it
 * imports little.
 */
import { existsSync, renameSync, rmSync, writeFileSync } from "node:fs";

/** Every temporary name ends in this. Such a file is left behind only if its writer is killed. */
export const DRAFT_SUFFIX = ".partial";

/** `write` creates the file at the path that it is given, and so chooses its mode and whether it is flushed. */
export function writeAtomically(path: string, write: (draft: string) => Promise<void>): Promise<void> {
  return withTemporaryFile(path, async (draft) => {
    await write(draft);
    renameSync(draft, path);
  });
}

/** An atomic write that does not flush to disk, so a power cut may undo it. */
export function writeAtomicallySync(path: string, text: string, mode: number): void {
  const draft = newDraftPath(path);
  try {
    writeFileSync(draft, text, { mode });
    renameSync(draft, path);
  } finally {
    removeDraft(draft);
  }
}

/** Gives `work` an unused path beside a file, and removes what it leaves there. */
export async function withTemporaryFile<T>(path: string, work: (draft: string) => Promise<T>): Promise<T> {
  const draft = newDraftPath(path);
  try {
    return await work(draft);
  } finally {
    removeDraft(draft);
  }
}

function newDraftPath(path: string): string {
  return `${path}.${process.pid}-${Math.random().toString(36).slice(2)}${DRAFT_SUFFIX}`;
}

function removeDraft(draft: string): void {
  // With `force` alone, a path that cannot exist would throw, and hide why the write failed.
  if (existsSync(draft)) rmSync(draft, { force: true });
}
