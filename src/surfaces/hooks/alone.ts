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
      const { call, reaches } = await backend;
      // A team's key may not reach every scope that a hook reads by default.
      return (operation, input) => {
        const { also } = input as { also?: string[] };
        return call(operation, also ? { ...input, also: also.filter(reaches) } : input);
      };
    },
    // Closes only the database, leaving any pending scrub to a longer-lived process.
    close: async () => (await backend)?.services?.database.close(),
  };
}
