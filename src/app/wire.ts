/** What a server and its clients agree on, beside the operations' own inputs and results. */
import { BethinkError, type ErrorCode } from "../core/errors.ts";
import type { Progress } from "../core/progress.ts";
import { RunPaused } from "../runs/pause.ts";
import type { Watch } from "../runs/run.ts";

/** Carries the secret that opens the caller's private scopes. */
export const PERSON_HEADER = "bethink-person";

export const JSON_LINES = "application/x-ndjson";

export interface Failure {
  code: ErrorCode;
  message: string;
  /** These are set for a paused run. */
  run?: string;
  status?: RunPaused["status"];
}

/** A line of the reply to a request that accepts JSON Lines. The last is a result or an error. */
export interface Event {
  progress?: Progress;
  run?: Parameters<NonNullable<Watch["onRun"]>>[0];
  text?: string;
  /** One element of a result that is a stream. */
  item?: unknown;
  result?: unknown;
  error?: Failure;
}

export function errorOf({ code, message, run, status }: Failure): BethinkError {
  return status ? Object.assign(new RunPaused(status, message), { run }) : new BethinkError(code, message);
}
