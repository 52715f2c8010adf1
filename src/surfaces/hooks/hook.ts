import { readFileSync, writeFileSync } from "node:fs";
import { withTimeout } from "../../core/deadline.ts";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { localTimestamp } from "../../core/time.ts";
import { isFields } from "../../formats/imports/entry.ts";
import { parseJson } from "../../formats/json.ts";
import { type Config, loadConfig, type Settings } from "../../services/config.ts";
import { hookScopes, isIgnored } from "../../services/default-scope.ts";
import { HookFiles } from "../../services/hook-files.ts";
import { loadEnvironment } from "../install/environment.ts";
import { ADAPTERS, clientFor } from "./adapters/index.ts";
import { askServer, channelName } from "./channel.ts";
import type { HookEvent, Output } from "./event.ts";

/** A server that has not answered by now is taken to hang, and the hook does the work itself. */
const SERVER_PATIENCE_MS = 4_500;

/** Always ends the process with 0: any other code can block the user's prompt. */
export async function runHook(
  hook: string,
  named: string | undefined,
  { environment, ...settings }: Settings & { environment?: string },
): Promise<never> {
  let client = clientFor(hook, undefined);
  let output: Output;
  try {
    client = clientFor(hook, named);
    loadEnvironment(environment);
    output = await respond(hook, client, settings);
  } catch (error) {
    // The failure could not be recorded for the next session, so the user is warned now.
    output = { notice: `bethink: ${messageOf(error)}` };
  }
  const reply = ADAPTERS[client].reply(hook, output);
  if (reply) writeFileSync(1, `${JSON.stringify(reply)}\n`);
  process.exit(0);
}

async function respond(hook: string, client: string, settings: Settings): Promise<Output> {
  // PowerShell puts a byte order mark before what it pipes, which the decoder drops.
  const input = new TextDecoder().decode(readFileSync(0));
  if (process.env.BETHINK_HOOKS === "off") return {};
  const config = loadConfig(settings);
  const files = new HookFiles(config.store);
  try {
    const event = eventIn(input, hook, client);
    if (!event || isIgnored(event.folder)) return {};
    const output = await outputFor(event, config, files);
    const failure = event.happening.type === "start" && files.failure();
    if (!failure || ADAPTERS[client].hidesNotices) return output;
    files.clearFailure();
    return { ...output, notice: `bethink: ${failure} \`bethink doctor\` checks the store.` };
  } catch (error) {
    const failure = `The ${hook} hook failed. ${messageOf(error)}`;
    files.recordFailure(failure);
    // No later start would get far enough to report a fault that stops this one.
    return /start$/i.test(hook) ? { notice: `bethink: ${failure}` } : {};
  }
}

function eventIn(input: string, hook: string, client: string): HookEvent | undefined {
  const { hooks, ignores, conversation } = ADAPTERS[client];
  const payload = parseJson(input, "The hook's input is not JSON");
  if (!isFields(payload)) throw new BethinkError("invalid", "The hook's input is not a JSON object.");
  const happening = Object.hasOwn(hooks, hook) && !ignores?.(payload) ? hooks[hook](payload) : undefined;
  return happening && { client, happening, ...conversation(payload), now: localTimestamp(Date.now()) };
}

/** The store and the code that handles events are loaded only if no server answers. */
async function outputFor(event: HookEvent, config: Config, files: HookFiles): Promise<Output> {
  const scopes = hookScopes(config, event.folder);
  const asked = askServer(files, channelName(scopes, config.redact), event);
  const reply = await withTimeout(SERVER_PATIENCE_MS, asked).catch(() => undefined);
  if (reply) return reply;
  if (event.happening.type === "prompt") await startEmbedder(config);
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
