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
  /** `redo` rewrites quoted pages, and `fix` attends to what a review left. */
  task: "compile" | "redo" | "fix";
  members: BatchSource[];
  /** For `fix`: the path of that review. */
  review?: string;
  /** Set where a kept draft goes on, in place of a new one. */
  isKept?: boolean;
}

export interface BatchSource {
  key: string;
  /** Its hash, and the batch that had last compiled it, when this one was planned. */
  hash: string;
  after?: string;
  /** Members with one number are companions, and are never parted. */
  group: number;
  class: string;
}

/** A batch's changes, laid over the commit that it began from. */
export interface Draft {
  batch: Batch;
  vaultState: VaultState;
  sources: Source[];
  date: string;
  /** The models that write and review it. Null for the quoting writer, and for no review. */
  writer: string | null;
  reviewer: string | null;
  /** Why it changes no page, where that is meant. */
  reason?: string;
}

export interface Writer {
  /** Null for the quoting writer. */
  readonly name: string | null;
  write(key: string, draft: Draft): Promise<void>;
  repair(key: string, draft: Draft, findings: Finding[]): Promise<void>;
}

/** A draft cannot be published, and a person has to decide. */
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

/** What code adds to a writer's work: front matter, footnotes and the index. */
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
      review: reviewOf(draft, text),
    };
    vaultState.files.write(page, withFields(text, fields));
  }
  await tidy(vaultState);
}

/** Gives these sentences of a draft other citations, or takes out those that are given none. */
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

/** A page is as well checked as the least checked of its sources. */
function reviewOf({ vaultState, sources, reviewer }: Draft, page: string): "reviewed" | "unreviewed" {
  const isReviewed = (key: string): boolean =>
    sources.some((source) => source.key === key) || Boolean(vaultState.sources.get(key)?.compiled?.reviewer);
  return reviewer !== null && citationsIn(page).map(keyOf).every(isReviewed) ? "reviewed" : "unreviewed";
}
