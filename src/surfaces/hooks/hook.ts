import { readFileSync, writeFileSync } from "node:fs";
import { withTimeout } from "../../core/deadline.ts";
import { messageOf } from "../../core/errors.ts";
import { localTimestamp } from "../../core/time.ts";
import { type Config, loadConfig, type Settings } from "../../services/config.ts";
import { hookScopes, isIgnored } from "../../services/default-scope.ts";
import { HookFiles } from "../../services/hook-files.ts";
import { askServer, channelName, type HookEvent } from "./channel.ts";
import { type Output, outputFor, payloadIn } from "./payload.ts";

/** A server that has not answered by now is taken to hang, and the hook does the work itself. */
const SERVER_PATIENCE_MS = 4_500;

/** Always ends the process with 0: any other code can block the user's prompt. */
export async function runHook(event: string, settings: Settings): Promise<never> {
  try {
    writeFileSync(1, outputFor(event, await respond(event, settings)));
  } catch (error) {
    // The failure could not be recorded for the next session, so the user is warned now.
    writeFileSync(1, outputFor(event, { warning: `bethink: ${messageOf(error)}` }));
  }
  process.exit(0);
}

async function respond(event: string, settings: Settings): Promise<Output> {
  const input = readFileSync(0, "utf8");
  const config = loadConfig(settings);
  const files = new HookFiles(config.store);
  const context = await contextFor(event, input, config, files).catch((error) => {
    files.recordFailure(`The ${event} hook failed. ${messageOf(error)}`);
    return undefined;
  });
  const failure = event === "SessionStart" && files.failure();
  if (!failure) return { context };
  files.clearFailure();
  return { context, warning: `bethink: ${failure} \`bethink doctor\` checks the store.` };
}

/** The store and the code that handles events are loaded only if no server answers. */
async function contextFor(
  name: string,
  input: string,
  config: Config,
  files: HookFiles,
): Promise<string | undefined> {
  const event: HookEvent = { name, payload: payloadIn(input), now: localTimestamp(Date.now()) };
  if (isIgnored(event.payload.cwd)) return undefined;
  const scopes = hookScopes(config.scope, event.payload.cwd);
  const asked = askServer(files, channelName(scopes, config.redact), event);
  const reply = await withTimeout(SERVER_PATIENCE_MS, asked).catch(() => undefined);
  if (reply) return reply.context;
  if (name === "UserPromptSubmit") await startEmbedder(config);
  const [{ handleEvent }, { openOnDemand }] = [await import("./handle.ts"), await import("./alone.ts")];
  return handleEvent(event, scopes, files, openOnDemand(config));
}

/** Starts loading the embedder early, as it is the slowest step. A failure resurfaces when it is used. */
async function startEmbedder({ embedder, store, models: cacheDirectory }: Config): Promise<void> {
  if (embedder === "none" || /^https?:/i.test(store)) return;
  const { localEmbedder } = await import("../../models/local/index.ts");
  void Promise.allSettled([
    localEmbedder(embedder, { cacheDirectory, offline: true, shortLived: true }).load(),
  ]);
}
