/** Where each client keeps its settings, and what bethink puts there. */
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { stringify as toToml } from "smol-toml";
import { OPERATIONS } from "../../app/operations.ts";
import { EDITING_TOOLS } from "../../formats/transcript.ts";
import { ADAPTERS } from "../hooks/adapters/index.ts";
import { AMBIENT } from "./choices.ts";
import { hookCommand, inShell, isOurHook, type Launch } from "./commands.ts";
import {
  type JsonEntry,
  jsonFile,
  ownFile,
  type ServerEntry,
  type SettingsFile,
  tomlFile,
} from "./settings-file.ts";

const HOOK_SECONDS = 10;
/** No tool erases anything: `forget` is not among them. */
const TOOLS = OPERATIONS.filter(({ tool }) => tool).map(({ name }) => name);
/** Cursor starts a user's servers in the home folder, and fills this variable in. */
// biome-ignore lint/suspicious/noTemplateCurlyInString: it is Cursor's syntax
export const WORKSPACE = "${workspaceFolder}";

export interface Client {
  /** The client is taken to be there if its folder exists, or one of these is on the PATH. */
  programs: string[];
  folder(): string;
  files(folder: string, launch: Launch): SettingsFile[];
  server(launch: Launch): ServerEntry;
  /** The program and arguments that the client runs for a prompt. */
  promptHook(launch: Launch): string[];
  /** What the user must still do or know. */
  advice?: string;
}

