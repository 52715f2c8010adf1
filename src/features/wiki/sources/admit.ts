/**
 * Adds, updates and removes sources. The affected pages change in the same commit, so no citation dangles.
 */
import { parse } from "node:path";
import type { Document } from "../../../formats/documents/index.ts";
import { withFields } from "../pages/front-matter.ts";
import { linkTo } from "../pages/inline.ts";
import { tidy, withdrawUnfounded, writeFootnotes } from "../pages/upkeep.ts";
import { appendToLog, today } from "../vault/books.ts";
import { fileNameFor, INBOX, identityOf, numbered, RAW, REVIEWS } from "../vault/layout.ts";
import { type Cited, type Source, textPath, type VaultState } from "../vault/state.ts";
import { freshId, renderPassages } from "./passages.ts";

export interface IncomingSource extends Pick<Source, "origin" | "thread" | "about" | "redacted"> {
  bytes: Buffer;
  document: Document;
}

/** Adds a source whose original is at `raw`. */
export function admit(vaultState: VaultState, incoming: IncomingSource, raw: string): Source {
  const { bytes, document, origin, thread, about, redacted } = incoming;
  const { title, format } = document;
  const names = new Set([...vaultState.sources.values()].map(({ name }) => identityOf(name)));
  const name = numbered(fileNameFor(title), (each) => names.has(identityOf(each)));
  // With the clock in it, a key is never that of a source which was removed.
  const key = freshId(`${raw} ${Date.now()}`, 6, new Set(vaultState.sources.keys()));
  const source = {
    key,
    name,
    title,
    format,
    raw,
    origin,
    hash: vaultState.files.blobId(bytes),
    size: document.text.length,
    added: today(),
    thread,
    about,
    redacted,
  };
  writeSource(vaultState, source, incoming);
  return source;
}

/** Replaces a source's text. Resolves to how many sentences were removed for losing their support. */
export async function revise(
  vaultState: VaultState,
  old: Source,
  incoming: IncomingSource,
  raw = old.raw,
): Promise<number> {
  const { bytes, document, thread = old.thread, redacted } = incoming;
  const hash = vaultState.files.blobId(bytes);
  // Sentences may be withdrawn now, so even a later return to the compiled version needs a compile.
  const compiled = old.compiled && hash !== old.hash ? { ...old.compiled, hash: "" } : old.compiled;
  const source = {
    ...old,
    format: document.format,
    raw,
    hash,
    size: document.text.length,
    thread,
    redacted,
    compiled,
  };
  const before = await vaultState.passagesOf(old);
  vaultState.files.delete(old.raw);
  writeSource(vaultState, source, incoming);
  const after = new Set((await vaultState.passagesOf(source)).map(({ citation }) => citation));
  await appendToLog(vaultState, "updated", [source]);
  return withdraw(
    vaultState,
    source,
    before.filter(({ citation }) => !after.has(citation)),
  );
}

export async function remove(vaultState: VaultState, source: Source): Promise<number> {
  const lost = await vaultState.passagesOf(source);
  vaultState.sources.delete(source.key);
  vaultState.files.delete(source.raw);
  vaultState.files.delete(textPath(source));
  await appendToLog(vaultState, "removed", [source]);
  return withdraw(vaultState, source, lost);
}

/** Returns a path for an original file that no existing file has, ignoring letter case. */
export function freeRawPath(
  { files }: VaultState,
  fileName: string,
  folder = RAW,
  untracked: string[] = [],
): string {
  const taken = new Set([...files.under(folder), ...untracked].map((path) => path.toLowerCase()));
  const { name, ext } = parse(fileName);
  const pathFor = (stem: string): string => folder + stem + ext.replace(/[^.\w]/g, "");
  return pathFor(numbered(fileNameFor(name), (stem) => taken.has(pathFor(stem).toLowerCase())));
}

export function withProvenance(text: string, { title, origin, raw, hash }: Source): string {
  return withFields(text, { title, origin, original: linkTo(raw, raw.slice(RAW.length)), hash });
}

function writeSource(vaultState: VaultState, source: Source, { bytes, document }: IncomingSource): void {
  vaultState.sources.set(source.key, source);
  vaultState.files.write(source.raw, bytes);
  vaultState.files.write(textPath(source), `${withProvenance("", source)}${renderPassages(document)}`);
}

async function withdraw(vaultState: VaultState, source: Source, lost: Cited[]): Promise<number> {
  const { files } = vaultState;
  // Reviews and inbox notes may also quote the removed passages.
  const notes = lost.length > 0 ? await files.holding(source.key, [INBOX, REVIEWS]) : [];
  for (const path of notes) files.delete(path);
  const pages = await vaultState.pagesCiting(source);
  const withdrawn = await withdrawUnfounded(vaultState, pages, lost);
  // A passage that stays may have moved to another page of the original.
  await Promise.all(pages.map((page) => writeFootnotes(vaultState, page)));
  await tidy(vaultState);
  return withdrawn;
}
