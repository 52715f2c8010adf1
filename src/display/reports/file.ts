import { constants, createReadStream, statSync } from "node:fs";
import { access, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { BethinkError, messageOf } from "../../core/errors.ts";

const START_BYTES = 200;

/**
 * Checks a path up front, and returns a function that writes a report to it. An existing file is overwritten
 * only if it starts like an earlier report, so that a mistyped path cannot destroy other data.
 */
export async function outputFile(
  path: string,
  isEarlier: (start: string) => boolean,
): Promise<(content: string) => Promise<void>> {
  function refuse(cause: unknown): never {
    throw new BethinkError("invalid", `Cannot write the report to ${path}: ${messageOf(cause)}`, { cause });
  }
  await requireReplaceable(path, isEarlier).catch(refuse);
  return (content) => writeFile(path, content, { mode: 0o600 }).catch(refuse);
}

async function requireReplaceable(path: string, isEarlier: (start: string) => boolean): Promise<void> {
  const existing = statSync(path, { throwIfNoEntry: false });
  await access(existing ? path : dirname(path), constants.W_OK);
  if (existing?.isDirectory()) throw new Error("it is a folder. Name a file.");
  if (existing?.size && !isEarlier(await text(createReadStream(path, { end: START_BYTES })))) {
    throw new Error("it holds something else. Name another file, or remove this one.");
  }
}
