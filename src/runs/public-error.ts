import { BethinkError } from "../core/errors.ts";
import { ModelError } from "../models/chat/types.ts";

/** The error message that a tenant may see. A provider's own message may reveal the operator's account. */
export function publicErrorMessage(error: unknown): string {
  if (error instanceof ModelError) return `The chat model failed (${error.failure}).`;
  return error instanceof BethinkError ? error.message : "The server failed. Its operator can see where.";
}
