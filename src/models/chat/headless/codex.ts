import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import * as z from "zod/mini";
import { ModelError } from "../types.ts";
import type { Call, HeadlessClient, Launch, Outcome, Output } from "./client.ts";
import { parseEvents } from "./events.ts";

/** The user's settings that say where the model is, how to log in and what may be reported. No others are used. */
const KEPT_SETTINGS = [
  "model_provider",
  "openai_base_url",
  "chatgpt_base_url",
  "cli_auth_credentials_store",
  "forced_login_method",
  "forced_chatgpt_workspace_id",
  "analytics",
];

const FEATURES_OFF = [
  "hooks",
  "apps",
  "plugins",
  "memories",
  "goals",
  "multi_agent",
  "shell_tool",
  "shell_snapshot",
  "view_image",
  "image_generation",
  "sleep_tool",
  "tool_suggest",
  "unbounded_connection_retries",
  // With no tools, this feature sends the system prompt twice.
  "incremental_tools",
];

/** Codex ignores a key of `--config` that it does not know, whereas `--disable` fails on one. */
const OVERRIDES = [
  ...FEATURES_OFF.map((feature) => `features.${feature}=false`),
  "agents.enabled=false",
  "tools.experimental_request_user_input.enabled=false",
  "tools.update_plan.enabled=false",
  "web_search=disabled",
  "skills.include_instructions=false",
  "skills.bundled.enabled=false",
  "project_doc_max_bytes=0",
  "project_root_markers=[]",
  "include_environment_context=false",
  "include_permissions_instructions=false",
  "approval_policy=never",
];

/** No setting removes the tools that a model's entry in the catalogue grants, so the entry itself is changed. */
const NO_TOOLS = {
  tool_mode: undefined,
  multi_agent_version: undefined,
  shell_type: "disabled",
  apply_patch_tool_type: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
};

const catalogue = z.object({ models: z.array(z.looseObject({})) });

const event = z.union([
  z.object({
    type: z.literal("item.completed"),
    item: z.object({ type: z.literal("agent_message"), text: z.string() }),
  }),
  z.object({
    type: z.literal("turn.completed"),
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }),
  }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

export function codex(): HeadlessClient {
  let models: string | undefined;
  return {
    command: "codex",
    packageName: "@openai/codex",
    login: "Run `codex login`.",
    sigils: /\$(?=[\w-])/g,
    async prepare(call) {
      models ??= await listModelsWithoutTools(call);
      return prepare(call, models);
    },
    parse,
  };
}

async function listModelsWithoutTools({ run }: Call): Promise<string> {
  const { stdout, stderr } = await run({ args: ["debug", "models"] });
  const [listed] = parseEvents(stdout, catalogue);
  if (!listed)
    throw new ModelError(
      "refused",
      `\`codex debug models\` listed no models. It said: ${stderr.trim().slice(-500)}`,
    );
  return JSON.stringify({ models: listed.models.map((model) => ({ ...model, ...NO_TOOLS })) });
}

async function prepare(call: Call, models: string): Promise<Launch> {
  const modelsFile = join(call.scratch, "models.json");
  await writeFile(modelsFile, models);
  const overrides = [
    ...OVERRIDES,
    `model_catalog_json=${modelsFile}`,
    `model_instructions_file=${call.systemFile}`,
  ];
  const home = await prepareHome(call);
  return {
    args: [
      "exec",
      "--json",
      "--ephemeral",
      "--skip-git-repo-check",
      "--sandbox=read-only",
      `--model=${call.model}`,
      ...home.args,
      ...overrides.map((setting) => `--config=${setting}`),
      "-",
    ],
    env: home.env,
  };
}

/** No setting keeps Codex from reading the AGENTS.md in its home folder, so it gets a home with only the login. */
async function prepareHome({ scratch, lend }: Call): Promise<Launch> {
  const usersHome = resolve(process.env.CODEX_HOME || join(homedir(), ".codex"));
  const file = join(usersHome, "config.toml");
  const settings = existsSync(file) ? parseToml(await readFile(file, "utf8")) : {};
  const kept = Object.entries(settings).filter(([key]) => KEPT_SETTINGS.includes(key));
  const mayUseKeyring = ["keyring", "auto"].includes(String(settings.cli_auth_credentials_store));
  const usesOpenAi = (settings.model_provider ?? "openai") === "openai";
  // A login in the system's keyring is filed under the path of the home folder, so it cannot be lent.
  if (mayUseKeyring && usesOpenAi && !existsSync(join(usersHome, "auth.json")))
    return { args: ["--ignore-user-config", ...kept.flatMap(toConfigFlags)], env: { CODEX_HOME: usersHome } };

  const home = join(scratch, "home");
  await mkdir(home);
  const config = { ...Object.fromEntries(kept), model_providers: settings.model_providers };
  await writeFile(join(home, "config.toml"), stringifyToml(config));
  for (const name of ["auth.json", ".env"]) lend(join(usersHome, name), join(home, name));
  return { args: [], env: { CODEX_HOME: home, CODEX_SQLITE_HOME: undefined } };
}

function toConfigFlags([key, value]: [string, unknown]): string[] {
  if (typeof value !== "object" || value === null || Array.isArray(value))
    return [`--config=${key}=${JSON.stringify(value)}`];
  return Object.entries(value).flatMap(([name, inner]) => toConfigFlags([`${key}.${name}`, inner]));
}

function parse({ stdout }: Output): Outcome {
  const events = parseEvents(stdout, event);
  const end = events.findLast((each) => each.type !== "item.completed");
  if (!end) return undefined;
  const text = events.findLast((each) => each.type === "item.completed")?.item.text ?? "";
  if (end.type === "turn.completed")
    return { text, tokens: { input: end.usage.input_tokens, output: end.usage.output_tokens } };
  const { message } = end.error;
  if (message.includes("reason: content_filter")) return { refusal: "content_filter" };
  return message.includes("reason: max_output_tokens")
    ? { text, tokens: {}, cutShort: true }
    : { error: message };
}
