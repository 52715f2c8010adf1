import type { Database, DatabaseOptions } from "../database.ts";
import { databaseOn } from "../sql/database.ts";
import { FORMAT_VERSION, migrate } from "./migrations.ts";
import { Pool } from "./pool.ts";
import { vectorIndexes } from "./vector-index.ts";
import { Writers } from "./writers.ts";

const TABLES = "pg_class WHERE relnamespace = CAST('bethink' AS regnamespace) AND relkind = 'r'";

/** Opens the store in the schema `bethink` of a database, and makes it if it is missing. */
export async function openPostgres(url: string, options: DatabaseOptions = {}): Promise<Database> {
  const pool = new Pool(url, options.lockPatienceMs);
  const writers = new Writers(pool, options.lockPatienceMs);
  try {
    await migrate(pool, writers);
  } catch (error) {
    await pool.close();
    throw error;
  }
  return databaseOn(
    {
      location: pool.location,
      read: (work) => pool.read(work),
      glance: (work) => pool.glance(work),
      write: (scopes, work) => writers.write(scopes, work),
      // Other processes cache vectors by their ids, which a lost write could give out twice.
      writeLazily: (scopes, work) => writers.write(scopes, work),
      vectorIndexes: vectorIndexes(pool),
      scrub: async () => "deleted",
      describe: async () => ({
        engine: "postgres",
        formatVersion: FORMAT_VERSION,
        bytes: await pool.glance((connection) =>
          connection.value<number>(`SELECT CAST(sum(pg_total_relation_size(oid)) AS bigint) FROM ${TABLES}`),
        ),
        scrubPending: false,
      }),
      salvage: async () => false,
      compact: () =>
        pool.once(async (connection) => {
          const tables = await connection.values<string>(
            `SELECT 'bethink.' || quote_ident(relname) FROM ${TABLES}`,
          );
          await connection.exec(`VACUUM (FULL) ${tables}`);
          await connection.exec(`VACUUM (ANALYZE) ${tables}`);
        }),
      async close() {
        await writers.drained();
        await pool.close();
      },
    },
    options,
  );
}
