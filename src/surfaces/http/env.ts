import type { HttpBindings } from "@hono/node-server";
import type { Caller } from "../../operations/caller.ts";

/** What the middleware learns of a request, for those after it and for the log. */
export interface Env {
  Bindings: HttpBindings;
  Variables: { caller: Caller; keyId: string | undefined; fault: string | undefined; store: string };
}
