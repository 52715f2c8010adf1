/**
 * A file that a person puts in raw/ is theirs, and is never altered. If it holds a credential, it stays out of git,
 * and a redacted copy in a folder `redacted` beside it is committed and compiled in its place.
 */
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { BethinkError } from "../../../core/errors.ts";
import { writeAtomicallySync } from "../../../formats/atomic-write.ts";
import type { Redaction } from "../../../memory/redact.ts";
import { blobId } from "../vault/commits.ts";
import { fileNameFor, numbered } from "../vault/layout.ts";
import type { RedactedFile } from "./files.ts";

interface Copy {
  /** Recognises the original, with nothing that derives from its name or its content. */
  stamp: string;
  /** The hash of the copy as it was written. */
  hash: string;
  redacted: Redaction[];
}

/** The copies that were made in this checkout. A clone has the copies without their originals, and keeps them. */
export class Copies {
  readonly #root: string;
  readonly #file: string;
  /** By the copy's path. */
  readonly #before: Map<string, Copy>;
  readonly #kept = new Map<string, Copy>();

  constructor(root: string, file: string) {
    this.#root = root;
    this.#file = file;
    this.#before = new Map(existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : []);
  }

  /** What was redacted from a copy. It is undefined for any other file. */
  redactedFrom(path: string): Redaction[] | undefined {
    return this.#before.get(path)?.redacted;
  }

  /** Keeps the copy of an original that has not changed, and returns whether it has one. */
  keep(original: string): boolean {
    const stamp = this.#stampOf(original);
    const found = [...this.#before].find(([, copy]) => copy.stamp === stamp);
    if (found) this.#kept.set(...found);
    return found !== undefined;
  }

  /** Writes a copy, unless it would be the same as last time: a source that was removed then stays removed. */
  write(original: string, { name, bytes, redacted }: RedactedFile): void {
    const hash = blobId(bytes);
    const { dir, name: stem, ext } = posix.parse(name);
    const portable = (part: string): string => (part.includes("[REDACTED:") ? fileNameFor(part) : part);
    const pathFor = (each: string): string =>
      [...dir.split("/").map(portable), "redacted", each + ext].join("/");
    const isTaken = (path: string): boolean => {
      const file = join(this.#root, path);
      const isAnothers = !this.#before.has(path) && existsSync(file) && blobId(readFileSync(file)) !== hash;
      return this.#kept.has(path) || isAnothers;
    };
    const path = pathFor(numbered(portable(stem), (each) => isTaken(pathFor(each))));
    this.#kept.set(path, { stamp: this.#stampOf(original), hash, redacted });
    if (this.#before.get(path)?.hash === hash) return;
    const file = join(this.#root, path);
    const folder = dirname(file);
    mkdirSync(folder, { recursive: true });
    if (realpathSync(folder) !== folder)
      throw new BethinkError(
        "forbidden",
        `${posix.dirname(path)} is behind a symbolic link, and bethink follows none.`,
      );
    rmSync(file, { force: true });
    writeFileSync(file, bytes);
  }

  /** Deletes the copies that were neither kept nor written, and returns whether there are or were any. */
  save(): boolean {
    if (this.#before.size + this.#kept.size === 0) return false;
    for (const path of this.#before.keys())
      if (!this.#kept.has(path)) rmSync(join(this.#root, path), { force: true });
    writeAtomicallySync(this.#file, JSON.stringify([...this.#kept]), 0o600);
    return true;
  }

  #stampOf(path: string): string {
    const found = statSync(join(this.#root, path), { bigint: true, throwIfNoEntry: false });
    return `${found?.ino} ${found?.ctimeNs}`;
  }
}
