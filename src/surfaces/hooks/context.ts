import type { Scopes } from "../../services/default-scope.ts";
import type { HookFiles } from "../../services/hook-files.ts";
import type { HookEvent } from "./event.ts";
import type { Link } from "./link.ts";

/** What a handler works with during one event. */
export interface Hook extends Omit<HookEvent, "happening"> {
  scopes: Scopes;
  /** The top of the project's checkout. */
  root: string;
  link: Link;
  files: HookFiles;
}
