import { findChanges } from "../gates/changes.ts";
import type { Finding } from "../gates/finding.ts";
import { fieldsOf, withFields } from "../pages/front-matter.ts";
import { citationsIn, linkTo } from "../pages/inline.ts";
import { reviseSentences } from "../pages/rewrite.ts";
import { tidy } from "../pages/upkeep.ts";
import { nameOf, typeOf } from "../vault/layout.ts";
import { keyOf, type Source, sourcePage, textPath, type VaultState } from "../vault/state.ts";

export const UNCLASSIFIED = "unclassified";

/** Some sources that are written, checked and published together. */
export interface Batch {
  id: string;
  /** `redo` rewrites the quoting writer's pages, and `fix` addresses a review's open findings. */
  task: "compile" | "redo" | "fix";
  members: BatchSource[];
  /** For a `fix` task, the path of the review. */
  review?: string;
  /** True if the batch continues a saved draft instead of starting a new one. */
  isKept?: boolean;
}

export interface BatchSource {
  key: string;
  /** The source's hash, and the batch that had last compiled it, at the time this batch was planned. */
  hash: string;
  after?: string;
  /** Sources with the same group number are companion files, and always stay in one batch. */
  group: number;
  class: string;
}

/** A batch's uncommitted changes on top of the commit that it started from. */
export interface Draft {
  batch: Batch;
  vaultState: VaultState;
  sources: Source[];
  date: string;
  /** The models that write and review it. Null for the quoting writer, and for no review. */
  writer: string | null;
  reviewer: string | null;
  /** Why the draft changes no page, if that is intended. */
  reason?: string;
  /** True once a person has committed to its branch. It is then never written anew. */
  isCorrected?: boolean;
  /** What stopped it the last time, if it was saved before. */
  findings?: Finding[];
}

export interface Writer {
  /** Null for the quoting writer. */
  readonly name: string | null;
  write(key: string, draft: Draft): Promise<void>;
  repair(key: string, draft: Draft, findings: Finding[]): Promise<void>;
}

/** Thrown when a draft cannot be published, and a person has to decide what to do with it. */
export class Rejected extends Error {
  readonly findings: Finding[];

  constructor(reason: string, findings: Finding[]) {
    super(reason);
    this.findings = findings;
  }
}

/** False once a source has been changed, removed or compiled by another batch. */
export function isCurrent({ members }: Batch, { sources }: VaultState): boolean {
  return members.every(({ key, hash, after }) => {
    const source = sources.get(key);
    return source?.hash === hash && source.compiled?.batch === after;
  });
}

/** Adds the generated parts to a writer's pages: front matter, footnotes and the index. */
export async function complete(draft: Draft): Promise<void> {
  const { vaultState } = draft;
  const written = new Set((await findChanges(draft)).added.map(({ page }) => page));
  const isNew = (page: string): boolean => vaultState.files.has(page) && !vaultState.files.base().has(page);
  const pages = vaultState.changedPages().filter((page) => written.has(page) || isNew(page));
  for (const [page, text] of await vaultState.files.readAll(pages)) {
    const source = draft.sources.find((each) => sourcePage(each) === page);
    const fields = {
      title: fieldsOf(text).title ?? source?.title ?? nameOf(page),
      type: typeOf(page),
      source: source && linkTo(textPath(source)),
      review: decideReviewStatus(draft, text),
    };
    vaultState.files.write(page, withFields(text, fields));
  }
  await tidy(vaultState);
}

/** Replaces the citations of these sentences. An amendment with no `citations` removes its sentence. */
export async function amend(
  { vaultState: { files } }: Draft,
  amendments: { page?: string; sentence?: string; citations?: string[] }[],
): Promise<void> {
  const pages = [...new Set(amendments.flatMap(({ page }) => page ?? []))].filter((page) => files.has(page));
  for (const [page, text] of await files.readAll(pages)) {
    const own = new Map(amendments.filter((each) => each.page === page).map((each) => [each.sentence, each]));
    const revised = reviseSentences(text, (sentence) =>
      own.has(sentence.text) ? (own.get(sentence.text)?.citations ?? null) : sentence.citations,
    );
    files.write(page, revised);
  }
}

/** A page counts as reviewed only if every source that it cites was reviewed. */
function decideReviewStatus(
  { vaultState, sources, reviewer }: Draft,
  page: string,
): "reviewed" | "unreviewed" {
  const isReviewed = (key: string): boolean =>
    sources.some((source) => source.key === key) || Boolean(vaultState.sources.get(key)?.compiled?.reviewer);
  return reviewer !== null && citationsIn(page).map(keyOf).every(isReviewed) ? "reviewed" : "unreviewed";
}
