import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, extname, join, resolve } from "node:path";
import { batches } from "../../../core/batches.ts";
import { BethinkError, messageOf } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import type { Origin } from "../../../formats/documents/document.ts";
import { fetchDocument } from "../../../formats/documents/fetch.ts";
import { type DocumentFormat, isDocument, readDocument } from "../../../formats/documents/index.ts";
import { type Redaction, redact } from "../../../memory/redact.ts";
import type { Watch } from "../../../runs/run.ts";
import type { Database } from "../../../store/database.ts";
import { readRedacted } from "../secrets/files.ts";
import { mergeRedactions, redactStrings } from "../secrets/markdown.ts";
import { messageFor } from "../vault/books.ts";
import { FEEDBACK, MANAGED, RAW, THREADS } from "../vault/layout.ts";
import type { Source, VaultState } from "../vault/state.ts";
import type { Vault } from "../vault/vault.ts";
import { admit, freeRawPath, type IncomingSource, revise } from "./admit.ts";
import { ownThread, readThread } from "./threads.ts";

export interface SourcesToAdd {
  /** Files, folders and URLs. */
  places?: string[];
  /** Whether a URL may lead to a private address. */
  allowPrivate?: boolean;
  texts?: { text: string; name?: string }[];
  threads?: { scope: string; name: string }[];
  feedback?: { text: string; about?: string };
}

export interface Added extends Pick<Source, "key" | "name" | "raw" | "origin"> {
  /** `updated` when its origin had been added before, with other content. */
  status: "added" | "updated" | "duplicate";
  /** How many sentences were removed because the update took away their only support. */
  withdrawn: number;
  /** The credentials that were taken out of the copy. */
  redacted: Redaction[];
  /** A notice about any part that could not be read, such as scanned pages. */
  notice?: string;
}

export interface Refusal {
  name: string;
  reason: string;
}

interface Incoming extends IncomingSource {
  fileName: string;
  folder?: string;
}

interface SourceReader {
  name: string;
  read(): Promise<Incoming>;
}

const EXTENSIONS: Record<DocumentFormat, string> = {
  markdown: ".md",
  text: ".txt",
  html: ".html",
  pdf: ".pdf",
  docx: ".docx",
  subtitles: ".vtt",
};
/** These origins do not identify a source, so adding from one again is never an update. */
const ANONYMOUS = ["text", "feedback"];
const COMMIT_BYTES = 30_000_000;

/** Copies sources into the vault. One that cannot be read is refused by name, and the others go on. */
export async function addSources(
  vault: Vault,
  database: Database,
  wanted: SourcesToAdd,
  { onProgress, signal }: Watch,
): Promise<{ sources: Added[]; refused: Refusal[]; redacted: Redaction[] }> {
  const readers = createReaders(wanted, vault, database, signal);
  const [sources, refused]: [Added[], Refusal[]] = [[], []];
  async function* readable(): AsyncGenerator<Incoming> {
    for (const [done, { name, read }] of readers.entries()) {
      signal?.throwIfAborted();
      onProgress?.({ task: "Reading sources", done, total: readers.length, unit: "items" });
      yield* await unlessRefused(name, refused, read);
    }
  }
  for await (const batch of batches(readable(), COMMIT_BYTES, ({ bytes }) => bytes.length)) {
    await vault.edit(async (vaultState) => {
      const taken: Added[] = [];
      for (const incoming of batch) {
        const added = await addOrUpdate(vaultState, incoming, vault.withheld);
        if (incoming.thread) await ownThread(database, added.key);
        taken.push(added);
      }
      const changed = taken.filter(({ status }) => status !== "duplicate");
      await vault.land(
        vaultState,
        messageFor(
          "Add",
          changed.map(({ key }) => vaultState.sourceNamed(key)),
        ),
      );
      sources.push(...taken);
    });
  }
  return {
    sources,
    refused: vault.redacts ? await redactStrings(refused) : refused,
    redacted: mergeRedactions(...sources.map(({ redacted }) => redacted)),
  };
}

/** Returns the result of `read` in an array. If it fails, adds to `refused` and returns an empty array. */
export async function unlessRefused<Read>(
  name: string,
  refused: Refusal[],
  read: () => Promise<Read>,
): Promise<Read[]> {
  try {
    return [await read()];
  } catch (error) {
    if (error instanceof BethinkError) refused.push({ name, reason: error.message });
    else if ((error as NodeJS.ErrnoException).syscall)
      refused.push({ name, reason: `Cannot read ${name}: ${messageOf(error)}` });
    else throw error;
    return [];
  }
}

