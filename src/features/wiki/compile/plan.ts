/** Assigns sources to batches. */

import { groupBy, groupWhile } from "../../../core/batches.ts";
import { newId } from "../../../core/digest.ts";
import { PART } from "../sources/passages.ts";
import { FEEDBACK } from "../vault/layout.ts";
import { isCompiled, type Source, type VaultState } from "../vault/state.ts";
import { type Batch, type BatchSource, isCurrent, UNCLASSIFIED } from "./draft.ts";
import type { SavedDraft } from "./kept.ts";
import { openReviews } from "./reviews.ts";

/** The size limits of a batch, by writer. The quoting writer has no context window, so it takes more. */
const BATCH_LIMITS = {
  model: { groups: 6, characters: PART },
  quoting: { groups: 25, characters: 1_000_000 },
};

export interface Selection {
  /** Only these sources, by key or name. Feedback is compiled only when it is named. */
  sources?: string[];
  /** Also selects the sources that the quoting writer compiled. */
  redo?: boolean;
  /** Selects the open findings of reviews instead of sources. */
  fix?: boolean;
  /** Selects the held draft with this id instead of sources. */
  retry?: string;
}

export interface PlanningContext {
  writer: keyof typeof BATCH_LIMITS;
  /** Whether this compile has the reviewer that a kept draft needs. */
  canGoOn(draft: SavedDraft): boolean;
  /** Whether this compile has already tried this version of a source. */
  isTried(source: Pick<Source, "key" | "hash">): boolean;
}

export async function planBatches(
  vaultState: VaultState,
  kept: SavedDraft[],
  { sources: names, redo, fix, retry }: Selection,
  { writer, canGoOn, isTried }: PlanningContext,
): Promise<Batch[]> {
  const current = kept.filter(({ batch }) => isCurrent(batch, vaultState));
  const drafts = current.filter(({ batch }) => !batch.members.some(isTried));
  if (retry !== undefined) {
    return drafts
      .filter(({ batch }) => batch.id === retry)
      .map((draft) => ({ ...draft.batch, isKept: !mustBeRewritten(draft) }));
  }
  const named = names?.map((name) => vaultState.sourceNamed(name).key);
  const waiting = drafts
    .filter((draft) => draft.status === "waiting" && canGoOn(draft))
    .filter(({ batch }) => batch.members.some(({ key }) => named?.includes(key) ?? true))
    .map(({ batch }): Batch => ({ ...batch, isKept: true }));
  const taken = new Set(current.flatMap(({ batch }) => batch.members.map(({ key }) => key)));
  const free = [...vaultState.sources.values()].filter(
    (source) => !taken.has(source.key) && !isTried(source),
  );
  if (fix) return [...waiting, ...(await planFixes(vaultState, free.filter(isCompiled)))];

  const wanted = free.filter(({ key, raw }) => named?.includes(key) ?? !raw.startsWith(FEEDBACK));
  const isRedone = ({ compiled, size }: Source): boolean =>
    Boolean(redo) && size > 0 && compiled?.writer === null;
  const pending = wanted.filter((source) => !isCompiled(source) && !isRedone(source));
  return [
    ...waiting,
    ...inBatches("compile", pending, BATCH_LIMITS[writer]),
    ...inBatches("redo", wanted.filter(isRedone), BATCH_LIMITS[writer]),
  ];
}

/** A conflict would only recur, unless a person has mended it. */
export function mustBeRewritten({ status, isCorrected }: SavedDraft): boolean {
  return status === "conflict" && !isCorrected;
}

/** Splits a batch into one batch for each group, so that a bad source fails alone. */
export function split(batch: Batch): Batch[] {
  const groups = [...new Set(batch.members.map(({ group }) => group))];
  return groups.map((group) => ({
    ...batch,
    id: `${batch.id}-${group}`,
    members: batch.members.filter((member) => member.group === group),
    isKept: false,
  }));
}

function inBatches(task: Batch["task"], sources: Source[], limits: typeof BATCH_LIMITS.model): Batch[] {
  const sizeOf = (groups: Source[][]): number => groups.flat().reduce((sum, { size }) => sum + size, 0);
  const batches = groupWhile(
    groupCompanions(sources),
    (batch, next) => batch.length < limits.groups && sizeOf([...batch, next]) <= limits.characters,
  );
  return batches.map((groups) => ({
    id: newId(),
    task,
    members: groups.flatMap((group, place) => group.map((source) => toBatchSource(source, place + 1))),
  }));
}

/** Groups the files of one folder whose names differ only in their extensions: talk.md, talk.en.srt. */
function groupCompanions(sources: Source[]): Source[][] {
  const stemOf = ({ raw }: Source): string => raw.toLowerCase().replace(/(\.[a-z][\w-]*)+$/, "");
  return [...groupBy(sources, stemOf).values()];
}

async function planFixes(vaultState: VaultState, sources: Source[]): Promise<Batch[]> {
  return (await openReviews(vaultState)).flatMap(({ batch, path }): Batch[] => {
    const members = sources
      .filter(({ compiled }) => compiled?.batch === batch)
      .map((each) => toBatchSource(each, 1));
    return members.length > 0 ? [{ id: newId(), task: "fix", review: path, members }] : [];
  });
}

function toBatchSource({ key, hash, compiled }: Source, group: number): BatchSource {
  return { key, hash, after: compiled?.batch, group, class: compiled?.class ?? UNCLASSIFIED };
}
