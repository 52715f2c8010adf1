import { createReadStream, readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { promisify } from "node:util";
import type { Entry as ZipEntry, ZipFile } from "yauzl";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";

/** An archive that unpacks to no more than this is accepted whatever its compression ratio. */
const HARMLESS_BYTES = 10 * 2 ** 20;
const IGNORED = /^(\.|node_modules$|__MACOSX$)/;

/** A file on disk or in an archive. */
export interface ImportedFile {
  /** The name that errors and receipts show. */
  name: string;
  /** An absolute path, so that it is the same wherever the import is run from. */
  id: string;
  modified: Date;
  bytes(): AsyncIterable<Buffer>;
}

/** Calls `use` with the files of a folder, of a zip archive, or with the one file. */
export async function* withMembers<Result>(
  path: string,
  use: (members: ImportedFile[], isCollection: boolean) => AsyncIterable<Result>,
): AsyncGenerator<Result> {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new BethinkError("not_found", `Cannot read ${path}: there is no such file or folder.`);
  if (found.isDirectory()) return yield* use(filesIn(path).map(onDisk), true);
  if (!/\.zip$/i.test(path)) return yield* use([onDisk(path)], false);
  const { zip, entries } = await openZip(path);
  try {
    yield* use(
      entries.map((entry) => inZip(zip, entry, path)),
      true,
    );
  } finally {
    zip.close();
  }
}

/** Links are not followed, so a folder yields only what lies in it. */
function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !IGNORED.test(name))
    .flatMap((each) =>
      each.isDirectory() ? filesIn(join(folder, each.name)) : each.isFile() ? join(folder, each.name) : [],
    )
    .sort();
}

function onDisk(path: string): ImportedFile {
  return {
    name: path,
    id: resolve(path),
    modified: statSync(path).mtime,
    bytes: () => createReadStream(path),
  };
}

async function openZip(path: string): Promise<{ zip: ZipFile; entries: ZipEntry[] }> {
  const { open } = (await import("yauzl")).default;
  const entries: ZipEntry[] = [];
  const zip = await new Promise<ZipFile>((resolve, reject) =>
    open(path, { autoClose: false }, (error, opened) => {
      if (error) return reject(error);
      if (opened.entryCount > LIMITS.zipEntries) {
        opened.close();
        return reject(
          new BethinkError("invalid", `${path} holds over ${LIMITS.zipEntries} files. Split it.`),
        );
      }
      opened
        .on("entry", (entry) => entries.push(entry))
        .on("error", reject)
        .on("end", () => resolve(opened));
    }),
  ).catch((cause) => {
    if (cause instanceof BethinkError) throw cause;
    throw new BethinkError("invalid", `${path} is not a whole zip archive: ${messageOf(cause)}`, { cause });
  });
  // yauzl stops at an entry's stated size, so the stated sizes can be trusted.
  const unpacked = entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0);
  if (unpacked > Math.max(HARMLESS_BYTES, statSync(path).size * LIMITS.zipExpansion)) {
    zip.close();
    throw new BethinkError(
      "invalid",
      `${path} unpacks to over ${LIMITS.zipExpansion} times its size. If you trust it, unzip it first.`,
    );
  }
  const isWanted = ({ fileName }: ZipEntry): boolean =>
    !fileName.endsWith("/") && !fileName.split("/").some((part) => IGNORED.test(part));
  return { zip, entries: entries.filter(isWanted).sort((a, b) => (a.fileName < b.fileName ? -1 : 1)) };
}

function inZip(zip: ZipFile, entry: ZipEntry, path: string): ImportedFile {
  return {
    name: `${basename(path)}/${entry.fileName}`,
    id: join(resolve(path), entry.fileName),
    modified: entry.getLastModDate(),
    async *bytes() {
      yield* await promisify(zip.openReadStream).call(zip, entry);
    },
  };
}
