import { type Backend, openBackend } from "../../app/backend.ts";
import type { Config } from "../../services/config.ts";
import type { StoreAccess } from "./link.ts";

/** Reading 100,000 vectors takes a quarter of a second. Older memories are still found by their keywords and topics. */
const HOOK_OPTIONS = { lockPatienceMs: 150, newestVectors: 8_000, shortLived: true };

/** The store for a hook that has no server beside it. It is opened only if needed, and nothing is downloaded. */
export function openOnDemand(config: Config): StoreAccess {
  let backend: Promise<Backend> | undefined;
  return {
    async call() {
      backend ??= openBackend({ ...config, offline: true }, HOOK_OPTIONS);
      return (await backend).call;
    },
    // Closes only the database, leaving any pending scrub to a longer-lived process.
    close: async () => (await backend)?.services?.database.close(),
  };
}
