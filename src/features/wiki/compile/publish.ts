import { findChanges } from "../gates/changes.ts";
import { blocks, type Finding } from "../gates/finding.ts";
import { gate1 } from "../gates/gate1.ts";
import { tidy } from "../pages/upkeep.ts";
import { indexPages } from "../reading/indexing.ts";
import { appendToLog, messageFor } from "../vault/books.ts";
import { writeCommits } from "../vault/commits.ts";
import { INDEX, LOG } from "../vault/layout.ts";
import { carryOver } from "../vault/merge.ts";
import type { VaultState } from "../vault/state.ts";
import { NEXT } from "../vault/vault.ts";
import type { OpenedWiki } from "../wiki.ts";
import { type Draft, isCurrent, Rejected } from "./draft.ts";
import { discard } from "./kept.ts";
import { keepReview, type Reviewed } from "./reviews.ts";

/** Starts the last line of each merge commit's message, so that `undo` can find the batch. */
export const BATCH_TRAILER = "Batch: ";
const LOG_VERBS = { compile: "compiled", redo: "rewrote", fix: "fixed" };

/** The live vault has changed in a way that the draft does not fit. */
export class Conflict extends Rejected {}

export interface Published {
  pages: string[];
  sentences: number;
  /** Why it changed no page, if it changed none. */
  reason?: string;
}

/**
 * Merges a draft into the live vault, records it in the log and the ledger, and indexes its pages. Resolves
 * to undefined, and changes nothing, if the draft is outdated.
 */
export function publish(
  wiki: OpenedWiki,
  draft: Draft,
  reviewed: Reviewed | undefined,
): Promise<Published | undefined> {
  const { vault } = wiki;
  const { batch, sources } = draft;
  return vault.edit(async (live) => {
    if (!isCurrent(batch, live)) return undefined;
    const merged = await mergeInto(live, draft);
    await appendToLog(live, LOG_VERBS[batch.task], sources, draft.date);
    // Gate 1 runs again on the merged tree, since that is what gets published.
    const faults = (await gate1(merged)).filter(blocks);
    if (faults.length > 0)
      throw new Conflict("The draft no longer fits the vault, which changed while it was written.", faults);

    const pages = live.changedPages();
    const sentences = (await findChanges(merged)).added.length;
    const reason = pages.length === 0 ? draft.reason : undefined;
    recordInLedger(live, { ...draft, reason });
    if (reviewed) keepReview(live, draft, reviewed);
    const drafted = await writeCommits(vault.git, NEXT, [
      draft.vaultState.files.asCommit(messageFor("Draft", sources)),
    ]);
    await discard(vault, live, batch.id);
    await vault.land(live, `${messageFor("Publish", sources)}\n\n${BATCH_TRAILER}${batch.id}`, [drafted]);
    await indexPages(wiki, live, pages);
    return { pages, sentences, reason };
  });
}

async function mergeInto(live: VaultState, draft: Draft): Promise<Draft> {
  const { files } = draft.vaultState;
  // Every batch adds to the index and the log, so they are regenerated instead of merged.
  const paths = files.changed().filter((path) => path !== INDEX && path !== LOG);
  const conflicts = await carryOver(files.base(), files, live.files, paths);
  if (conflicts.length > 0) {
    const message = "The same lines were changed in the vault while the draft was written.";
    throw new Conflict(
      "The draft conflicts with the vault.",
      conflicts.map((page): Finding => ({ severity: "critical", rule: "conflict", page, message })),
    );
  }
  await tidy(live);
  return { ...draft, vaultState: live };
}

function recordInLedger(live: VaultState, { batch, date, writer, reviewer, reason }: Draft): void {
  for (const member of batch.members) {
    const source = live.sourceNamed(member.key);
    const compiled = {
      batch: batch.id,
      hash: source.hash,
      date,
      class: member.class,
      writer,
      reviewer,
      reason,
    };
    live.sources.set(source.key, { ...source, compiled });
  }
}
