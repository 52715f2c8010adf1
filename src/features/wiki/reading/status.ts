import { isCurrent } from "../compile/draft.ts";
import { branchOf, keptDraft, keptDrafts, type SavedDraft } from "../compile/kept.ts";
import { openReviews } from "../compile/reviews.ts";
import { sentencesOn } from "../gates/changes.ts";
import type { Finding } from "../gates/finding.ts";
import { surveyRaw } from "../sources/dropped.ts";
import { citesOutdated, findChangedThreads } from "../sources/outdated.ts";
import { type Controls, controlsOf } from "../vault/controls.ts";
import { FEEDBACK, INBOX, INDEX, RAW, WIKI } from "../vault/layout.ts";
import { isCompiled, type Source, type VaultState } from "../vault/state.ts";
import type { Vault } from "../vault/vault.ts";
import type { OpenedWiki } from "../wiki.ts";

export interface WikiStatus extends Controls {
  /** The vault's folder. Null for a remote caller. */
  vault: string | null;
  pages: number;
  sources: number;
  /** How many sources are waiting for a compile, including the unread files in raw/ and the threads that have changed. */
  pending: number;
  /** Sentences that cite a message which was replaced or retired, or has expired. The next compile mends them. */
  outdated: number;
  /** Sources that the quoting writer compiled. */
  quoted: number;
  held: number;
  inbox: number;
  /** Minor findings that wait for `fix`. */
  findings: number;
}

export interface SourceSummary extends Omit<Source, "thread"> {
  status: "pending" | "held" | "compiled";
}

export interface HeldSummary extends Pick<SavedDraft, "status" | "date"> {
  id: string;
  branch: string;
  reason: string;
  sources: string[];
}

export async function readStatus({ vault, services }: OpenedWiki): Promise<WikiStatus> {
  const vaultState = await vault.working([WIKI, RAW, INBOX]);
  const drafts = await currentDrafts(vault, vaultState);
  const sources = summariseSources(vaultState, drafts);
  const pending = sources
    .filter(({ status, raw }) => status === "pending" && !raw.startsWith(FEEDBACK))
    .map(({ raw }) => raw);
  const changed = await findChangedThreads(services.database, vaultState);
  const citing = await Promise.all(changed.map(({ source }) => vaultState.pagesCiting(source)));
  const sentences = await sentencesOn(vaultState.files, [...new Set(citing.flat())]);
  return {
    vault: vault.root,
    pages: vaultState.pages().length,
    sources: sources.length,
    pending: new Set([
      ...pending,
      ...surveyRaw(vaultState).unread,
      ...changed.map(({ source }) => source.raw),
    ]).size,
    outdated: sentences.filter(citesOutdated(changed)).length,
    quoted: sources.filter(({ compiled }) => compiled?.writer === null).length,
    held: drafts.length,
    inbox: vaultState.files.under(INBOX).filter((path) => path.endsWith(".md")).length,
    findings: (await openReviews(vaultState)).flatMap(({ open }) => open).length,
    ...controlsOf(vault),
  };
}

export async function listSources(vault: Vault): Promise<SourceSummary[]> {
  const vaultState = await vault.at();
  return summariseSources(vaultState, await currentDrafts(vault, vaultState));
}

export async function listHeld(vault: Vault): Promise<HeldSummary[]> {
  const vaultState = await vault.at();
  return (await currentDrafts(vault, vaultState)).map((kept) => heldSummary(kept, vaultState));
}

export async function showHeld(
  vault: Vault,
  id: string,
): Promise<HeldSummary & { findings: Finding[]; diff: string }> {
  const kept = await keptDraft(vault, id);
  const plainly = ["--no-color", "--no-ext-diff", "--no-textconv"];
  const diff = await vault.git.run([
    "diff",
    ...plainly,
    "--end-of-options",
    kept.base,
    branchOf(id),
    "--",
    WIKI,
    INBOX,
    INDEX,
  ]);
  return { ...heldSummary(kept, await vault.at()), findings: kept.findings, diff };
}

async function currentDrafts(vault: Vault, vaultState: VaultState): Promise<SavedDraft[]> {
  return (await keptDrafts(vault)).filter(({ batch }) => isCurrent(batch, vaultState));
}

function summariseSources({ sources }: VaultState, drafts: SavedDraft[]): SourceSummary[] {
  const held = new Set(drafts.flatMap(({ batch }) => batch.members.map(({ key }) => key)));
  return [...sources.values()].map((source) => {
    const { thread: _memories, ...shown } = source;
    return { ...shown, status: held.has(source.key) ? "held" : isCompiled(source) ? "compiled" : "pending" };
  });
}

function heldSummary({ batch, status, date, why }: SavedDraft, { sources }: VaultState): HeldSummary {
  const names = batch.members.map(({ key }) => sources.get(key)?.name ?? key);
  return {
    id: batch.id,
    status,
    date,
    branch: branchOf(batch.id).replace("refs/heads/", ""),
    reason: why,
    sources: names,
  };
}
