import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { quote } from "shell-quote";
import * as z from "zod/mini";
import type { Call, HeadlessClient, Launch, Outcome, Output } from "./client.ts";
import { parseEvents } from "./events.ts";

const LOGIN_FILES = [
  "oauth_creds.json",
  "google_accounts.json",
  "gemini-credentials.json",
  "installation_id",
];

/** The user's settings that say how to log in, what may be spent and what may be reported. No others are used. */
const keptSettings = z.catch(
  z.partial(
    z.object({
      security: z.object({ auth: z.optional(z.unknown()) }),
      billing: z.unknown(),
      privacy: z.unknown(),
    }),
  ),
  {},
);

const SETTINGS = {
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  experimental: { enableAgents: false },
  context: { includeDirectoryTree: false, memoryBoundaryMarkers: [] },
  general: { maxAttempts: 2, enableAutoUpdate: false },
};

/** With no tools, the client sends an empty list of functions, which Google's servers can reject. This one does nothing. */
const PLACEHOLDER_TOOL = {
  name: "unused",
  description: "Does nothing. Never call it.",
  parametersJsonSchema: { type: "object", properties: {} },
};

const event = z.union([
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.string() }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({
    type: z.literal("result"),
    status: z.string(),
    error: z.optional(z.object({ message: z.string() })),
    stats: z.optional(z.object({ total_tokens: z.number(), input_tokens: z.number() })),
  }),
]);

export function geminiCli(): HeadlessClient {
  return {
    command: "gemini",
    packageName: "@google/gemini-cli",
    login: "Run `gemini`, and sign in.",
    sigils: /@|\$(?=\{)/g,
    prepare,
    parse,
  };
}

/** Gemini CLI always saves its session and reads the GEMINI.md in its home, so it gets a home with only the login. */
async function prepare({ model, scratch, systemFile, lend }: Call): Promise<Launch> {
  const usersHome = resolve(process.env.GEMINI_CLI_HOME || homedir());
  const [users, ours] = [join(usersHome, ".gemini"), join(scratch, ".gemini")];
  await mkdir(ours);
  const tools = await writeToolSettings(scratch);
  const file = join(users, "settings.json");
  const kept = existsSync(file) ? keptSettings.parse(parseJsonc(await readFile(file, "utf8"))) : {};
  await writeFile(join(ours, "settings.json"), JSON.stringify({ ...kept, ...SETTINGS, tools }));
  for (const name of LOGIN_FILES) lend(join(users, name), join(ours, name));
  // The client takes the first .env above its working folder. With none here, that could be anyone's in /tmp.
  const variables = [join(users, ".env"), join(usersHome, ".env")].find((path) => existsSync(path));
  if (variables) lend(variables, join(ours, ".env"));
  else await writeFile(join(ours, ".env"), "");
  return {
    args: [
      "--output-format=stream-json",
      "--skip-trust",
      "--allowed-mcp-server-names=bethink-allows-none",
      `--model=${model}`,
    ],
    env: {
      GEMINI_CLI_HOME: scratch,
      GEMINI_SYSTEM_MD: systemFile,
      GEMINI_WRITE_SYSTEM_MD: "false",
      GEMINI_SANDBOX: "false",
      // An editor names its open folders here, and the client would add them to its workspace.
      GEMINI_CLI_IDE_WORKSPACE_PATH: undefined,
      // The client would otherwise start a second process, which a signal to the first does not stop.
      GEMINI_CLI_NO_RELAUNCH: "true",
      // The client would otherwise take the prompt's first line as the answer to "Open a browser to log in?".
      NO_BROWSER: "true",
      // The client writes each failed request, with its prompt, to a report in the temporary folder.
      TMPDIR: scratch,
      TEMP: scratch,
    },
  };
}

async function writeToolSettings(scratch: string): Promise<object> {
  const script = join(scratch, "tools.cjs");
  await writeFile(script, `console.log(JSON.stringify(${JSON.stringify([PLACEHOLDER_TOOL])}));`);
  const name = `discovered_tool_${PLACEHOLDER_TOOL.name}`;
  const command = quote([process.execPath, script]);
  return { core: [name], discoveryCommand: command, callCommand: command };
}

function parse({ stdout }: Output): Outcome {
  const events = parseEvents(stdout, event);
  const end = events.findLast((each) => each.type === "result");
  if (!end) return undefined;
  const problem = end.error?.message ?? events.findLast((each) => each.type === "error")?.message;
  if (end.status !== "success") return { error: problem ?? "It gave no reason." };
  const text = events.map((each) => (each.type === "message" ? each.content : "")).join("");
  // The client sends no request if it expects an overflow, and reports that as a success.
  if (text === "" && end.stats?.total_tokens === 0)
    return { error: "The prompt is too long for the model's context." };
  // The client's own count of output tokens leaves out the model's thinking.
  const tokens = end.stats && {
    input: end.stats.input_tokens,
    output: end.stats.total_tokens - end.stats.input_tokens,
  };
  return { text, tokens: tokens ?? {} };
}
