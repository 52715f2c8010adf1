import { createWriteStream, realpathSync, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { counted } from "../../core/text/phrases.ts";
import { escapeControls } from "../../display/terminal.ts";
import { writeAtomically } from "../../formats/atomic-write.ts";
import type { ExportRecord } from "../../memory/transfer.ts";
import { notify } from "./terminal.ts";

/** Writes an export as JSON Lines, to a file or to stdout (`-`). */
export async function writeRecords(
  records: AsyncIterable<ExportRecord>,
  file: string,
  { storePath, signal }: { storePath: string; signal: AbortSignal },
): Promise<void> {
  let versions = 0;
  async function* lines(): AsyncGenerator<string> {
    for await (const record of records) {
      if (record.type === "end") versions = record.records;
      yield `${escapeControls(JSON.stringify(record))}\n`;
    }
  }
  if (file === "-") return pipeline(lines, process.stdout, { signal, end: false });
  const write = (draft: string): Promise<void> =>
    pipeline(lines(), createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true }), { signal });
  await writeAtomically(resolveTarget(file, storePath), write).catch((cause) => {
    throw new BethinkError("storage", `Cannot write ${file}: ${messageOf(cause)}`, { cause });
  });
  notify(`Wrote ${counted(versions, "version")} to ${file}.`);
}

/** Resolves symlinks to the file that would be replaced. It must be a regular file, and not the store's. */
function resolveTarget(file: string, storePath: string): string {
  const existing = statSync(file, { throwIfNoEntry: false });
  if (!existing) return file;
  if (!existing.isFile())
    throw new BethinkError("invalid", `${file} is not a file. Name one, or - for stdout.`);
  const target = realpathSync(file);
  if (target.replace(/-(wal|shm)$/, "") !== realpathSync(storePath)) return target;
  throw new BethinkError("invalid", `${file} is the store itself. Export to another file.`);
}
