import { newId } from "../core/digest.ts";
import type { Lease } from "../store/journal.ts";

const LEASE_MS = 30_000;

export function newLease(): Lease {
  return renewed({ token: newId(), machine: thisMachine(), pid: process.pid, until: 0 });
}

export function renewed(lease: Lease): Lease {
  return { ...lease, until: Date.now() + LEASE_MS };
}

/**
 * Whether a lease is still held. A lease of a dead process on this machine counts as free at once. A wrong
 * guess is safe, because writes with the old token are refused.
 */
export function isHeld(lease: Lease | null): lease is Lease {
  if (lease === null || lease.until < Date.now()) return false;
  return lease.machine !== thisMachine() || isAlive(lease.pid);
}

function thisMachine(): string {
  return process.getBuiltinModule("node:os").hostname();
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
