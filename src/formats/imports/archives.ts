import { createWriteStream, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import type { Entry as ZipEntry, ZipFile } from "yauzl";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { IGNORED, type ImportedFile } from "./imported-file.ts";

export const ZIP = /\.zip$/i;
/** Archives that unpack to no more than this are accepted whatever their compression ratio. */
const HARMLESS_BYTES = 10 * 2 ** 20;
/** An export of a whole account has its chats in an archive with such a name, and its media in others. */
const CHATS = /(conversation|chat\b|^(memories|projects)-\d).*\.zip$/i;

/** The first bytes of files that hold other files, and what to do about each. */
const PACKED: [RegExp, string][] = [
  [/^\p{Cc}\x8b\cH/u, "is compressed with gzip. Unpack it first"],
  [
    /^(BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\cZ|.{257}ustar *\0)/s,
    "is an archive, but not a zip. Unpack it first",
  ],
  [
    /^PK\cC\cD/,
    "is a workbook or a zip archive. Save a workbook as CSV, and give an archive by a path that ends in .zip",
  ],
];

/** Passes on the bytes of a file, unless it is compressed. */
export async function* unlessPacked(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<Buffer> {
  let isFirst = true;
  for await (const chunk of chunks) {
    const packed = isFirst && PACKED.find(([start]) => start.test(chunk.toString("latin1", 0, 300)));
    if (packed) throw new BethinkError("invalid", `${name} ${packed[1]}.`);
    isFirst = false;
    yield chunk;
  }
}

type Named = Pick<ImportedFile, "name" | "id">;

/** The zip archives of one import, and those that they hold. They stay open until `close`. */
export class Archives {
  readonly #zips: ZipFile[] = [];
  /** Holds copies of inner archives, since a zip cannot be read as a stream. */
  #scratch: string | undefined;
  #packedBytes = 0;
  #unpackedBytes = 0;

  /** The files of an archive on disk, with those of the archives in it. */
  async open(path: string, named: Named): Promise<ImportedFile[]> {
    this.#packedBytes += statSync(path).size;
    const members = await this.#list(path, named);
    const wanted = members.some(({ name }) => CHATS.test(basename(name))) ? CHATS : ZIP;
    return replaceMatching(members, wanted, async (inner) => {
      this.#scratch ??= mkdtempSync(join(tmpdir(), "bethink-"));
      const copy = join(this.#scratch, `${this.#zips.length}.zip`);
      await pipeline(inner.bytes(), createWriteStream(copy));
      return this.#list(copy, inner);
    });
  }

  /** The files of a folder, with each archive of chats replaced by its files. */
  expand(files: ImportedFile[]): Promise<ImportedFile[]> {
    return replaceMatching(files, CHATS, (file) => this.open(file.id, file));
  }

  close(): void {
    for (const zip of this.#zips) zip.close();
    if (this.#scratch) rmSync(this.#scratch, { recursive: true, force: true });
  }

  async #list(path: string, { name, id }: Named): Promise<ImportedFile[]> {
    const { zip, entries } = await this.#readDirectory(path, name);
    if (entries.some((entry) => entry.isEncrypted()))
      throw new BethinkError("invalid", `${name} needs a password. Unzip it first, and import the folder.`);
    // yauzl stops at an entry's stated size, so the stated sizes can be trusted.
    this.#unpackedBytes += entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0);
    if (this.#unpackedBytes > Math.max(HARMLESS_BYTES, this.#packedBytes * LIMITS.zipExpansion)) {
      const problem = `${name} unpacks to over ${LIMITS.zipExpansion} times its size.`;
      throw new BethinkError("invalid", `${problem} If you trust it, unzip it first.`);
    }
    return entries
      .filter(
        ({ fileName }) => !fileName.endsWith("/") && !fileName.split("/").some((part) => IGNORED.test(part)),
      )
      .sort((a, b) => (a.fileName < b.fileName ? -1 : 1))
      .map((entry) => ({
        name: `${name}/${entry.fileName}`,
        id: join(id, entry.fileName),
        modified: entry.getLastModDate(),
        async *bytes() {
          yield* await promisify(zip.openReadStream).call(zip, entry);
        },
      }));
  }

  async #readDirectory(path: string, name: string): Promise<{ zip: ZipFile; entries: ZipEntry[] }> {
    const { open } = (await import("yauzl")).default;
    const entries: ZipEntry[] = [];
    return new Promise((resolve, reject) => {
      const fail = (cause: unknown): void =>
        reject(
          new BethinkError("invalid", `${name} is not a whole zip archive: ${messageOf(cause)}`, { cause }),
        );
      open(path, { autoClose: false }, (error, zip) => {
        if (error) return fail(error);
        this.#zips.push(zip);
        zip.on("error", fail);
        if (zip.entryCount > LIMITS.zipEntries)
          return reject(
            new BethinkError("invalid", `${name} holds over ${LIMITS.zipEntries} files. Split it.`),
          );
        zip.on("entry", (entry) => entries.push(entry)).on("end", () => resolve({ zip, entries }));
      });
    });
  }
}

async function replaceMatching(
  files: ImportedFile[],
  pattern: RegExp,
  replace: (file: ImportedFile) => Promise<ImportedFile[]>,
): Promise<ImportedFile[]> {
  const replaced: ImportedFile[][] = [];
  for (const file of files) replaced.push(pattern.test(basename(file.name)) ? await replace(file) : [file]);
  return replaced.flat();
}
