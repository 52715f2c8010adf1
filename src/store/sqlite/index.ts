import { resolve } from "node:path";
import type { Database, DatabaseOptions } from "../database.ts";
import { databaseOn } from "../sql/database.ts";
import { type Connection, IN_MEMORY, SETTINGS } from "./connection.ts";
import { causedBy } from "./errors.ts";
import { FORMAT_VERSION, migrate } from "./migrations.ts";
import { compact, emptyLog, Scrubber, scrubPending } from "./scrub.ts";
import { SealedConnection } from "./sealed.ts";

/** Opens the store in a file, which is made if it is missing. The path `:memory:` keeps nothing. */
export async function openSqlite(path: string, options: DatabaseOptions = {}): Promise<Database> {
  const connection = new SealedConnection(path === IN_MEMORY ? path : resolve(path), options.lockPatienceMs);
  try {
    await connection.exclusive(() => connection.exec(SETTINGS));
    await migrate(connection).catch((error) => migrateCopy(connection, error));
  } catch (error) {
    await connection.close();
    throw error;
  }
  const scrubber = new Scrubber(connection);
  return databaseOn(
    {
      location: connection.path,
      read: (work) => connection.read(() => work(connection)),
      glance: (work) => connection.read(() => work(connection)),
      write: (_scopes, work) => connection.write(() => work(connection)),
      writeLazily: (_scopes, work) => connection.writeLazily(() => work(connection)),
      scrub: async (deadline) => ((await scrubber.scrub(deadline)) ? "erased" : "pending"),
      describe: () =>
        connection.read(() => ({
          engine: "sqlite",
          formatVersion: FORMAT_VERSION,
          bytes: connection.value<number>("PRAGMA page_count") * connection.value<number>("PRAGMA page_size"),
          scrubPending: scrubPending(connection),
        })),
      compact: async () => {
        await compact(connection);
        await emptyLog(connection);
      },
      close: () => connection.close(),
    },
    options,
  );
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
