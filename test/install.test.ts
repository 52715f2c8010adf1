import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { CLI, newUser } from "./support/cli.ts";
import { scratchFolder } from "./support/store.ts";

function userWith(name, content) {
  const home = join(scratchFolder(), "Ana's home");
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  const user = newUser({
    HOME: home,
    CLAUDE_CONFIG_DIR: "",
    CODEX_HOME: "",
    BETHINK_STORE: join(home, "memory.db"),
  });
  return { ...user, read: (other = name) => readFileSync(join(home, other), "utf8") };
}

test("installing twice adds ours once and proves that they work; uninstalling leaves theirs as they were", async () => {
  const theirs = { model: "opus", hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] } };
  const original = `${JSON.stringify(theirs, null, 4)}\n`;
  const { run, json, read } = userWith(".claude/settings.json", original);
  expect((await run("install", "claude-code")).stdout).toMatch(/\+ .*hook Stop.*Capture and recall work/s);
  expect(await json("install", "claude-code")).toEqual({ changes: [], proved: true });
  const commands = JSON.parse(read()).hooks.Stop.flatMap(({ hooks }) => hooks.map(({ command }) => command));
  expect(commands).toEqual(["say done", expect.stringContaining(process.execPath)]);
  expect(JSON.parse(read(".claude.json")).mcpServers.bethink.args.at(-1)).toBe("mcp");
  expect((await json("status")).memories).toBe(0);

  await run("uninstall", "claude-code");
  expect([read(), JSON.parse(read(".claude.json"))]).toEqual([original, {}]);
});

test("Codex's settings keep their comments", async () => {
  const original = '# Mine\nmodel = "o"\n\n[mcp_servers.other]\ncommand = "x"\n';
  const { run, read } = userWith(".codex/config.toml", original);
  await run("install", "codex");
  await run("install", "codex");
  expect(parse(read()).mcp_servers).toMatchObject({
    other: { command: "x" },
    bethink: { command: process.execPath },
  });
  expect(CLI).toContain(parse(read()).mcp_servers.bethink.args[0].split("node_modules")[1]);
  await run("uninstall", "codex");
  expect(read()).toBe(original);
});

test("settings that cannot be read are left alone", async () => {
  const { run, read } = userWith(".cursor/mcp.json", "{ broken");
  expect(await run("install", "cursor")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("mcp.json"),
  });
  expect(read()).toBe("{ broken");
});

test("Cursor's server, which starts in the home folder, keeps to the open project", async () => {
  const { run, json, read, env, cwd, enterRepository } = userWith(".cursor/mcp.json", "{}");
  enterRepository();
  await run("install", "cursor");
  const { command, args } = JSON.parse(read()).mcpServers.bethink;
  const filledIn = args.map((word) => word.replace(/\$\{workspaceFolder\}/, cwd));
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args: filledIn, env, cwd: env.HOME }));
  await client.callTool({ name: "remember", arguments: { text: "Lint forbids tabs" } });
  await client.close();
  expect(await json("list")).toMatchObject([{ scope: expect.stringMatching(/^repos\//) }]);
});

test("what a user adds to our table in Codex's settings is kept by install, and goes with uninstall", async () => {
  const [before, after] = ['[mcp_servers.a]\ncommand = "a"\n', '\n# Mine\n[mcp_servers.b]\ncommand = "b"\n'];
  const ours =
    '\n[mcp_servers.bethink]\nargs = [\n  "old",\n]\n\n# Slow\ntool_timeout_sec = 99\n\n[mcp_servers.bethink.env]\nTZ = "UTC"\n';
  const { run, json, read } = userWith(".codex/config.toml", before + ours + after);
  await run("install", "codex");
  expect(parse(read()).mcp_servers.bethink).toMatchObject({
    command: process.execPath,
    tool_timeout_sec: 99,
    env: { TZ: "UTC" },
  });
  expect((await json("install", "codex")).changes).toEqual([]);
  await run("uninstall", "codex");
  expect(read()).toBe(before + after);
});

test("background consolidation is offered with its cost, and is turned on only by saying so", async () => {
  const { run, env } = userWith(".cursor/mcp.json", "{}");
  env.XDG_CONFIG_HOME = scratchFolder();
  const settings = join(env.XDG_CONFIG_HOME, "bethink", "config.json");
  expect((await run("install", "cursor")).stderr).toMatch(/--background.*sends your history.*200,000/s);
  expect(existsSync(settings)).toBe(false);
  await run("install", "cursor", "--background");
  expect(JSON.parse(readFileSync(settings, "utf8"))).toEqual({ background: true });
});
