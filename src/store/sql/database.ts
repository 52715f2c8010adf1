import type { Database, DatabaseOptions } from "../database.ts";
import type { Engine } from "./engine.ts";
import { verify } from "./integrity.ts";
import { Matrices } from "./matrices.ts";
import { SqlReader } from "./reader.ts";
import { SqlSearch } from "./search.ts";
import { Selections } from "./selections.ts";
import { SqlVectors } from "./vectors.ts";
import { SqlWriter } from "./writer.ts";

export function databaseOn(engine: Engine, { newestVectors }: DatabaseOptions): Database {
  const { location, isBackup, scrub, describe, salvage, compact, close } = engine;
  const matrices = new Matrices(engine, newestVectors);
  const selections = new Selections();
  return {
    location,
    isBackup,
    read: (work) => engine.read((sql) => work(new SqlReader(sql))),
    write: (scopes, work) => engine.write(scopes, (sql) => work(new SqlWriter(sql))),
    search: async (names, filter) =>
      new SqlSearch(
        engine,
        matrices,
        await engine.glance((sql) => selections.of(sql, names, filter)),
        filter,
      ),
    vectors: new SqlVectors(engine),
    verify: () => engine.read(verify),
    scrub,
    describe,
    salvage,
    compact,
    close,
  };
}
