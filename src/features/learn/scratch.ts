import { DEFAULTS, type Draft, type Prepared, prepare } from "../../memory/draft.ts";
import type { MemoryServices } from "../../memory/services.ts";

/** Opens an empty store in memory, which can recall at this effort, and lasts until the operation ends. */
export type OpenScratch = (effort: "fast" | "normal") => Promise<MemoryServices>;

export async function stock(
  { database, embedding }: MemoryServices,
  scope: string,
  drafts: Draft[],
): Promise<void> {
  const rows: Prepared[] = [];
  for (const draft of drafts) rows.push(await prepare(scope, draft, { inherited: DEFAULTS, redacts: false }));
  await database.write([scope], async (writer) => {
    for (const row of rows) await writer.insert(row, row.passages);
  });
  await embedding.fill([scope]);
}
