import type { Connection } from "./connection.ts";

/** The counters that scrubbing and restoring keep in the `state` table. */
export type Counter =
  /** How many bodies have been erased, and how many of those erasures a finished scrub has covered. */
  | "erasures"
  | "scrubbed"
  /** How many blanked bodies take up space. */
  | "blanks"
  /** 1 from when blanked rows are deleted until the file has been rewritten. */
  | "vacuum"
  /** Grows with each backup that is restored. */
  | "restores";

export function counter(connection: Connection, name: Counter): number {
  return connection.value<number | undefined>("SELECT value FROM state WHERE name = ?", name) ?? 0;
}

export function increase(connection: Connection, name: Counter): void {
  setState(connection, name, counter(connection, name) + 1);
}

export function setState(connection: Connection, name: Counter, value: number): void {
  connection.run("INSERT OR REPLACE INTO state VALUES (?, ?)", name, value);
}
