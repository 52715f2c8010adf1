import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { openBackend } from "../../app/backend.ts";
import { Store } from "../../app/store.ts";
import { BethinkError } from "../../core/errors.ts";
import type { Call } from "../../operations/operation.ts";
import type { Watch } from "../../runs/run.ts";
import { loadConfig } from "../../services/config.ts";
import { type Scopes, scopesFor } from "../../services/default-scope.ts";
import type { Services } from "../../services/services.ts";
import type { GlobalOptions } from "./options.ts";
import { progressOnStderr } from "./progress.ts";
import { clearStatus, notify, print, type Render } from "./terminal.ts";

const IN_MEMORY = ":memory:";

export interface SessionOptions {
  /** What to do when there is no store: make it, say so and read it as empty, or fail. */
  ifMissing: "create" | "empty" | "fail";
  signal?: AbortSignal;
  downloadInBackground?: boolean;
}

/** What a command works with. */
export interface Session {
  store: Store;
  /** For an operation that the library has no method for. */
  call: Call;
  /** Throws if the store is a server. */
  readonly services: Services;
  /** The store's file. */
  path: string;
  /** The scope that a flag, a variable or the file of settings names. */
  chosenScope: string | undefined;
  /** Found on request, so that a command on the whole store leaves the repository alone. */
  scopes(): Scopes;
  watch: Watch;
  /** Prints the result as JSON if that was asked for, and else as `render` words it. */
  print<Result>(result: Result, render: Render<Result>): Promise<void>;
  close(): Promise<void>;
}

export async function openSession(
  flags: GlobalOptions,
  { ifMissing, signal, downloadInBackground }: SessionOptions,
): Promise<Session> {
  const config = loadConfig({
    store: flags.store,
    scope: flags.scope,
    embedder: flags.embedder,
    entailer: flags.entailer,
  });
  const onProgress = progressOnStderr();
  const backend = await openBackend(
    { ...config, store: locationOf(config.store, ifMissing) },
    { onProgress, downloadInBackground },
  );
  // A job that is waiting for a download would not notice the signal.
  signal?.addEventListener("abort", () => void backend.services?.models.close());
  const store = new Store(backend);
  return {
    store,
    call: backend.call,
    get services() {
      if (backend.services) return backend.services;
      throw new BethinkError(
        "invalid",
        "This command needs the store itself. It does not work through a server.",
      );
    },
    path: isFile(config.store)
      ? resolve(config.store)
      : (backend.services?.database.location ?? config.store),
    chosenScope: config.scope,
    scopes: () => scopesFor(config.scope, process.cwd()),
    watch: { onProgress, signal },
    print: (result, render) => print(result, render, flags.json),
    async close() {
      await store.close();
      clearStatus();
    },
  };
}

/** Only a command that writes leaves a new file behind. */
function locationOf(store: string, ifMissing: SessionOptions["ifMissing"]): string {
  if (ifMissing === "create" || !isFile(store) || existsSync(store)) return store;
  const problem = `There is no store at ${resolve(store)}. The first remember or import makes it.`;
  if (ifMissing === "fail") throw new BethinkError("not_found", problem);
  notify(problem);
  return IN_MEMORY;
}

function isFile(store: string): boolean {
  return store !== IN_MEMORY && !store.includes("://");
}
