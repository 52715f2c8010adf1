/** Ends the runs that stopped for drafts which have since been published, abandoned or taken over. */
import { fingerprint } from "../../../core/digest.ts";
import { localTimestamp } from "../../../core/time.ts";
import { OWN_STEPS, readStep } from "../../../runs/run.ts";
import type { Journal, RunRecord } from "../../../store/journal.ts";
import type { OpenedWiki } from "../wiki.ts";
import { keptDrafts } from "./kept.ts";

/** Starts the reason of a run that waits for a model to check its draft. */
export const DRAFT_IS_KEPT = "The draft is kept.";
/** The name under which a run records its vault. */
export const THE_VAULT = "the vault";
const RECENT_RUNS = 200;

export async function settleRuns({ services: { database }, vault, scope }: OpenedWiki): Promise<void> {
  const runs = await database.read(({ journal }) =>
    journal.runs({ scopes: [scope], prefixes: [] }, { limit: RECENT_RUNS }),
  );
  const stopped = runs.filter((run) => run.kind.startsWith("wiki-") && isStopped(run));
  if (stopped.length === 0) return;
  const awaiting = new Set((await keptDrafts(vault)).map(({ run }) => run));
  await database.write([scope], async ({ journal }) => {
    for (const { id } of stopped.filter((run) => !awaiting.has(run.id))) {
      const run = await journal.run(id);
      if (!(run && isStopped(run) && (await stoppedForDraft(journal, id, vault.id)))) continue;
      await journal.saveRun({ ...run, status: "done", updatedAt: localTimestamp(Date.now()) });
      for (const key of [OWN_STEPS.reason, OWN_STEPS.discreetReason])
        await journal.saveStep(id, { key, value: "null" });
    }
  });
}

function isStopped({ status }: RunRecord): boolean {
  return status === "held" || status === "waiting";
}

/** A run may also have stopped at a spending cap or for batch results, or have worked on another vault. */
async function stoppedForDraft(journal: Journal, id: string, vault: unknown): Promise<boolean> {
  const read = (key: string): Promise<unknown> => readStep(journal, id, key);
  if ((await read(`same/${THE_VAULT}`)) !== fingerprint(vault)) return false;
  return (
    (await read(OWN_STEPS.result)) !== null || String(await read(OWN_STEPS.reason)).startsWith(DRAFT_IS_KEPT)
  );
}
