import pg from "pg";
import { BethinkError, messageOf } from "../../core/errors.ts";

/** By SQLSTATE: the connection failed, the server is stopping, starting or full, or it is now a standby. */
const LOST = /^(08|57P0[1235]|53300|25P03|25006)/;

const CAUSES: [state: RegExp, cause: string][] = [
  [/^28/, "refused the sign-in. Check the user and the password"],
  [/^3D000/, "does not exist. Make it with `createdb`"],
  [/^42501/, "refused this user. It must own the schema `bethink`, or be allowed to create it"],
  [/^0A000/, "lacks a feature. A vector index needs pgvector 0.8 or later"],
  [/^55P03/, "is locked by another process. Try again when it has finished"],
  [/^53100/, "cannot grow, because the disk is full. Free some space and try again"],
  [/^XX00[12]/, "is damaged. Go back to a backup"],
];

/** The URL without its password, which may also be among the parameters. */
export function locationOf(url: string): string {
  const parsed = URL.parse(url);
  // An unescaped "/", "?" or "#" in a password would make the rest of it pass for a host or a path.
  if (!parsed || `${parsed.pathname}${parsed.hash}`.includes("@") || /^\?[^=]*@/.test(parsed.search)) {
    throw new BethinkError(
      "invalid",
      "The store's URL should read postgres://USER:PASSWORD@HOST:PORT/DATABASE. Percent-encode any symbol in the password.",
    );
  }
  const { protocol, username, host, pathname } = parsed;
  return `${protocol}//${username && `${username}@`}${host}${pathname}`;
}

export function isRefusal(error: unknown): boolean {
  return error instanceof pg.DatabaseError && !LOST.test(error.code ?? "");
}

export function isLoss(error: unknown): boolean {
  return error instanceof pg.DatabaseError && !isRefusal(error);
}

/** Whether an error that `explain` gave says that a lock did not come in time. */
export function isLockTimeout(error: unknown): boolean {
  return error instanceof Error && error.cause instanceof pg.DatabaseError && error.cause.code === "55P03";
}

export function unreachable(error: unknown, location: string): BethinkError {
  const detail = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  return new BethinkError("unavailable", `The database ${location} cannot be reached (${detail}).`, {
    cause: error,
  });
}

/** Says what a refusal by Postgres means for the user. Any other error passes through. */
export function explain(error: unknown, location: string): unknown {
  if (!(error instanceof pg.DatabaseError)) return error;
  if (error.code === "54000" && error.constraint) {
    return new BethinkError("invalid", "On Postgres, a scope's name or an id can have at most 2,000 bytes.");
  }
  const cause = CAUSES.find(([state]) => state.test(error.code ?? ""))?.[1] ?? "refused a statement";
  return new BethinkError("storage", `The database ${location} ${cause} (${error.message}).`, {
    cause: error,
  });
}
