/** Where each client keeps its settings, and how bethink's entries are added without changing the rest. */
import { homedir } from "node:os";
import { join } from "node:path";
import { applyEdits, type JSONPath, modify, type ParseError, parse } from "jsonc-parser";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { shellWord } from "../../core/text/phrases.ts";
import { isFields } from "../../formats/imports/entry.ts";
import { EDITING_TOOLS } from "../../formats/transcript.ts";

/** How to start this very installation. */
export interface Launch {
  command: string;
  args: string[];
}

/** `apply` returns the file's new text, with bethink's entries added, or removed if `launch` is undefined. */
export interface Edit {
  path: string;
  apply(text: string, launch: Launch | undefined): string;
}

const HOOK_SECONDS = 10;
/** Ends each hook command, so that bethink can recognise its own wherever the package is installed. */
const MARK = "# bethink";
/** Cursor starts a user's servers in the home folder, and fills this variable in. */
// biome-ignore lint/suspicious/noTemplateCurlyInString: it is Cursor's syntax
const IN_WORKSPACE = ["--project", "${workspaceFolder}"];
/** Matches each of bethink's TOML tables up to its last setting. Later comments belong to the next table. */
const OUR_TABLES =
  /(?:^\r?\n)?^\[mcp_servers\.bethink(?:\.[^\]\n]*)?\].*\r?\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^[#\s].*\r?\n?)*/gm;
const MATCHERS: Record<string, string | undefined> = {
  SessionStart: undefined,
  UserPromptSubmit: undefined,
  PostToolUse: ["Bash", "AskUserQuestion", "ExitPlanMode", ...EDITING_TOOLS].join("|"),
  PostToolUseFailure: "Bash",
  Stop: undefined,
  SubagentStart: undefined,
  SubagentStop: undefined,
  PreCompact: undefined,
  SessionEnd: undefined,
};

export const CLIENTS = {
  "claude-code"(): Edit[] {
    const moved = process.env.CLAUDE_CONFIG_DIR;
    return [
      { path: join(moved || homedir(), ".claude.json"), apply: withServer },
      { path: join(moved || join(homedir(), ".claude"), "settings.json"), apply: withHooks },
    ];
  },
  codex: (): Edit[] => [
    { path: join(process.env.CODEX_HOME || join(homedir(), ".codex"), "config.toml"), apply: withTomlServer },
  ],
  cursor: (): Edit[] => [
    {
      path: join(homedir(), ".cursor", "mcp.json"),
      apply: (text, launch) => withServer(text, launch, IN_WORKSPACE),
    },
  ],
};

export function hookCommand({ command, args }: Launch, event: string): string {
  return `${[command, ...args, "hook", event].map(shellWord).join(" ")} ${MARK}`;
}

function serverLaunch({ command, args }: Launch, flags: string[] = []): Launch {
  return { command, args: [...args, "mcp", ...flags] };
}

function withServer(text: string, launch: Launch | undefined, flags?: string[]): string {
  const own = settingsIn(text).mcpServers?.bethink;
  return set(
    text,
    ["mcpServers", "bethink"],
    launch && { ...(own as object), type: "stdio", ...serverLaunch(launch, flags) },
  );
}

interface Group {
  hooks?: { command?: string }[];
}

function withHooks(text: string, launch: Launch | undefined): string {
  return Object.entries(MATCHERS).reduce((edited, [event, matcher]) => {
    const groups = (settingsIn(edited).hooks?.[event] ?? []) as Group[];
    const theirs = groups.flatMap((group) => {
      const hooks = group.hooks?.filter(({ command }) => !command?.endsWith(MARK));
      return hooks?.length === group.hooks?.length ? group : hooks?.length ? { ...group, hooks } : [];
    });
    const ours = launch
      ? [
          {
            matcher,
            hooks: [{ type: "command", command: hookCommand(launch, event), timeout: HOOK_SECONDS }],
          },
        ]
      : [];
    const all = [...theirs, ...ours];
    return all.length + groups.length === 0
      ? edited
      : set(edited, ["hooks", event], all.length > 0 ? all : undefined);
  }, text);
}

function settingsIn(text: string): Record<string, Record<string, unknown> | undefined> {
  const errors: ParseError[] = [];
  const settings = parse(text.trim() || "{}", errors, { allowTrailingComma: true });
  if (errors.length > 0 || !isFields(settings)) throw new Error("it is not a JSON object");
  return settings as ReturnType<typeof settingsIn>;
}

/** Sets an entry. Undefined removes the entry, and its section too if that becomes empty. */
function set(text: string, [section, key]: [string, string], value: unknown): string {
  const entries = settingsIn(text)[section] ?? {};
  if (JSON.stringify(entries[key]) === JSON.stringify(value)) return text;
  const path: JSONPath =
    value === undefined && Object.keys(entries).length === 1 ? [section] : [section, key];
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
  const whole = text.trim() === "" ? "{}\n" : text;
  return applyEdits(whole, modify(whole, path, value, { formattingOptions }));
}

/** Edits bethink's tables as text, because serialising the whole file would lose its comments. */
function withTomlServer(text: string, launch: Launch | undefined): string {
  const { mcp_servers: servers = {} } = parseToml(text) as { mcp_servers?: { bethink?: object } };
  const bethink = launch && { ...servers.bethink, ...serverLaunch(launch) };
  const ours = bethink
    ? `\n${toToml({ mcp_servers: { bethink } }).replace("[mcp_servers]", "").trim()}\n`
    : "";
  const edited = text.replace(OUR_TABLES, "") + ours;
  // Parsing throws if the user has already defined bethink's server in another TOML form.
  parseToml(edited);
  return edited;
}
