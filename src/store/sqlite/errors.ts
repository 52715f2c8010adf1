import { BethinkError, messageOf } from "../../core/errors.ts";

const CAUSES: [code: RegExp, cause: string][] = [
  [/^SQLITE_(BUSY|PROTOCOL)/, "is locked by another process. Try again when it has finished"],
  [/^(SQLITE_FULL|ENOSPC)/, "cannot grow, because the disk is full. Free some space and try again"],
  [/^(SQLITE_READONLY|EROFS|EACCES|EPERM)/, "cannot be written. Check the permissions of it and its folder"],
  [/^SQLITE_NOTADB/, "is not a bethink store. Check the path"],
  [
    /^SQLITE_CORRUPT/,
    "is damaged. Run `bethink check`, and if that cannot mend it, `bethink restore-backup`",
  ],
  [/^(SQLITE_CANTOPEN|ENOTDIR|EEXIST|ENOENT)/, "cannot be opened. Check that it is a file that you may read"],
  [/^SQLITE_IOERR/, "met a disk error. Check the disk and its free space"],
];

/** SQLite's name for its result code, such as `SQLITE_BUSY`, or the file system's, such as `ENOSPC`. */
export function codeOf(error: unknown): string {
  if (!(error instanceof Error)) return "";
  if ("sqliteCodeName" in error) return String(error.sqliteCodeName);
  return "code" in error ? String(error.code) : "";
}

/** Says what a failure of SQLite or the file system means for the user. Any other error passes through. */
export function explain(error: unknown, path: string): unknown {
  const cause = CAUSES.find(([code]) => code.test(codeOf(error)))?.[1];
  if (cause === undefined) return error;
  return new BethinkError("storage", `The store ${path} ${cause} (${messageOf(error)}).`, { cause: error });
}

/** For damage that `check` cannot mend, so that no advice leads back to it. */
export function beyondRepair(path: string, fault: string, cause?: unknown): BethinkError {
  return new BethinkError(
    "storage",
    `${path} is damaged beyond repair (${fault}). If it is a backup, use another backup. If it is your store, replace it with \`bethink restore-backup FILE\`.`,
    { cause },
  );
}

/** What SQLite said, if an error means that a file is damaged. */
export function describeDamage(error: unknown): string | undefined {
  return causedBy(error, /^SQLITE_CORRUPT/) ? messageOf((error as Error).cause) : undefined;
}

export function causedBy(error: unknown, code: RegExp): boolean {
  return error instanceof BethinkError && code.test(codeOf(error.cause));
}
