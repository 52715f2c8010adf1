import { resolve } from "node:path";
import type { Database, DatabaseOptions } from "../database.ts";
import { databaseOn } from "../sql/database.ts";
import { dropChecksum, verifyChecksum, WRONG_CHECKSUM } from "./checksum.ts";
import { type Connection, IN_MEMORY, SETTINGS } from "./connection.ts";
import { beyondRepair, causedBy, describeDamage } from "./errors.ts";
import { FORMAT_VERSION, migrate, versionOf } from "./migrations.ts";
import { Readers } from "./readers.ts";
import { compact, emptyLog, scrub, scrubPending } from "./scrub.ts";
import { SealedConnection } from "./sealed.ts";

/** Opens the store in a file, which is made if it is missing. The path `:memory:` keeps nothing. */
export async function openSqlite(path: string, options: DatabaseOptions = {}): Promise<Database> {
  const connection = new SealedConnection(path === IN_MEMORY ? path : resolve(path), options.lockPatienceMs);
  const isBackup = await prepare(connection).catch(async (error) => {
    await connection.close();
    const damage = describeDamage(error);
    throw damage === undefined ? error : beyondRepair(connection.path, damage, (error as Error).cause);
  });
  let isUnchangedBackup = isBackup;
  /** A backup can be read as a store, and becomes one at the first write. */
  async function writing<T>(write: () => Promise<T>): Promise<T> {
    if (isUnchangedBackup) {
      await connection.write(() => dropChecksum(connection));
      await connection.exclusive(() => connection.exec("PRAGMA journal_mode = WAL"));
      isUnchangedBackup = false;
    }
    return write();
  }
  const readers = new Readers(connection);
  return databaseOn(
    {
      location: connection.path,
      isBackup,
      read: readers.read,
      glance: readers.read,
      write: (_scopes, work) => writing(() => connection.write(() => readers.beside(() => work(connection)))),
      writeLazily: (_scopes, work) => writing(() => connection.writeLazily(() => work(connection))),
      scrub: async () => ((await scrub(connection)) ? "erased" : "pending"),
      describe: () =>
        connection.read(() => ({
          engine: "sqlite",
          formatVersion: FORMAT_VERSION,
          bytes: connection.value<number>("PRAGMA page_count") * connection.value<number>("PRAGMA page_size"),
          scrubPending: scrubPending(connection),
        })),
      compact: async () => {
        await writing(() => compact(connection));
        await emptyLog(connection);
      },
      async salvage() {
        const isSalvaged = await salvageFile(connection);
        if (isSalvaged) await scrub(connection);
        return isSalvaged;
      },
      close: () => readers.close(),
    },
    options,
  );
}

/** Migrates the file, and tells whether it is a backup. Throws if it is a backup that has changed. */
async function prepare(connection: SealedConnection): Promise<boolean> {
  await connection.exclusive(() => connection.exec(SETTINGS));
  const version = await connection.read(() => versionOf(connection));
  // A store has a write-ahead log, and a copy that bethink made of one has none.
  const isBackup =
    version > 0 && (await connection.read(() => connection.value("PRAGMA journal_mode"))) !== "wal";
  const checksum = isBackup && version > 1 ? await verifyChecksum(connection) : "none";
  if (checksum === "wrong") throw beyondRepair(connection.path, WRONG_CHECKSUM);
  if (version < FORMAT_VERSION) await upgrade(connection);
  return isBackup;
}

async function upgrade(connection: SealedConnection): Promise<void> {
  await migrate(connection).catch(async (error) => {
    if (!causedBy(error, /^SQLITE_CORRUPT/) || !(await salvageFile(connection)))
      return migrateCopy(connection, error);
    await migrate(connection);
    await scrub(connection);
  });
}

async function salvageFile(connection: SealedConnection): Promise<boolean> {
  return (await import("./salvage.ts")).salvage(connection);
}

/**
 * If an old-format store is read-only, migrates a copy in memory so that it can be read. Writes still fail.
 */
async function migrateCopy(connection: Connection, error: unknown): Promise<void> {
  if (!causedBy(error, /^SQLITE_READONLY/)) throw error;
  await connection.exclusive(() => connection.detach());
  await migrate(connection);
  connection.exec("PRAGMA query_only = ON");
}
