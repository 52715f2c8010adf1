import { existsSync, renameSync } from "node:fs";
import { BethinkError } from "../../core/errors.ts";
import { withDraftOf } from "../../formats/atomic-write.ts";
import { connected, copy, requireSound } from "./backup.ts";
import { Connection } from "./connection.ts";
import { causedBy } from "./errors.ts";
import { migrate } from "./migrations.ts";
import { emptyLog } from "./scrub.ts";
import { counter, setState } from "./state.ts";

/** More than a scope's generation grows by between two restores. */
const GENERATIONS_A_RESTORE = 2 ** 36;

/** Makes a store what a backup holds, all at once. Resolves to where the store that it replaced is kept. */
export async function restore(file: string, path: string): Promise<{ replaced: string | null }> {
  if (!existsSync(file)) throw new BethinkError("not_found", `There is no backup at ${file}.`);
  const kept = `${path}.before-${new Date().toISOString().replace(/[-:]/g, "")}`;
  const replaced = existsSync(path) ? kept : null;
  await withDraftOf(path, async (draft) => {
    await connected(file, async (backup) => {
      await requireSound(backup, file);
      await backup.exclusive(() => copy(backup, draft));
    });
    await connected(draft, migrate);
    await overwrite(path, draft, replaced).catch(async (error) => {
      if (!causedBy(error, /^SQLITE_(CORRUPT|NOTADB)/)) throw error;
      await setAside(path, kept);
      await overwrite(path, draft, null);
    });
  });
  return { replaced };
}

/** One transaction, in which no write can fall between the copy that is kept and the restore. */
function overwrite(path: string, draft: string, keepAt: string | null): Promise<void> {
  return connected(path, async (store) => {
    await migrate(store);
    await connected(draft, (restored) =>
      store.exclusive(() =>
        restored.copyOver(path, () => {
          if (keepAt) copy(store, keepAt);
          succeed(store, restored);
        }),
      ),
    );
    // The connection that copies does not wait for the disk. This write does, and for all before it.
    await store.write(() => setState(store, "restores", counter(store, "restores") + 1));
    await emptyLog(store);
  });
}

/** Open processes cache by ids and generations, which must only ever grow. */
function succeed(store: Connection, restored: Connection): void {
  const restores = Math.max(counter(store, "restores"), counter(restored, "restores")) + 1;
  setState(restored, "restores", restores);
  restored.run("UPDATE scopes SET generation = ?", restores * GENERATIONS_A_RESTORE);
  for (const table of store.rows<{ name: string; seq: number }>("SELECT name, seq FROM sqlite_sequence")) {
    const { changes } = restored.run(
      "UPDATE sqlite_sequence SET seq = max(seq, CAST(:seq AS INTEGER)) WHERE name = :name",
      table,
    );
    if (changes === 0)
      restored.run("INSERT INTO sqlite_sequence VALUES (:name, CAST(:seq AS INTEGER))", table);
  }
}

/** A damaged file takes no transaction, so it is moved. A process that had it open would go on writing to it. */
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
