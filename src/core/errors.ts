export type ErrorCode =
  /** The caller's input is wrong, or past a stated limit. */
  | "invalid"
  | "not_found"
  /** The input disagrees with what is stored. */
  | "conflict"
  /** The caller may not reach this scope or operation. */
  | "forbidden"
  /** A model or service is unavailable now; the same call may succeed later. */
  | "unavailable"
  /** A run has stopped for now, and `runs resume` goes on with it. */
  | "paused"
  /** The store cannot be opened, read or written. */
  | "storage";

/** A failure that the caller can act on. The message names the cause and, where there is one, the fix. */
export class BethinkError extends Error {
  override readonly name = "BethinkError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function noSuchMemory(scope: string, id: string): BethinkError {
  return new BethinkError(
    "not_found",
    `The scope ${JSON.stringify(scope)} has no memory ${JSON.stringify(id)}.`,
  );
}
