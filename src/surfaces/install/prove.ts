/** Runs the very commands that a client is given, in a scratch repository and with as few variables as Codex passes. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Client as McpClient } from "@modelcontextprotocol/client";
import { getDefaultEnvironment, StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import manifest from "../../../package.json" with { type: "json" };
import { newId } from "../../core/digest.ts";
import { messageOf } from "../../core/errors.ts";
import { agentScopes, hookScopes } from "../../services/default-scope.ts";
import { HookFiles } from "../../services/hook-files.ts";
import { AMBIENT, configWith, pick } from "./choices.ts";
import { type Client, WORKSPACE } from "./clients.ts";
import type { Launch } from "./commands.ts";
import type { Variables } from "./environment.ts";
import type { ServerEntry } from "./settings-file.ts";

const QUESTION = "What number has the installation check?";
const COMMAND_MS = 60_000;

interface Place {
  cwd: string;
  env: Variables;
}

/** One conversation says something. A second must be told of it, and the MCP server must find it. Throws if not. */
export async function prove(client: Client, launch: Launch, variables: Variables): Promise<void> {
  const config = configWith(variables);
  await inScratchRepository(async (place) => {
    const [marker, ...threads] = [newId(), newId(), newId()];
    const { scope } = hookScopes(config, place.cwd);
    const server = await connect(client.server(launch), place);
    try {
      submit(
        client.promptHook(launch),
        place,
        threads[0],
        `The installation check has the number ${marker}.`,
      );
      if (!submit(client.promptHook(launch), place, threads[1], QUESTION).includes(marker))
        throw new Error(
          `The hooks did not recall what they captured. ${new HookFiles(config.store).failure() ?? ""}`.trim(),
        );
      const found = await server.callTool({ name: "recall", arguments: { query: QUESTION } });
      const text = JSON.stringify(found.content);
      const agent = agentScopes(config, place.cwd);
      const readsHooks = [agent.scope, ...agent.also].includes(scope);
      if (found.isError || (readsHooks && !text.includes(marker)))
        throw new Error(`The MCP server did not find what the hooks captured. It said: ${text}`);
    } finally {
      await server.close();
      erase(launch, place, scope, threads);
    }
  });
}

async function inScratchRepository(work: (place: Place) => Promise<void>): Promise<void> {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "bethink-proof-")));
  const ambient = pick(process.env, (name) => AMBIENT.includes(name));
  try {
    mkdirSync(join(cwd, ".git"));
    writeFileSync(join(cwd, ".git", "HEAD"), "ref: refs/heads/main\n");
    await work({ cwd, env: { ...getDefaultEnvironment(), ...ambient, BETHINK_OFFLINE: "true" } });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

async function connect({ command, args }: ServerEntry, place: Place): Promise<McpClient> {
  const filledIn = args.map((word) => (word === WORKSPACE ? place.cwd : word));
  const transport = new StdioClientTransport({ command, args: filledIn, ...place, stderr: "pipe" });
  let complaint = "";
  transport.stderr?.on("data", (chunk) => {
    complaint += chunk;
  });
  const server = new McpClient({ name: "bethink-install", version: manifest.version });
  await server.connect(transport).catch((cause) => {
    throw new Error(`The MCP server did not start. ${complaint.trim() || messageOf(cause)}`, { cause });
  });
  return server;
}

/** Sends a prompt, with the fields by which any client names a conversation and its folder. */
function submit(hook: string[], place: Place, thread: string, prompt: string): string {
  const { cwd } = place;
  const payload = { session_id: thread, conversation_id: thread, cwd, workspace_roots: [cwd], prompt };
  return run("The hook", hook, place, JSON.stringify(payload));
}

/** A scope that was made for the scratch repository goes whole. In a chosen one, only the proof's turns do. */
function erase(launch: Launch, place: Place, scope: string, threads: string[]): void {
  const targets = scope.includes(basename(place.cwd)) ? [["--all"]] : threads.map((id) => ["--thread", id]);
  for (const target of targets)
    run("Erasing the check's memories", [...launch, "--scope", scope, "forget", ...target, "--yes"], place);
}

function run(what: string, [program, ...args]: string[], place: Place, input = ""): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    ...place,
    input,
    encoding: "utf8",
    timeout: COMMAND_MS,
  });
  if (status !== 0) throw new Error(`${what} failed. ${error?.message ?? stderr.trim()}`);
  return stdout;
}
