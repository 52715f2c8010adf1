/** Mends a file in which SQLite finds damage, if the damage has spared the record. */
import { withTemporaryFile } from "../../formats/atomic-write.ts";
import { enqueueAll } from "../sql/backlog.ts";
import { findRecordFaults } from "../sql/integrity.ts";
import { connected } from "./backup.ts";
import type { Connection } from "./connection.ts";
import { codeOf, describeDamage } from "./errors.ts";
import { migrate, versionOf } from "./migrations.ts";
import { replaceTables } from "./replace.ts";
import type { SealedConnection } from "./sealed.ts";
import { increase, setState } from "./state.ts";

/**
 * The tables that a store can do without, because they are worked out again or hold unfinished jobs. If one is
 * unreadable, it is emptied together with those that it lists. Every other table is part of the record.
 */
const EXPENDABLE: Record<string, string[]> = {
  // It names the embedder, without which no vector is of use.
  state: ["vectors", "notes", "links"],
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

const SKIPPED_IDS = 1_000_000;

/** The columns by which a body is in use. */
const BODY_USERS = { memories: "key", records: "body", steps: "body", notes: "id" };

/**
 * Copies what can be read to a new file, and replaces the store's tables with that. The file must then be scrubbed,
 * and its indexes rebuilt. Resolves to false, having changed nothing, if part of the record is lost or the
 * file cannot be written safely.
 */
export async function salvage(store: SealedConnection): Promise<boolean> {
  const version = await store.read(() => versionOf(store));
  return withTemporaryFile(store.path, async (file) => {
    try {
      // No table can be written without the list of free pages, which only rewriting the file makes anew.
      if ((await store.read(() => store.checkFreePages())).length > 0)
        await store.exclusive(() => store.exec("VACUUM"));
      // The write lock is held throughout, so that no write is lost between copying and replacing.
      return await store.write(async () => {
        if (!(await connected(file, (draft) => copyReadable(store.path, draft, version)))) return false;
        store.run("ATTACH ? AS incoming", file);
        replaceTables(store, { abandon: true });
        return true;
      });
    } catch (error) {
      if (describeDamage(error) === undefined) throw error;
      return false;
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
  copySequences(draft);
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

/**
 * No id may be given out twice, as cursors hold the ids of bodies that may since have been deleted. If the last
 * ids cannot be read, those of bodies skip ahead. A table may get two rows here, of which the higher counts.
 */
function copySequences(draft: Connection): void {
  if (copyTable(draft, "sqlite_sequence")) return;
  draft.run(
    "INSERT INTO main.sqlite_sequence SELECT 'bodies', coalesce(max(id), 0) + ? FROM main.bodies",
    SKIPPED_IDS,
  );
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
