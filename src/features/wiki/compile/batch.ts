import { ModelError } from "../../../models/chat/types.ts";
import { RunPaused } from "../../../runs/pause.ts";
import { today } from "../vault/books.ts";
import { honourControls, setControl } from "../vault/controls.ts";
import { withLock } from "../vault/lock.ts";
import type { Source } from "../vault/state.ts";
import type { Vault } from "../vault/vault.ts";
import type { OpenedWiki } from "../wiki.ts";
import { type CompileContext, passGate1, passGate2, passSelfCheck, Unchecked } from "./checks.ts";
import { type Batch, type Draft, isCurrent, Rejected } from "./draft.ts";
import { abandon, keep, keptDrafts, reopen } from "./kept.ts";
import { split } from "./plan.ts";
import { Conflict, publish } from "./publish.ts";
import { DRAFT_IS_KEPT } from "./waiting-runs.ts";

/** The result of compiling one batch. */
export interface BatchResult {
  batch: string;
  /** `failed` leaves the sources pending. `outdated` means they changed or were compiled in the meantime. */
  status: "published" | "held" | "failed" | "outdated" | "split";
  /** The names of its sources. */
  sources: string[];
  pages: string[];
  /** How many sentences it added. */
  sentences: number;
  /** How many contradictions its reviewer reported in the inbox. */
  contradictions?: number;
  reason?: string;
}

type PartialResult = Pick<BatchResult, "status"> & Partial<BatchResult>;

/** Writes, checks and publishes one planned batch. */
async function compileBatch(wiki: OpenedWiki, compiler: CompileContext, batch: Batch): Promise<BatchResult> {
  honourControls(wiki.vault);
  const draft = await openDraft(wiki.vault, compiler, batch);
  if (!draft) return buildResult(batch, [], { status: "outdated" });
  try {
    if (!batch.isKept) await compiler.writer.write(`${batch.id}/write`, draft);
    await passGate1(compiler, `${batch.id}/gate1`, draft);
    const doubts = await passSelfCheck(compiler, `${batch.id}/self-check`, draft);
    const reviewed = await passGate2(compiler, `${batch.id}/gate2`, draft, doubts);
    const published = await publish(wiki, draft, reviewed);
    if (!published) return buildResult(batch, draft.sources, { status: "outdated" });
    const contradictions = reviewed?.contradictions;
    return buildResult(batch, draft.sources, { status: "published", ...published, contradictions });
  } catch (error) {
    return buildResult(batch, draft.sources, await recover(wiki.vault, compiler.run.id, draft, error));
  }
}

/**
 * Compiles a batch as one journaled step. A batch that fails is split and each part is compiled alone, so
 * that its good sources are still published.
 */
export async function processBatch(
  wiki: OpenedWiki,
  compiler: CompileContext,
  batch: Batch,
): Promise<BatchResult[]> {
  const { run } = compiler;
  const outcome = await run.step(`${batch.id}/outcome`, () =>
    withLock(wiki.vault.privatePath("batch.lock"), run.signal, () => compileBatch(wiki, compiler, batch)),
  );
  if (outcome.status !== "split") return [outcome];
  const outcomes: BatchResult[] = [];
  for (const part of split(batch)) outcomes.push(...(await processBatch(wiki, compiler, part)));
  return outcomes;
}

async function openDraft(
  vault: Vault,
  { run, writer, reviewer }: CompileContext,
  batch: Batch,
): Promise<Draft | undefined> {
  const live = await vault.edit(async (vaultState) => vaultState);
  if (!isCurrent(batch, live)) return undefined;
  const reviewerName = reviewer?.name ?? null;
  if (batch.isKept) {
    const kept = (await keptDrafts(vault)).find((each) => each.batch.id === batch.id);
    return kept && { ...(await reopen(vault, kept)), batch, reviewer: reviewerName };
  }
  const { base, date } = await run.step(`${batch.id}/base`, () => ({
    base: live.files.commit,
    date: today(),
  }));
  const vaultState = base === live.files.commit ? live : await vault.at(base);
  const sources = batch.members.map(({ key }) => vaultState.sourceNamed(key));
  return { batch, vaultState, sources, date, writer: writer.name, reviewer: reviewerName };
}

/** Handles a failed draft: saves it, splits its batch or ends the run, depending on the error. */
async function recover(vault: Vault, run: string, draft: Draft, error: unknown): Promise<PartialResult> {
  const canSplit = !draft.isCorrected && split(draft.batch).length > 1;
  if (error instanceof Unchecked) {
    await keep(vault, draft, { status: "waiting", why: error.message, findings: draft.findings ?? [], run });
    if (error.by === "reviewer") setControl(vault, "cooldown");
    const isTransient = !(error.cause instanceof ModelError) || error.cause.failure === "outage";
    throw isTransient ? new RunPaused("waiting", `${DRAFT_IS_KEPT} ${error.message}`) : error.cause;
  }
  if (error instanceof Rejected) {
    const isConflict = error instanceof Conflict;
    if (canSplit && !isConflict) return splitUp(vault, draft);
    await keep(vault, draft, {
      status: isConflict ? "conflict" : "held",
      why: error.message,
      findings: error.findings,
      run,
    });
    return { status: "held", reason: error.message };
  }
  // Any other failure of the writer would be the next batch's too, so it ends the run.
  if (!(error instanceof ModelError && error.isAboutRequest)) throw error;
  return canSplit ? splitUp(vault, draft) : { status: "failed", reason: error.message };
}

async function splitUp(vault: Vault, { batch }: Draft): Promise<PartialResult> {
  await abandon(vault, batch.id);
  return { status: "split" };
}

function buildResult({ id }: Batch, sources: Source[], ending: PartialResult): BatchResult {
  return { batch: id, sources: sources.map(({ name }) => name), pages: [], sentences: 0, ...ending };
}