export const CLIENTS = {
  "claude-code": {
    programs: ["claude"],
    folder: () => process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"),
    files: (folder, launch) => [
      jsonFile(join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"), [
        serverEntry({ type: "stdio", ...server(launch) }),
      ]),
      jsonFile(join(folder, "settings.json"), [
        ...hookEntries(launch, "claude-code", (command, hook) => {
          const shell = process.platform === "win32" && { shell: "powershell" };
          const tools = {
            PostToolUse: ["Bash", "AskUserQuestion", "ExitPlanMode", ...EDITING_TOOLS].join("|"),
            PostToolUseFailure: "Bash",
          }[hook];
          return hookGroup(tools, { command, timeout: HOOK_SECONDS, ...shell });
        }),
        allowEntry((tool) => `mcp__bethink__${tool}`),
      ]),
    ],
    server,
    promptHook: (launch) => inShell(hookCommand(launch, "UserPromptSubmit", "claude-code")),
  },

  // Codex runs a tool unasked if its annotations say that it destroys nothing, so it needs no rule.
  codex: {
    programs: ["codex"],
    folder: () => process.env.CODEX_HOME || join(homedir(), ".codex"),
    files: (folder, launch) => [
      // Codex passes a server only the variables that are named here, but passes hooks all of them.
      tomlFile(join(folder, "config.toml"), {
        ...server(launch),
        env_vars: ["BETHINK_STORE", "BETHINK_KEY", ...AMBIENT],
      }),
      jsonFile(
        join(folder, "hooks.json"),
        hookEntries(launch, "codex", (command, hook) =>
          hookGroup(hook === "PostToolUse" ? "^(Bash|apply_patch|.*request_user_input)$" : undefined, {
            command,
            // Codex warns of any longer limit for SessionEnd.
            timeout: hook === "SessionEnd" ? 3 : HOOK_SECONDS,
          }),
        ),
      ),
    ],
    server,
    promptHook: (launch) => inShell(hookCommand(launch, "UserPromptSubmit", "codex")),
    advice: "Codex runs no new hook until you trust it. Start codex and accept its prompt, or type /hooks.",
  },

  "gemini-cli": {
    programs: ["gemini"],
    folder: () => join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini"),
    files: (folder, launch) => [
      jsonFile(join(folder, "settings.json"), [
        serverEntry(server(launch)),
        // Where this list exists, a server that it lacks is not started.
        {
          path: ["mcp", "allowed"],
          items: ["bethink"],
          isOurs: (name) => name === "bethink",
          onlyIfPresent: true,
        },
        ...hookEntries(launch, "gemini-cli", (command, hook) =>
          hookGroup(
            hook === "AfterTool"
              ? "^(run_shell_command|replace|write_file|ask_user|exit_plan_mode)$"
              : undefined,
            { name: "bethink", command, timeout: HOOK_SECONDS * 1000 },
          ),
        ),
      ]),
      // The lowest priority lets any rule of the user's win.
      ownFile(
        join(folder, "policies", "bethink.toml"),
        toToml({ rule: [{ mcpName: "bethink", toolName: TOOLS, decision: "allow", priority: 0 }] }),
      ),
    ],
    server,
    promptHook: (launch) => inShell(hookCommand(launch, "BeforeAgent", "gemini-cli")),
    advice: "Gemini CLI starts the MCP server only in a folder that you trust.",
  },

  cursor: {
    programs: ["cursor", "cursor-agent"],
    folder: () => join(homedir(), ".cursor"),
    files: (folder, launch) => [
      jsonFile(join(folder, "mcp.json"), [serverEntry({ type: "stdio", ...cursorServer(launch) })]),
      jsonFile(
        join(folder, "hooks.json"),
        hookEntries(launch, "cursor", (command, hook) => ({
          command,
          timeout: HOOK_SECONDS,
          ...(hook.startsWith("postToolUse") && { matcher: "Shell" }),
        })),
        '{\n  "version": 1\n}\n',
      ),
      ifExists(jsonFile(join(folder, "cli-config.json"), [allowEntry((tool) => `Mcp(bethink:${tool})`)])),
    ],
    server: cursorServer,
    promptHook: (launch) => inShell(hookCommand(launch, "beforeSubmitPrompt", "cursor")),
  },

  // The plugin registers the server itself, and opencode allows every tool by default.
  opencode: {
    programs: ["opencode"],
    folder: () => join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode"),
    files(folder, launch) {
      const plugin = pathToFileURL(join(dirname(launch[1]), "opencode-plugin.mjs"));
      const lines = [
        `import { createPlugin } from ${JSON.stringify(plugin)};`,
        `export const Bethink = createPlugin(${JSON.stringify(launch)});`,
      ];
      return [ownFile(join(folder, "plugins", "bethink.js"), `${lines.join("\n")}\n`)];
    },
    server,
    promptHook: (launch) => [...launch, "hook", "prompt", "--client", "opencode"],
  },
} satisfies Record<string, Client>;

export type ClientName = keyof typeof CLIENTS;

function server([command, ...args]: Launch): ServerEntry {
  return { command, args: [...args, "mcp"] };
}

function cursorServer([command, ...args]: Launch): ServerEntry {
  return { command, args: [...args, "mcp", "--project", WORKSPACE] };
}

function serverEntry(fields: ServerEntry & { type?: string }): JsonEntry {
  return { path: ["mcpServers", "bethink"], fields };
}

/** An entry for each hook that the client's adapter handles. */
function hookEntries(
  launch: Launch,
  client: string,
  item: (command: string, hook: string) => object,
): JsonEntry[] {
  return Object.keys(ADAPTERS[client].hooks).map((hook) => ({
    path: ["hooks", hook],
    items: [item(hookCommand(launch, hook, client), hook)],
    isOurs: isOurHook,
  }));
}

function hookGroup(matcher: string | undefined, hook: object): object {
  return { ...(matcher && { matcher }), hooks: [{ type: "command", ...hook }] };
}

function allowEntry(ruleFor: (tool: string) => string): JsonEntry {
  const items: unknown[] = TOOLS.map(ruleFor);
  return { path: ["permissions", "allow"], items, isOurs: (rule) => items.includes(rule) };
}

function ifExists(file: SettingsFile): SettingsFile {
  return { ...file, add: (text) => text && file.add(text) };
}
