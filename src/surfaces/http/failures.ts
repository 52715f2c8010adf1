/** The one place where an error becomes a response. */
import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Failure } from "../../app/wire.ts";
import { BethinkError, type ErrorCode } from "../../core/errors.ts";
import { RunPaused } from "../../runs/pause.ts";
import { publicErrorMessage } from "../../runs/public-error.ts";
import type { Env } from "./env.ts";
import { hidePlaces } from "./public-view.ts";

const STATUSES: Record<ErrorCode, ContentfulStatusCode> = {
  invalid: 400,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  paused: 202,
  unavailable: 503,
  storage: 503,
};

/** An error with its own HTTP status, in place of the usual one for its code. */
export class Refusal extends BethinkError {
  readonly status: ContentfulStatusCode;

  constructor(status: ContentfulStatusCode, code: ErrorCode, message: string) {
    super(code, message);
    this.status = status;
  }
}

export function respondTo(error: unknown, c: Context<Env>): Response {
  if (error instanceof RunPaused && error.status === "queued") {
    return c.json({ run: error.run, status: error.status }, 202, { "Preference-Applied": "respond-async" });
  }
  const status =
    error instanceof Refusal ? error.status : error instanceof BethinkError ? STATUSES[error.code] : 500;
  return c.json({ error: failureOf(error, c) }, status);
}

/** Builds the error that the caller sees. Messages may quote a memory, so they are never logged. */
export function failureOf(error: unknown, c: Context<Env>): Failure {
  if (!(error instanceof BethinkError)) {
    c.set("fault", whereThrown(error));
    return { code: "unavailable", message: publicErrorMessage(error) };
  }
  c.set("fault", error.code);
  const message = hidePlaces(publicErrorMessage(error), c.get("store"));
  if (error instanceof RunPaused) return { code: "paused", message, run: error.run, status: error.status };
  return { code: error.code, message };
}

function whereThrown(error: unknown): string {
  if (!(error instanceof Error)) return typeof error;
  const frames = error.stack?.split(error.message).at(-1) ?? "";
  return `${error.name}${frames}`;
}
