import { basename } from "node:path";
import { LIMITS } from "../../core/limits.ts";
import { decode } from "../encoding.ts";
import { readWhole } from "../files.ts";
import type { Entry } from "./entry.ts";
import type { ImportedFile } from "./files.ts";

const DATED = /^---\s*\n(?:.*\n){0,50}?(?:date|created): *["']?(\d{4}-\d\d-\d\d[\dT :.+Z-]*)/;

export function isNote(name: string): boolean {
  return /\.(md|markdown|txt)$/i.test(name);
}

/** A note is one memory, and importing it after an edit makes a new version. */
export async function* readNotes({ name, id, modified, bytes }: ImportedFile): AsyncGenerator<Entry> {
  const text = decode(await readWhole(bytes(), name, LIMITS.recordMegabytes), name).replace(/\r\n?/g, "\n");
  const at = DATED.exec(text)?.[1] ?? modified;
  yield {
    place: name,
    message: { text, kind: "document", ref: id, at, metadata: { file: basename(name) }, revises: true },
  };
}
