/**
 * A backup's checksum. SQLite has none of its own, so a changed byte inside a text would go unnoticed. It is the
 * SHA-256 of the whole file with the checksum's own bytes as zeros, and it is kept in a row of `state`, so that
 * a backup is still one ordinary SQLite file.
 */

import { closeSync, fsyncSync, openSync, readSync, writeSync } from "node:fs";
import type { Connection } from "./connection.ts";
import { counter, setState } from "./state.ts";

export const WRONG_CHECKSUM = "it is a backup that no longer matches its checksum";

const BYTES = 32;
/** A multiple of every page size, so the checksum never lies across two chunks. */
const CHUNK_BYTES = 2 ** 20;

/** Gives a checksum to a file that no other connection has open. Any later write must `dropChecksum`. */
export async function addChecksum(copy: Connection): Promise<void> {
  const placeholder = process.getBuiltinModule("node:crypto").randomBytes(BYTES);
  await copy.write(() => {
    // A pending scrub would write to the backup when it is read, and a copy has nothing to scrub.
    setState(copy, "scrubbed", counter(copy, "erasures"));
    copy.run("INSERT OR REPLACE INTO state VALUES ('checksum', ?)", placeholder);
  });
  const { digest, offsets } = hashAround(copy.path, placeholder);
  const file = openSync(copy.path, "r+");
  try {
    for (const offset of offsets) writeSync(file, digest, 0, BYTES, offset);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** A store has none, nor has a backup of format 1. */
export async function verifyChecksum(connection: Connection): Promise<"none" | "right" | "wrong"> {
  const expected = await readChecksum(connection);
  if (expected === undefined) return "none";
  if (expected.length === BYTES && hashAround(connection.path, expected).digest.equals(expected))
    return "right";
  // Another process may have begun to use the backup as a store while it was read.
  return (await readChecksum(connection)) === undefined ? "none" : "wrong";
}

export function dropChecksum(connection: Connection): void {
  connection.run("DELETE FROM state WHERE name = 'checksum'");
}

async function readChecksum(connection: Connection): Promise<Buffer | undefined> {
  const value = await connection.read(() =>
    connection.value<Uint8Array | undefined>("SELECT CAST(value AS BLOB) FROM state WHERE name = 'checksum'"),
  );
  return value && Buffer.from(value);
}

/** Hashes a file with zeros in place of `checksum`, and says where that lies. */
function hashAround(path: string, checksum: Buffer): { digest: Buffer; offsets: number[] } {
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256");
  const offsets: number[] = [];
  const buffer = Buffer.alloc(CHUNK_BYTES);
  const file = openSync(path, "r");
  try {
    for (let start = 0; ; start += CHUNK_BYTES) {
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, CHUNK_BYTES, start));
      if (chunk.length === 0) return { digest: hash.digest(), offsets };
      for (let at = chunk.indexOf(checksum); at >= 0; at = chunk.indexOf(checksum, at + BYTES)) {
        offsets.push(start + at);
        chunk.fill(0, at, at + BYTES);
      }
      hash.update(chunk);
    }
  } finally {
    closeSync(file);
  }
}
