/** Mends a file in which SQLite finds damage, if the damage has spared the record. */
import { withTemporaryFile } from "../../formats/atomic-write.ts";
import { enqueueAll } from "../sql/backlog.ts";
import { findRecordFaults } from "../sql/integrity.ts";
import { connected } from "./backup.ts";
import type { Connection } from "./connection.ts";
import { codeOf } from "./errors.ts";
import { migrate, versionOf } from "./migrations.ts";
import { replaceTables } from "./replace.ts";
import type { SealedConnection } from "./sealed.ts";
import { increase, setState } from "./state.ts";

/**
 * The tables that a store can do without, because they are worked out again or hold unfinished jobs. If one is
 * unreadable, it is emptied together with those that it lists. Every other table is part of the record.
 */
const EXPENDABLE: Record<string, string[]> = {
  facets: [],
  passages: ["vectors", "term_lists"],
  term_lists: [],
  vectors: [],
  languages: [],
  notes: ["links"],
  links: [],
  backlog: [],
  runs: ["steps"],
  steps: ["runs"],
};

/** The columns by which a body is in use. */
const BODY_USERS = { memories: "key", records: "body", steps: "body", notes: "id" };

/**
 * Copies what can be read to a new file, and replaces the store's tables with that. The file must then be scrubbed,
 * and its indexes rebuilt. Resolves to false, having changed nothing, if part of the record is lost.
 */
export async function salvage(store: SealedConnection): Promise<boolean> {
  const version = await store.read(() => versionOf(store));
  return withTemporaryFile(store.path, async (file) => {
    try {
      // The write lock is held throughout, so that no write is lost between copying and replacing.
      return await store.write(async () => {
        if (!(await connected(file, (draft) => copyReadable(store.path, draft, version)))) return false;
        store.run("ATTACH ? AS incoming", file);
        replaceTables(store, { abandon: true });
        return true;
      });
    } finally {
      await store.exclusive(() => {
        if (store.value("SELECT 1 FROM pragma_database_list WHERE name = 'incoming'"))
          store.exec("DETACH incoming");
      });
    }
  });
}

async function copyReadable(path: string, draft: SealedConnection, version: number): Promise<boolean> {
  await migrate(draft, version);
  draft.run("ATTACH ? AS damaged", path);
  const tables = draft.values<string>(
    "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*'",
  );
  const lost = tables.filter((table) => !copyTable(draft, table));
  draft.exec("DETACH damaged");
  if (lost.some((table) => !(table in EXPENDABLE))) return false;
  return draft.write(async () => {
    for (const table of lost.flatMap((each) => EXPENDABLE[each])) {
      if (tables.includes(table)) draft.run(`DELETE FROM ${table}`);
    }
    const users = Object.entries(BODY_USERS).filter(([table]) => tables.includes(table));
    const used = users.map(([table, column]) => `SELECT ${column} FROM ${table}`).join(" UNION ALL ");
    draft.run(`DELETE FROM bodies WHERE id NOT IN (${used})`);
    draft.run(`DELETE FROM derivations WHERE derived NOT IN (SELECT id FROM bodies)`);
    // These have the next scrub compact the file, and upkeep index the memories, even if this process is killed.
    setState(draft, "vacuum", 1);
    increase(draft, "erasures");
    if (tables.includes("backlog")) {
      draft.keywords.rebuild();
      await enqueueAll(draft, "index");
    }
    return (await findRecordFaults(draft)).length === 0;
  });
}

/** Reads a table without its indexes, which the WHERE clause keeps SQLite from copying as they are. */
function copyTable(draft: Connection, table: string): boolean {
  try {
    draft.run(`INSERT INTO main.${table} SELECT * FROM damaged.${table} NOT INDEXED WHERE TRUE`);
    return true;
  } catch (error) {
    if (/^SQLITE_(CORRUPT|CONSTRAINT|ERROR)/.test(codeOf(error))) return false;
    throw error;
  }
}
