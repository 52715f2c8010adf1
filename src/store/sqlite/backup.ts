import { existsSync, rmSync, statSync } from "node:fs";
import { BethinkError } from "../../core/errors.ts";
import { writeAtomically } from "../../formats/atomic-write.ts";
import { verify } from "../sql/integrity.ts";
import { addChecksum, verifyChecksum, WRONG_CHECKSUM } from "./checksum.ts";
import { type Connection, createPrivately } from "./connection.ts";
import { codeOf, explain } from "./errors.ts";
import { versionOf } from "./migrations.ts";
import { SealedConnection } from "./sealed.ts";

/**
 * Copies a snapshot of a store to a new file, without blocking writers. The file appears only once it is
 * complete and verified.
 */
export async function backUp(path: string, file: string): Promise<{ bytes: number }> {
  if (existsSync(file)) throw new BethinkError("conflict", `${file} exists already. Name a new file.`);
  await writeAtomically(file, async (draft) => {
    await connected(path, (store) => store.exclusive(() => copy(store, draft)));
    await connected(draft, async (copied) => {
      await requireSound(copied, path);
      await addChecksum(copied);
    });
  });
  return { bytes: statSync(file).size };
}

export async function requireSound(store: SealedConnection, name: string): Promise<void> {
  const faults = await store.read(async () => {
    if (versionOf(store) === 0) return ["it is empty"];
    // SQLite reads the missing end of a page as zeros.
    if (statSync(store.path).size % store.value<number>("PRAGMA page_size") > 0) return ["it is cut short"];
    return Object.values(await verify(store)).flat();
  });
  if (faults.length === 0 && (await verifyChecksum(store)) === "wrong") faults.push(WRONG_CHECKSUM);
  if (faults.length > 0) {
    throw new BethinkError("storage", `${name} is damaged (${faults[0]}). \`bethink check\` says more.`);
  }
}

/** The copy holds no free pages, and so no traces of what was erased. */
export function copy(store: Connection, file: string): void {
  try {
    createPrivately(file);
    store.exec("PRAGMA synchronous = FULL");
    store.run("VACUUM INTO ?", file);
  } catch (error) {
    if (existsSync(file)) rmSync(file);
    throw /^SQLITE_(BUSY|CORRUPT|NOTADB)/.test(codeOf(error)) ? error : explain(error, file);
  }
}

export async function connected<T>(path: string, work: (store: SealedConnection) => Promise<T>): Promise<T> {
  const store = new SealedConnection(path);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}
