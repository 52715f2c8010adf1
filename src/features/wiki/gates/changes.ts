/** Works out which sentences a draft adds and removes. No model is involved. */

import { holdsQuotation, plain, wordingOf } from "../pages/inline.ts";
import { type Sentence, sentencesOf } from "../pages/sentences.ts";
import { keyOf, type Source, type VaultState } from "../vault/state.ts";
import type { Tree } from "../vault/tree.ts";
import type { Finding } from "./finding.ts";

export interface Placed extends Sentence {
  page: string;
}

/** An item that the reviewer judges: a sentence, or a label such as a title or a heading. */
export interface Claimed extends Pick<Placed, "page" | "line" | "text" | "citations" | "section"> {
  form: Placed["form"] | "label";
}

export function isLabel(entry: Claimed | undefined): boolean {
  return entry?.form === "label";
}

export interface Changes {
  /** Sentences that are new on their page, or whose words or citations changed. */
  added: Placed[];
  /** Sentences that no longer appear on any of the changed pages. */
  removed: Placed[];
}

/** The parts of a `Draft` that its changes are worked out from. */
interface Edits {
  vaultState: VaultState;
  batch: { task: "compile" | "redo" | "fix" };
  sources: Source[];
}

export async function findChanges({ vaultState, batch, sources }: Edits): Promise<Changes> {
  const pages = vaultState.changedPages();
  const [before, after] = await Promise.all(
    [vaultState.files.base(), vaultState.files].map((files) => sentencesOn(files, pages)),
  );
  const known = new Set(before.map(versionOf));
  // An uncited sentence was written by the owner, so it does not count as added if it moves.
  const uncited = new Set(before.filter(({ citations }) => citations.length === 0).map(({ text }) => text));
  const isOwners = ({ text, citations }: Placed): boolean => citations.length === 0 && uncited.has(text);
  const kept = new Set(after.map(({ text }) => text));
  const gone = before.filter(({ text }) => !kept.has(text));
  const redone = batch.task === "redo" ? await quotedFrom(vaultState, sources, before) : new Set();
  for (const sentence of before) if (redone.has(sentence)) known.delete(versionOf(sentence));
  return {
    added: after.filter((sentence) => !known.has(versionOf(sentence)) && !isOwners(sentence)),
    removed: gone.filter((sentence) => !redone.has(sentence)),
  };
}

export async function sentencesOn(files: Tree, pages: string[]): Promise<Placed[]> {
  return [...(await files.readAll(pages))].flatMap(([page, text]) =>
    sentencesOf(text).map((sentence) => ({ ...sentence, page })),
  );
}

/** Returns a test of whether one of these sentences is still on its page. */
export async function findStanding(
  files: Tree,
  sentences: Pick<Placed, "page" | "text">[],
): Promise<(sentence: Pick<Placed, "page" | "text">) => boolean> {
  const pages = [...new Set(sentences.map(({ page }) => page))];
  const standing = new Set((await sentencesOn(files, pages)).map(nameOfSentence));
  return (sentence) => standing.has(nameOfSentence(sentence));
}

/** Finds the sentences that still quote these sources verbatim, as the quoting writer wrote them. */
export async function quotedFrom(
  vaultState: VaultState,
  sources: Source[],
  sentences: Placed[],
): Promise<Set<Placed>> {
  const quoted = new Set<Placed>();
  for (const sentence of sentences) {
    if (!sentence.citations.every((citation) => sources.some(({ key }) => key === keyOf(citation)))) continue;
    const passages = await vaultState.cited(sentence.citations);
    if (passages.some(({ text }) => holdsQuotation(wordingOf(plain(text)), sentence.text)))
      quoted.add(sentence);
  }
  return quoted;
}

/** Returns a key for a sentence that stays the same when the rest of its page is edited. */
export function nameOfSentence({ page, text }: Pick<Placed, "page" | "text">): string {
  return `${page}\n${text}`;
}

export function versionOf(sentence: Pick<Placed, "page" | "text" | "citations">): string {
  return `${nameOfSentence(sentence)}\n${sentence.citations.toSorted()}`;
}

export function placeOf({
  page,
  line,
  text,
}: Pick<Placed, "page" | "line" | "text">): Required<Pick<Finding, "page" | "line" | "sentence">> {
  return { page, line, sentence: text };
}
