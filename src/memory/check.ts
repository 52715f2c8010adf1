import { batches } from "../core/batches.ts";
import type { OnProgress } from "../core/progress.ts";
import { splitIntoPassages } from "../recall/passages.ts";
import type { Database } from "../store/database.ts";
import { scanScope } from "./scan.ts";

const BATCH = 200;

export interface CheckReport {
  /** Whether the store is sound now. */
  ok: boolean;
  /** Faults that remain. */
  problems: string[];
  /** Faults that rebuilding the indexes mended. */
  repaired: string[];
  rebuilt: boolean;
}

/** Verifies a store. Its indexes are rebuilt from the record if they are faulty, or if asked. */
export async function check(
  database: Database,
  options: { rebuild: boolean; onProgress?: OnProgress },
): Promise<CheckReport> {
  const before = await database.verify();
  // A damaged file is rewritten first, because writing to it could only make it worse.
  const rebuilt =
    before.record.length > 0 ? await database.salvage() : options.rebuild || before.indexes.length > 0;
  if (rebuilt) await rebuildIndexes(database, options.onProgress);
  const after = rebuilt ? await database.verify() : before;
  const problems = [...after.record, ...after.indexes];
  const repaired = [...before.record, ...before.indexes].filter((fault) => !problems.includes(fault));
  return { ok: problems.length === 0, problems, repaired, rebuilt };
}

async function rebuildIndexes(database: Database, onProgress?: OnProgress): Promise<void> {
  await database.write("all", (writer) => writer.repairIndexes());
  let done = 0;
  for (const scope of await database.read((reader) => reader.scopes())) {
    for await (const rows of batches(scanScope(database, scope), BATCH)) {
      const passages = await Promise.all(rows.map(({ memory }) => splitIntoPassages(memory)));
      await database.write([scope], async (writer) => {
        for (const [index, { memory }] of rows.entries())
          await writer.reindex(scope, memory.id, passages[index]);
      });
      done += rows.length;
      onProgress?.({ task: "Rebuilding indexes", done, unit: "items" });
    }
  }
}
