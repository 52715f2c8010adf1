import { withTimeout } from "../../core/deadline.ts";
import type { Scopes } from "../../services/default-scope.ts";
import type { HookFiles } from "../../services/hook-files.ts";
import { projectRoot } from "../../services/tied-files.ts";
import type { HookEvent } from "./channel.ts";
import { EVENTS } from "./events.ts";
import { Link, recordFailure, type StoreAccess } from "./link.ts";

/** The time limit for an event, in case a server hangs or a model loads slowly. Lock waits end sooner. */
const DEADLINE_MS = 4_000;

/**
 * Handles one event, in a hook's own process or in the server beside it, and resolves to what to add to the agent's
 * context. It does not reject if the store fails: what could not be stored is kept, and the next start tells the user.
 */
export async function handleEvent(
  { name, payload, now }: HookEvent,
  scopes: Scopes,
  files: HookFiles,
  store: StoreAccess,
): Promise<string | undefined> {
  if (!Object.hasOwn(EVENTS, name)) return undefined;
  const link = new Link(store, files);
  let context: string | undefined;
  async function work(): Promise<void> {
    context = await EVENTS[name]({ payload, now, scopes, root: projectRoot(payload.cwd), link, files });
    await link.flush();
    await store.close?.();
  }
  await withTimeout(DEADLINE_MS, work()).catch(async (error) => {
    await link.keepUnsent();
    await recordFailure(files, `The ${name} hook failed.`, error);
  });
  return context;
}
