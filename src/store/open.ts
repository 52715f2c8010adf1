import { BethinkError } from "../core/errors.ts";
import type { Database, DatabaseOptions } from "./database.ts";
import { openSqlite } from "./sqlite/index.ts";

export function isPostgres(store: string): boolean {
  return /^postgres(ql)?:\/\//i.test(store);
}

export async function openDatabase(store: string, options: DatabaseOptions = {}): Promise<Database> {
  if (isPostgres(store)) return (await import("./postgres/index.ts")).openPostgres(store, options);
  if (/^[a-z][a-z\d+]+:\/\//i.test(store)) {
    throw new BethinkError(
      "invalid",
      "A store is the path of a SQLite file, a postgres:// URL, or the http(s) URL of a server.",
    );
  }
  return openSqlite(store, options);
}
