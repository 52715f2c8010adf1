import { existsSync, rmSync, statSync } from "node:fs";
import { BethinkError } from "../../core/errors.ts";
import { writeAtomically } from "../../formats/atomic-write.ts";
import { verify } from "../sql/integrity.ts";
import { addChecksum, verifyChecksum, WRONG_CHECKSUM } from "./checksum.ts";
import { type Connection, createPrivately } from "./connection.ts";
import { codeOf, describeDamage, explain } from "./errors.ts";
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
      const fault = await findFault(copied);
      if (fault) throw new BethinkError("storage", `${path} is damaged (${fault}). Run \`bethink check\`.`);
      await addChecksum(copied);
    });
  });
  return { bytes: statSync(file).size };
}

/** The first thing that is wrong with a file, if anything is. */
export async function findFault(store: SealedConnection): Promise<string | undefined> {
  const faults = await store
    .read(async () => {
      if (versionOf(store) === 0) return ["it is empty"];
      // SQLite reads the missing end of a page as zeros.
      if (statSync(store.path).size % store.value<number>("PRAGMA page_size") > 0) return ["it is cut short"];
      return Object.values(await verify(store)).flat();
    })
    .catch((error) => {
      const damage = describeDamage(error);
      if (damage === undefined) throw error;
      return [damage];
    });
  if (faults.length > 0) return faults[0];
  return (await verifyChecksum(store)) === "wrong" ? WRONG_CHECKSUM : undefined;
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