async function addOrUpdate(vaultState: VaultState, incoming: Incoming, untracked: string[]): Promise<Added> {
  const { origin, bytes, fileName, folder, redacted = [] } = incoming;
  const known = [...vaultState.sources.values()];
  const hash = vaultState.files.blobId(bytes);
  const earlier = known.find((source) => hasSameOrigin(source, incoming));
  // Threads are duplicates only if they have the same memories, not merely the same text.
  const isSame = (source: Source): boolean =>
    source.hash === hash && `${source.thread?.memories}` === `${incoming.thread?.memories}`;
  const duplicate = (earlier ? [earlier] : known).find(isSame);
  const toResult = ({ key, name, raw }: Source, status: Added["status"], withdrawn = 0): Added => ({
    key,
    name,
    raw,
    origin,
    status,
    withdrawn,
    redacted,
    notice: incoming.document.notice,
  });
  if (duplicate) return toResult(duplicate, "duplicate");
  const whole = isDocument(fileName) ? fileName : fileName + EXTENSIONS[incoming.document.format];
  const free = freeRawPath(vaultState, whole, folder ?? RAW, untracked);
  if (!earlier) return toResult(admit(vaultState, incoming, free), "added");
  const raw = extname(earlier.raw) === extname(free) ? earlier.raw : free;
  return toResult({ ...earlier, raw }, "updated", await revise(vaultState, earlier, incoming, raw));
}

/** Two origins may differ only in a credential, so a redacted one identifies a source only with its title. */
function hasSameOrigin(source: Source, { origin, document: { title } }: Incoming): boolean {
  if (source.origin !== origin || ANONYMOUS.includes(origin)) return false;
  return !origin.includes("[REDACTED:") || (source.title === title && !title.includes("[REDACTED:"));
}

async function readIncoming(
  { redacts }: Vault,
  bytes: Buffer,
  from: Origin,
  origin: string,
): Promise<Incoming> {
  if (!redacts)
    return { bytes, document: await readDocument(bytes, from), origin, fileName: basename(from.name) };
  const { name, ...file } = await readRedacted(bytes, from);
  // A file's origin is its path, which has been redacted as its name.
  if (origin === from.name)
    return { ...file, origin: name.includes("[REDACTED:") ? name : origin, fileName: basename(name) };
  const address = await redact(origin);
  const redacted = mergeRedactions(file.redacted, address.redacted);
  return { ...file, redacted, origin: address.text, fileName: basename(name) };
}

function createReaders(
  wanted: SourcesToAdd,
  vault: Vault,
  database: Database,
  signal: AbortSignal | undefined,
): SourceReader[] {
  const { places = [], texts = [], threads = [], feedback, allowPrivate } = wanted;
  const url = (address: string): SourceReader => ({
    name: address,
    async read() {
      const { bytes, name, mediaType } = await fetchDocument(address, { allowPrivate, signal });
      return readIncoming(vault, Buffer.from(bytes), { name, mediaType }, address);
    },
  });
  const thread = ({ scope, name }: { scope: string; name: string }): SourceReader => ({
    name,
    async read() {
      const incoming = await readThread(database, { scope, name }, vault.redacts);
      return { ...incoming, fileName: `${incoming.document.title.replaceAll("/", " ")}.md`, folder: THREADS };
    },
  });
  const correction = ({ text, about }: NonNullable<SourcesToAdd["feedback"]>): SourceReader => ({
    name: "The feedback",
    read: async () => ({
      ...(await textReader(vault, text, "Feedback.md").read()),
      origin: "feedback",
      about,
      folder: FEEDBACK,
    }),
  });
  return [
    ...places.flatMap((place) =>
      /^[a-z][a-z\d+.-]+:\/\//i.test(place)
        ? url(place)
        : filesAt(resolve(place), vault).map((path) => fileReader(vault, path)),
    ),
    ...texts.map(({ text, name = "Note" }) =>
      textReader(vault, text, isDocument(name) ? name : `${name}.md`),
    ),
    ...threads.map(thread),
    ...(feedback ? [correction(feedback)] : []),
  ];
}

function textReader(vault: Vault, text: string, name: string): SourceReader {
  return { name, read: () => readIncoming(vault, Buffer.from(text), { name }, "text") };
}

function fileReader(vault: Vault, path: string): SourceReader {
  async function read(): Promise<Incoming> {
    const found = statSync(path);
    if (!found.isFile()) throw new BethinkError("invalid", `${path} is not a plain file.`);
    if (found.size > LIMITS.documentMegabytes * 2 ** 20) {
      throw new BethinkError("invalid", `${path} is larger than ${LIMITS.documentMegabytes} MB. Split it.`);
    }
    return readIncoming(vault, readFileSync(path), { name: path }, path);
  }
  return { name: path, read };
}

/** Lists the files at a path, skipping hidden files, symbolic links, assets and the vault's own files. */
function filesAt(path: string, vault: Vault): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const isVault = realpathSync(path) === vault.root;
  const entries = readdirSync(path, { withFileTypes: true }).filter(
    ({ name }) => !/^(\.|~\$|node_modules$)/.test(name),
  );
  return entries
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const inside = join(path, entry.name);
      if (isVault && MANAGED.some((place) => place.split("/")[0] === entry.name)) return [];
      if (entry.isDirectory()) return realpathSync(inside) === vault.root ? [] : filesAt(inside, vault);
      return entry.isFile() && !ASSET.test(extname(inside)) ? [inside] : [];
    });
}

export const ASSET =
  /\.(png|jpe?g|gif|svg|webp|avif|bmp|ico|mp[34]|m4a|wav|ogg|webm|mov|css|js|woff2?|ttf)$/i;
