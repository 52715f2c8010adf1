import { existsSync, renameSync } from "node:fs";
import { BethinkError } from "../../core/errors.ts";
import { withTemporaryFile } from "../../formats/atomic-write.ts";
import type { Reader, Writer } from "../database.ts";
import { SqlReader } from "../sql/reader.ts";
import { SqlWriter } from "../sql/writer.ts";
import { connected, copy, findFault } from "./backup.ts";
import { dropChecksum } from "./checksum.ts";
import { Connection, SETTINGS } from "./connection.ts";
import { causedBy } from "./errors.ts";
import { newKeptCopy } from "./kept-copies.ts";
import { migrate } from "./migrations.ts";
import { replaceTables } from "./replace.ts";
import { emptyLog, scrub } from "./scrub.ts";
import type { SealedConnection } from "./sealed.ts";

/**
 * Reads from the store that is about to be replaced whatever must outlast it, and gives the work that applies
 * that to the restored one. The work runs before any other process can see what was restored.
 */
export type CarryOver<Result> = (before: Reader) => Promise<(after: Writer) => Promise<Result>>;

export interface Restored<Result> {
  /** Where the replaced store is kept. */
  replaced: string | null;
  /** Null if there was no store, or if it was too damaged to read this from. */
  carried: Result | null;
}

/** Atomically replaces a store's contents with a backup. */
export async function restore<Result>(
  file: string,
  path: string,
  carryOver: CarryOver<Result>,
): Promise<Restored<Result>> {
  if (!existsSync(file)) throw new BethinkError("not_found", `There is no backup at ${file}.`);
  const replaced = existsSync(path) ? newKeptCopy(path) : null;
  const carried = await withTemporaryFile(path, async (draft) => {
    await connected(file, async (backup) => {
      const fault = await findFault(backup);
      if (fault) {
        throw new BethinkError(
          "storage",
          `${file} is damaged (${fault}), so nothing was restored. Use another backup.`,
        );
      }
      await backup.exclusive(() => copy(backup, draft));
    });
    await connected(draft, async (incoming) => {
      await migrate(incoming);
      await incoming.write(() => dropChecksum(incoming));
    });
    if (replaced === null) return overwrite<Result>(path, draft, null, undefined);
    return overwrite(path, draft, replaced, carryOver).catch(async (error) => {
      if (!causedBy(error, /^SQLITE_(CORRUPT|NOTADB)/)) throw error;
      await setAside(path, replaced);
      const [read] = await Promise.allSettled([
        connected(replaced, (damaged) => damaged.read(() => carryOver(new SqlReader(damaged)))),
      ]);
      return overwrite(path, draft, null, read.status === "fulfilled" ? async () => read.value : undefined);
    });
  });
  return { replaced, carried };
}

/** Copies the old store and restores in one transaction, so that no write is lost between the two. */
function overwrite<Result>(
  path: string,
  draft: string,
  keepAt: string | null,
  carryOver: CarryOver<Result> | undefined,
): Promise<Result | null> {
  return connected(path, async (store) => {
    await migrate(store);
    await store.exclusive(() => store.exec(SETTINGS));
    await store.exclusive(() => store.run("ATTACH ? AS incoming", draft));
    const carried = await connected(path, (reader) =>
      store.write(async () => {
        dropChecksum(store);
        const apply = await carryOver?.(new SqlReader(store));
        if (keepAt) copy(reader, keepAt);
        replaceTables(store, { abandon: false });
        requireIntact(store);
        return (await apply?.(new SqlWriter(store))) ?? null;
      }),
    );
    await store.exclusive(() => store.exec("DETACH incoming"));
    await scrub(store);
    await emptyLog(store);
    return carried;
  });
}

/** Damage outside the tables, such as in the list of free pages, survives replacing the tables. */
function requireIntact(store: SealedConnection): void {
  const verdict = store.checkFreePages()[0] ?? store.value<string>("PRAGMA main.quick_check(1)");
  if (verdict !== "ok") throw Object.assign(new Error(verdict), { code: "SQLITE_CORRUPT" });
}

/**
 * Moves a damaged file away, because it cannot be restored in a transaction. Refuses if a process has the
 * file open, as that process would go on writing to it.
 */
async function setAside(path: string, kept: string): Promise<void> {
  const probe = new Connection(path, 0);
  const [read] = await Promise.allSettled([
    probe.exclusive(() => probe.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")),
  ]);
  await probe.close();
  if (read.status === "rejected" && causedBy(read.reason, /^SQLITE_BUSY/)) {
    throw new BethinkError(
      "conflict",
      `The store ${path} is damaged, and cannot be replaced while it is open. Stop what has it open, and run \`bethink restore-backup\`.`,
    );
  }
  for (const part of ["", "-wal", "-shm"]) if (existsSync(path + part)) renameSync(path + part, kept + part);
}
