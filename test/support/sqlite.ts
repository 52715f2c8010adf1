import { DatabaseSync } from "@photostructure/sqlite";

/** Changes a store's file as another program would, with none of SQLite's guards. */
export function alter(path, sql) {
  const database = new DatabaseSync(path, { defensive: false });
  database.exec(sql);
  database.close();
}
