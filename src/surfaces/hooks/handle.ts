import { withTimeout } from "../../core/deadline.ts";
import type { Scopes } from "../../services/default-scope.ts";
import type { HookFiles } from "../../services/hook-files.ts";
import { projectRoot } from "../../services/tied-files.ts";
import type { Hook } from "./context.ts";
import type { Happenings, HookEvent, Output } from "./event.ts";
import { HANDLERS } from "./handlers.ts";
import { Link, recordFailure, type StoreAccess } from "./link.ts";

/** The time limit for an event, in case a server hangs or a model loads slowly. Lock waits end sooner. */
const DEADLINE_MS = 4_000;

/**
 * Handles one event, in a hook's own process or in the server beside it. It does not reject if the store fails: what
 * could not be stored is kept, and the next start tells the user.
 */
export async function handleEvent(
  { happening, ...event }: HookEvent,
  scopes: Scopes,
  files: HookFiles,
  store: StoreAccess,
): Promise<Output> {
  const link = new Link(store, files);
  let output: Output | undefined;
  async function work(): Promise<void> {
    output = await dispatch(happening, { ...event, scopes, root: projectRoot(event.folder), link, files });
    await link.flush();
    await store.close?.();
  }
  await withTimeout(DEADLINE_MS, work()).catch(async (error) => {
    await link.keepUnsent();
    await recordFailure(files, `The ${happening.type} hook failed.`, error);
  });
  return output ?? {};
}

function dispatch<Type extends keyof Happenings>(
  happening: { type: Type } & Happenings[Type],
  hook: Hook,
): Promise<Output | undefined> {
  return HANDLERS[happening.type](happening, hook);
}
