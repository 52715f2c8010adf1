/** Runs fresh copies of real coding agents against a scripted model. `.ci/clients` sets up the isolation. */
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { CLI, outcomeOf } from "../support/cli.ts";
import { scratchFolder } from "../support/store.ts";
import { scriptedModel } from "./scripted-model.ts";

/** By the name of each program, where its package has it. */
const PROGRAMS = {
  claude: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  codex: "@openai/codex/bin/codex.js",
  gemini: "@google/gemini-cli/bundle/gemini.js",
  opencode: `opencode-linux-${process.arch}/bin/opencode`,
};

/**
 * A new user in a new repository, with every client on their PATH and pointed at `model`. Nothing is inherited from
 * this process's environment. `run("claude", "-p", "Hi")` and `run("bethink", …)` resolve to `{ code, stdout, stderr }`.
 */
export async function developerMachine() {
  const isIsolated = Object.values(networkInterfaces()).every((each) =>
    each.every(({ internal }) => internal),
  );
  if (!isIsolated || !process.env.CLIENTS) throw new Error("Run these tests with `npm run test:clients`.");
  const model = await scriptedModel();
  const home = scratchFolder();
  const [bin, cwd] = [join(home, "bin"), join(home, "app")];
  for (const folder of [bin, cwd]) mkdirSync(folder);
  symlinkSync(process.execPath, join(bin, "node"));
  for (const [name, path] of Object.entries(PROGRAMS))
    symlinkSync(join(process.env.CLIENTS, "node_modules", path), join(bin, name));
  for (const [name, content] of Object.entries(settings(model.url))) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(
      join(home, name),
      typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`,
    );
  }
  const env = { HOME: home, PATH: `${bin}:/usr/bin:/bin`, ...variables(model.url) };
  execFileSync("git", ["init", "--quiet"], { cwd, env });

  function run(program, ...words) {
    const [command, args] = program === "bethink" ? ["node", [CLI, ...words]] : [program, words];
    const child = spawn(command, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
    onTestFinished(() => void child.kill("SIGKILL"));
    return outcomeOf(child);
  }
  return { home, cwd, env, model, run };
}

function variables(url) {
  return {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: "dummy",
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    // opencode waits for an install of its SDK before it loads a plugin.
    npm_config_offline: "true",
  };
}

function settings(url) {
  return {
    ".config/bethink/config.json": { embedder: "none", entailer: "none" },
    ".codex/config.toml": `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
`,
    ".gemini/settings.json": {
      general: { enableAutoUpdate: false },
      model: { name: "gemini-2.5-flash" },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "gemini-api-key" } },
    },
    ".config/opencode/opencode.json": {
      $schema: "https://opencode.ai/config.json",
      autoupdate: false,
      model: "anthropic/scripted",
      provider: {
        anthropic: {
          options: { baseURL: `${url}/v1` },
          models: { scripted: { limit: { context: 200_000, output: 8_000 } } },
        },
      },
    },
  };
}
