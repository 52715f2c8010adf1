/// <reference path="./cross-spawn.d.ts" />
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import spawn from "cross-spawn";
import { ModelError } from "../types.ts";
import type { HeadlessClient, Launch, Output } from "./client.ts";
import { onExit } from "./on-exit.ts";

/** How long a client has to end after SIGTERM. */
const GRACE_MS = 2_000;

interface RunOptions extends Launch {
  cwd?: string;
  input?: string;
  signal: AbortSignal;
}

/** Runs a client to its end. If `signal` aborts, this rejects only once the client has been stopped. */
export async function runClient(
  { command, packageName }: HeadlessClient,
  { args, env, cwd, input, signal }: RunOptions,
): Promise<Output> {
  signal.throwIfAborted();
  // An administrator's hooks run whatever the client is told, so `bethink hook` is told too.
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, ...env, BETHINK_HOOKS: "off" },
    windowsHide: true,
  });
  const stop = (): void => terminate(child);
  signal.addEventListener("abort", stop);
  const cancelExitHook = onExit(stop);
  try {
    return await Promise.race([collectOutput(child, input), rejectOnceStopped(child, signal)]);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    throw new ModelError(
      "refused",
      `There is no \`${command}\` on the PATH. Install it with \`npm install -g ${packageName}\`, and log in.`,
    );
  } finally {
    signal.removeEventListener("abort", stop);
    cancelExitHook();
  }
}

async function collectOutput(child: ChildProcess, input: string | undefined): Promise<Output> {
  // A client that fails early closes its input unread, and its output says why.
  child.stdin?.on("error", () => undefined).end(input);
  const [[code, killedBy], stdout, stderr] = await Promise.all([
    once(child, "close"),
    child.stdout ? text(child.stdout) : "",
    child.stderr ? text(child.stderr) : "",
  ]);
  return { stdout, stderr, status: code ?? killedBy };
}

/** Does not wait for the pipes to close, since a process that the client started may hold them open. */
async function rejectOnceStopped(child: ChildProcess, signal: AbortSignal): Promise<never> {
  await Promise.all([once(signal, "abort"), once(child, "exit")]);
  child.stdout?.destroy();
  child.stderr?.destroy();
  throw signal.reason;
}

function terminate(child: ChildProcess): void {
  if (process.platform === "win32") {
    // The child may be the cmd.exe of a shim, and killing that alone would leave the client running.
    spawn.sync("taskkill", ["/pid", String(child.pid), "/t", "/f"], { windowsHide: true });
    return;
  }
  child.kill("SIGTERM");
  setTimeout(() => child.kill("SIGKILL"), GRACE_MS).unref();
}
