import { DatabaseSync } from "@photostructure/sqlite";

/** Changes a store's file as another program would, with none of SQLite's guards. */
export function alter(path, sql) {
  const database = new DatabaseSync(path, { defensive: false });
  database.exec(sql);
  database.close();
}

/** The first column of a query on a store's file. */
export function column(path, sql) {
  const database = new DatabaseSync(path, { returnArrays: true });
  const rows = database.prepare(sql).all();
  database.close();
  return rows.map(([value]) => value);
}
