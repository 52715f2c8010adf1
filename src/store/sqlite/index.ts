import { resolve } from "node:path";
import { BethinkError } from "../../core/errors.ts";
import type { Database, DatabaseOptions } from "../database.ts";
import { databaseOn } from "../sql/database.ts";
import { dropChecksum, verifyChecksum, WRONG_CHECKSUM } from "./checksum.ts";
import { type Connection, IN_MEMORY, SETTINGS } from "./connection.ts";
import { causedBy } from "./errors.ts";
import { FORMAT_VERSION, migrate, versionOf } from "./migrations.ts";
import { Readers } from "./readers.ts";
import { compact, emptyLog, scrub, scrubPending } from "./scrub.ts";
import { SealedConnection } from "./sealed.ts";

/** Opens the store in a file, which is made if it is missing. The path `:memory:` keeps nothing. */
export async function openSqlite(path: string, options: DatabaseOptions = {}): Promise<Database> {
  const connection = new SealedConnection(path === IN_MEMORY ? path : resolve(path), options.lockPatienceMs);
  let isBackup = await prepare(connection).catch(async (error) => {
    await connection.close();
    throw error;
  });
  /** A backup can be read as a store, and becomes one at the first write. */
  async function writing<T>(write: () => Promise<T>): Promise<T> {
    if (isBackup) {
      await connection.write(() => dropChecksum(connection));
      await connection.exclusive(() => connection.exec("PRAGMA journal_mode = WAL"));
      isBackup = false;
    }
    return write();
  }
  const readers = new Readers(connection);
  return databaseOn(
    {
      location: connection.path,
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

/** Migrates the file, and resolves to whether it is a backup. Throws if it is a backup that has changed. */
async function prepare(connection: SealedConnection): Promise<boolean> {
  await connection.exclusive(() => connection.exec(SETTINGS));
  const version = await connection.read(() => versionOf(connection));
  const checksum = version > 1 ? await verifyChecksum(connection) : "none";
  if (checksum === "wrong")
    throw new BethinkError("storage", `${connection.path} is damaged (${WRONG_CHECKSUM}).`);
  if (version === FORMAT_VERSION) return checksum === "right";
  await migrate(connection).catch(async (error) => {
    if (!causedBy(error, /^SQLITE_CORRUPT/) || !(await salvageFile(connection)))
      return migrateCopy(connection, error);
    await migrate(connection);
    await scrub(connection);
  });
  return false;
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
