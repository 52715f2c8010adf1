/** Opens the store that a command's flags name, for as long as the command works. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Backend, openBackend, withinReach } from "../../app/backend.ts";
import { BethinkError } from "../../core/errors.ts";
import type { Render } from "../../display/terminal.ts";
import { type GlobalFlags, Interrupted, type StoreUse } from "../../operations/command.ts";
import type { Call } from "../../operations/operation.ts";
import { RunPaused } from "../../runs/pause.ts";
import type { Watch } from "../../runs/run.ts";
import { type Config, loadConfig } from "../../services/config.ts";
import { privateScopes, type Scopes, scopesFor } from "../../services/default-scope.ts";
import type { Services } from "../../services/services.ts";
import type { RunStatus } from "../../store/journal.ts";
import { EXIT, interruptibly } from "./exit.ts";
import { progressOnStderr } from "./progress.ts";
import { clearStatus, notify, print } from "./terminal.ts";

const IN_MEMORY = ":memory:";
const EXIT_AFTER_RUN: Partial<Record<RunStatus, number>> = {
  failed: EXIT.failed,
  waiting: EXIT.paused,
  held: EXIT.paused,
};

export interface SessionOptions {
  store: StoreUse;
  /** If set, Ctrl-C stops the work at a safe point, and this message is shown. */
  interrupted?: string;
  downloadInBackground?: boolean;
  servesOthers?: boolean;
}

/** What a command works with. */
export interface Session {
  flags: GlobalFlags;
  call: Call;
  config: Config;
  backend: Backend;
  /** Throws if the store is a server. */
  readonly services: Services;
  /** The store's file or URL. */
  path: string;
  /** The scope that a flag, a variable or the file of settings names. */
  chosenScope: string | undefined;
  /** Resolved lazily, so that a command on the whole store does not touch the git repository. */
  scopes(): Scopes;
  watch: Watch;
  /** Prints the result as JSON if that was asked for, and else as `render` words it. */
  print<Result>(result: Result, render: Render<Result>): Promise<void>;
}

type Work = (session: Session) => Promise<unknown>;

export function withSession(flags: GlobalFlags, options: SessionOptions, work: Work): Promise<void> {
  const { interrupted } = options;
  return interrupted === undefined
    ? whileOpen(flags, options, work)
    : interruptibly(interrupted, (signal) => whileOpen(flags, options, work, signal));
}

async function whileOpen(
  flags: GlobalFlags,
  options: SessionOptions,
  work: Work,
  signal?: AbortSignal,
): Promise<void> {
  const { store, scope, embedder, entailer } = flags;
  const config = loadConfig({
    store: options.store === "unused" ? IN_MEMORY : store,
    scope,
    embedder,
    entailer,
  });
  const onProgress = progressOnStderr();
  const backend = await openBackend(
    { ...config, store: resolveLocation(config.store, options.store) },
    { onProgress, downloadInBackground: options.downloadInBackground, servesOthers: options.servesOthers },
  );
  const { call, services, close } = backend;
  // A job that is waiting for a download would not notice the signal. A server finishes its requests first.
  if (!options.downloadInBackground) signal?.addEventListener("abort", () => void services?.models.close());
  try {
    await work({
      flags,
      call,
      config,
      backend,
      get services() {
        if (services) return services;
        throw new BethinkError(
          "invalid",
          "This command needs the store itself. It does not work through a server.",
        );
      },
      path: isFile(config.store) ? resolve(config.store) : (services?.database.location ?? config.store),
      chosenScope: flags.private ? chooseScopes(config, flags).scope : config.scope,
      scopes: () => withinReach(chooseScopes(config, flags), backend),
      watch: { onProgress, signal },
      print: (result, render) => print(result, render, flags.json),
    });
  } finally {
    await close();
    clearStatus();
  }
}

/** Does work that is a run. Its status sets the exit code, and if it is unfinished the user is told how to resume it. */
export async function reportingRun(
  session: Session,
  detach: boolean,
  work: () => Promise<unknown>,
): Promise<void> {
  const { watch } = session;
  let run: { id: string; status: RunStatus } | undefined;
  const howToResume = (): string => `Go on with: bethink runs resume ${run?.id}`;
  watch.detach = detach;
  watch.onRun = (latest) => {
    run = latest;
  };
  let canResume = true;
  try {
    await work();
  } catch (error) {
    if (watch.signal?.aborted && run && run.status !== "done")
      throw new Interrupted(`Stopped. ${howToResume()}`);
    // Resuming would not help after these errors, because the input would be the same.
    canResume = !(error instanceof BethinkError && /^(invalid|conflict)$/.test(error.code));
    if (!(error instanceof RunPaused)) throw error;
    const { run: id, status, message: reason, files } = error;
    await session.print(
      { run: id, status, reason, files },
      (shown) => `Run ${id} is ${status}. ${shown.reason}`,
    );
  } finally {
    const exit = run && EXIT_AFTER_RUN[run.status];
    if (exit) process.exitCode = exit;
    if (exit && canResume) notify(howToResume());
  }
}

function chooseScopes(config: Config, flags: GlobalFlags): Scopes {
  return (flags.private ? privateScopes : scopesFor)(config, process.cwd());
}

/** Returns the store to open. A missing file is created only for a command that writes. */
function resolveLocation(store: string, use: StoreUse): string {
  if (use === "create" || !isFile(store) || existsSync(store)) return store;
  const problem = `There is no store at ${resolve(store)}. The first remember or import makes it.`;
  if (use === "fail") throw new BethinkError("not_found", problem);
  notify(problem);
  return IN_MEMORY;
}

function isFile(store: string): boolean {
  return store !== IN_MEMORY && !store.includes("://");
}
