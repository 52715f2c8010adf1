import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { DRAFT_SUFFIX, writeAtomically } from "../../formats/atomic-write.ts";

const ABANDONED_AFTER_MS = 10 * 60_000;

/** The file appears whole or not at all, however many processes write it and whenever they are killed. */
export async function writeCacheFile(
  path: string,
  content: Uint8Array | AsyncIterable<Uint8Array>,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await removeAbandoned(dirname(path));
  await writeAtomically(path, (draft) => writeFile(draft, content, { flush: true }));
}

async function removeAbandoned(folder: string): Promise<void> {
  const partials = (await readdir(folder))
    .filter((name) => name.endsWith(DRAFT_SUFFIX))
    .map((name) => join(folder, name));
  // Failures are ignored, because a live writer may rename its file at any moment.
  await Promise.allSettled(
    partials.map(async (path) => {
      if (Date.now() - (await stat(path)).mtimeMs > ABANDONED_AFTER_MS) await rm(path);
    }),
  );
}
