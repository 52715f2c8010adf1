import { messageOf } from "../../../core/errors.ts";
import type { Chat } from "../../../runs/chat.ts";
import type { Run } from "../../../runs/run.ts";
import type { Usage } from "../../../store/journal.ts";
import { refreshIndex } from "../reading/indexing.ts";
import { redactCommitted } from "../secrets/committed.ts";
import type { Refusal } from "../sources/add.ts";
import { takeInDropped } from "../sources/dropped.ts";
import { updateThreads } from "../sources/outdated.ts";
import { readMessages } from "../sources/threads.ts";
import { messageFor } from "../vault/books.ts";
import { honourControls } from "../vault/controls.ts";
import type { Source, VaultState } from "../vault/state.ts";
import type { OpenedWiki } from "../wiki.ts";
import { type BatchResult, processBatch } from "./batch.ts";
import type { CompileContext } from "./checks.ts";
import { classify } from "./classify.ts";
import type { Batch } from "./draft.ts";
import { discardOutdated, keptDrafts, type SavedDraft } from "./kept.ts";
import { planBatches, type Selection } from "./plan.ts";

export interface CompileRequest extends Selection {
  classifier: Chat | undefined;
  /** True if the caller turned Gate 2 off explicitly, as opposed to having no reviewer model. */
  skipsReview: boolean;
}

export interface Compiled {
  batches: BatchResult[];
  /** Files in raw/ that cannot be read. */
  refused: Refusal[];
  usage: Usage;
  notices: string[];
}

/** Imports the changes in raw/, then compiles batches until every pending source has been tried. */
export async function compile(
  wiki: OpenedWiki,
  compiler: CompileContext,
  request: CompileRequest,
): Promise<Compiled> {
  const { run } = compiler;
  honourControls(wiki.vault);
  const { refused, notices } = await importChanges(wiki);
  const outcomes: BatchResult[] = [];
  const tried = new Set<string>();
  for (let round = 0; ; round++) {
    const batches = await select(wiki, compiler, request, round, tried);
    if (batches.length === 0) break;
    for (const [done, batch] of batches.entries()) {
      await run.report({ task: "Compiling batches", done, total: batches.length, unit: "items" });
      const settled = await processBatch(wiki, compiler, batch);
      outcomes.push(...settled);
      // What is left of an outdated batch is planned again.
      if (settled.some(({ status }) => status === "outdated")) continue;
      for (const { key, hash } of batch.members) tried.add(`${key} ${hash}`);
    }
  }
  notices.push(...(await finish(wiki, run)));
  return {
    batches: outcomes.filter(({ status }) => status !== "outdated"),
    refused,
    usage: run.usage,
    notices,
  };
}

/** Commits the files added to raw/, withdraws those that were deleted there, and updates the threads. */
async function importChanges(wiki: OpenedWiki): Promise<{ refused: Refusal[]; notices: string[] }> {
  const { vault } = wiki;
  await redactCommitted(vault);
  const remarks = await vault.edit(async (vaultState) => {
    const { changed, ...remarks } = await takeInDropped(vault, vaultState);
    const threads = await updateThreads(wiki, vaultState);
    await discardOutdated(vault, vaultState);
    await vault.land(vaultState, messageFor("Take in", [...changed, ...threads.map(({ source }) => source)]));
    return remarks;
  });
  await refreshIndex(wiki);
  return remarks;
}

/** Plans the next round of batches, and classifies their sources. */
async function select(
  wiki: OpenedWiki,
  { run, writer, reviewer }: CompileContext,
  request: CompileRequest,
  round: number,
  tried: Set<string>,
): Promise<Batch[]> {
  const vaultState = await wiki.vault.at();
  const canGoOn = (draft: SavedDraft): boolean =>
    draft.reviewer === null || reviewer !== undefined || request.skipsReview;
  const planned = await run.step(`plan/${round}`, async () => {
    await dependOnThreads(wiki, run, vaultState);
    const isTried = ({ key, hash }: Pick<Source, "key" | "hash">): boolean => tried.has(`${key} ${hash}`);
    return planBatches(vaultState, await keptDrafts(wiki.vault), request, {
      writer: writer.name === null ? "quoting" : "model",
      canGoOn,
      isTried,
    });
  });
  return request.classifier ? classify(request.classifier, vaultState, planned) : planned;
}

/**
 * Makes the run depend on every memory that the vault quotes. Any page may be shown to a model, so forgetting
 * one of those memories must erase the run's journal.
 */
async function dependOnThreads({ services }: OpenedWiki, run: Run, { sources }: VaultState): Promise<void> {
  for (const { thread } of sources.values())
    if (thread) await run.restOn((await readMessages(services.database, thread)).map(({ memory }) => memory));
}

/** Refreshes the index, runs `git gc --auto`, and waits for the published pages to be embedded. */
async function finish(wiki: OpenedWiki, run: Run): Promise<string[]> {
  const { vault, services, scopes } = wiki;
  await refreshIndex(wiki);
  await vault.exclusively(() => vault.git.run(["gc", "--auto", "--quiet"]));
  try {
    await services.embedding.fill(scopes, run.report);
    return [];
  } catch (error) {
    run.signal.throwIfAborted();
    return [`The pages are found by keywords until they have vectors. ${messageOf(error)}`];
  }
}
