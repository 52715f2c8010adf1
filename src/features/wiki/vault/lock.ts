import { mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BethinkError } from "../../../core/errors.ts";
import { isHeld, newLease, renewed } from "../../../runs/lease.ts";

const POLL_MS = 20;
const HEARTBEAT_MS = 5_000;
/** The error codes that mean another process took or released the lock folder in the meantime. */
const RACES = /^(ENOENT|ENOTEMPTY|EEXIST)$/;

/**
 * Runs `work` under a lock between processes. A waiter holds a second lock, the turnstile, so a holder that
 * comes back for its next batch has to queue behind it.
 */
export async function withLock<Result>(
  path: string,
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  const leaveTurnstile = await acquire(`${path}.next`, signal);
  const release = await acquire(path, signal).finally(leaveTurnstile);
  try {
    return await work();
  } finally {
    release();
  }
}

/**
 * Takes a lock, which is a folder that holds its owner's lease in a uniquely named file. A dead owner's lease
 * can therefore be removed with no risk of removing its successor's.
 */
async function acquire(folder: string, signal: AbortSignal | undefined): Promise<() => void> {
  const lease = newLease();
  const staging = `${folder}.${lease.token}`;
  const place = (): void => {
    mkdirSync(staging, { recursive: true });
    writeFileSync(join(staging, lease.token), JSON.stringify(renewed(lease)));
  };
  try {
    for (place(); !unlessRaced(() => renameSync(staging, folder)); place()) {
      unlessRaced(() => clearAbandoned(folder));
      await sleep(POLL_MS);
      if (signal?.aborted) throw busyOr(signal.reason);
    }
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  const own = join(folder, lease.token);
  const heartbeat = setInterval(() => {
    unlessRaced(() => {
      writeFileSync(staging, JSON.stringify(renewed(lease)));
      renameSync(staging, own);
    });
  }, HEARTBEAT_MS).unref();
  return () => {
    clearInterval(heartbeat);
    rmSync(own, { force: true });
    unlessRaced(() => rmdirSync(folder));
  };
}

function clearAbandoned(folder: string): void {
  for (const name of readdirSync(folder)) {
    // A power cut can leave the file empty.
    const lease = JSON.parse(readFileSync(join(folder, name), "utf8") || "null");
    if (!isHeld(lease)) rmSync(join(folder, name));
  }
  rmdirSync(folder);
}

function unlessRaced(act: () => void): boolean {
  try {
    act();
    return true;
  } catch (error) {
    const { code = "", syscall } = error as NodeJS.ErrnoException;
    // Windows refuses to rename onto any folder.
    if (RACES.test(code) || (code === "EPERM" && syscall === "rename")) return false;
    throw error;
  }
}

function busyOr(reason: Error): Error {
  if (reason.name !== "TimeoutError") return reason;
  return new BethinkError("unavailable", "Another process is writing to the vault. Try again.");
}
