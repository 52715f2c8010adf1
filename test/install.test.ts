import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { CLI, newUser } from "./support/cli.ts";
import { newServer } from "./support/server.ts";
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
    GEMINI_CLI_HOME: "",
    PATH: join(home, "bin"),
    XDG_CONFIG_HOME: join(home, ".config"),
    XDG_DATA_HOME: join(home, "data"),
    BETHINK_STORE: join(home, "memory.db"),
  });
  const read = (other = name) => readFileSync(join(home, other), "utf8");
  const files = () =>
    readdirSync(home, { recursive: true }).filter((each) => statSync(join(home, each)).isFile());
  /** Sends a prompt to Codex's hook as it is registered, with no environment. */
  function promptCodex(prompt) {
    const [{ command }] = JSON.parse(read(".codex/hooks.json")).hooks.UserPromptSubmit[0].hooks;
    const input = JSON.stringify({ session_id: "one", cwd: user.cwd, prompt });
    return spawnSync("/bin/sh", ["-c", command], { input, env: {}, encoding: "utf8" });
  }
  return { ...user, home, read, files, promptCodex };
}

test("installing twice adds ours once and proves that they work; uninstalling leaves theirs as they were", async () => {
  const theirs = { model: "opus", hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] } };
  const original = `${JSON.stringify(theirs, null, 4)}\n`;
  const { run, json, read, files } = userWith(".claude/settings.json", original);
  expect((await run("install", "claude-code")).stdout).toMatch(/\+ .*hook Stop.*Capture and recall work/s);
  expect(await json("install", "claude-code")).toMatchObject({ changes: [], proved: true });
  const commands = JSON.parse(read()).hooks.Stop.flatMap(({ hooks }) => hooks.map(({ command }) => command));
  expect(commands).toEqual(["say done", expect.stringContaining(process.execPath)]);
  expect(JSON.parse(read(".claude.json")).mcpServers.bethink.args.at(-1)).toBe("mcp");
  const { allow } = JSON.parse(read()).permissions;
  expect([allow.includes("mcp__bethink__remember"), /forget|\*/.test(allow)]).toEqual([true, false]);
  expect((await json("status")).memories).toBe(0);

  await run("uninstall", "claude-code");
  expect([read(), files().filter((file) => file.startsWith(".claude"))]).toEqual([
    original,
    [".claude/settings.json"],
  ]);
});

test("Codex's settings keep their comments", async () => {
  const original = '# Mine\nmodel = "o"\n\n[mcp_servers.other]\ncommand = "x"\n';
  const { run, read } = userWith(".codex/config.toml", original);
  await run("install", "codex");
  expect((await run("install", "codex")).stdout).toContain("until you trust it");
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

test("with no argument, the clients that have a folder or a program are found, and removed again", async () => {
  const { run, json, home, read, files } = userWith(
    ".cursor/cli-config.json",
    '{"permissions":{"allow":[]}}',
  );
  mkdirSync(join(home, "bin"));
  for (const program of ["gemini", "opencode"]) writeFileSync(join(home, "bin", program), "");
  const settings = () => files().filter((file) => !/^(memory\.db|data.bethink.hooks)/.test(file));
  const before = settings();
  await run("install", "--dry-run");
  expect(files()).toEqual(before);
  const { clients } = await json("install");
  expect(clients.map(({ client }) => client)).toEqual(["gemini-cli", "cursor", "opencode"]);
  expect(read()).toContain("Mcp(bethink:recall)");
  await run("uninstall");
  expect([settings(), read()]).toEqual([before, '{"permissions":{"allow":[]}}']);
});

test("where there is no client, install says which it knows", async () => {
  expect(await userWith("notes.txt", "").run("install")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/No coding agent was found.*gemini-cli/s),
  });
});

test("the first release's hooks are replaced, with their store and scope, or removed", async () => {
  const store = join(scratchFolder(), "old.db");
  const args = ["/old/cli.js", "--store", store, "--scope", "team"];
  const hooks = {
    Stop: [{ hooks: [{ type: "command", command: `node ${args.join(" ")} hook Stop # bethink` }] }],
  };
  const released = () => {
    const user = userWith(".claude/settings.json", JSON.stringify({ model: "opus", hooks }));
    const mcpServers = { bethink: { command: "node", args: [...args, "mcp"] } };
    writeFileSync(join(user.home, ".claude.json"), JSON.stringify({ theme: "dark", mcpServers }));
    delete user.env.BETHINK_STORE;
    return user;
  };
  const [upgraded, removed] = [released(), released()];
  expect((await upgraded.json("install")).clients).toEqual([{ client: "claude-code", store, scope: "team" }]);
  expect(JSON.parse(upgraded.read()).hooks.Stop).toHaveLength(1);
  expect(upgraded.read() + upgraded.read(".claude.json")).not.toContain("/old/");
  expect(await upgraded.json("--store", store, "--scope", "team", "list")).toEqual([]);
  expect((await upgraded.json("install", "codex")).clients).toMatchObject([{ store, scope: "team" }]);
  for (const { run, read } of [upgraded, removed]) {
    await run("uninstall");
    expect([read(), read(".claude.json")]).toEqual(['{"model":"opus"}', '{"theme":"dark"}']);
  }
});

test("a server's URL and key reach hooks and MCP with no environment, and the key is in one private file", async () => {
  const { url, key, post } = await newServer();
  const { run, env, cwd, home, read, files, promptCodex } = userWith(".codex/config.toml", "");
  Object.assign(env, { BETHINK_STORE: url, BETHINK_KEY: "bk_wrong" });
  expect(await run("install")).toMatchObject({ code: 1, stderr: expect.stringMatching(/key.*No settings/s) });
  expect([files().filter((file) => !file.endsWith("person")), read()]).toEqual([[".codex/config.toml"], ""]);

  env.BETHINK_KEY = key;
  const { code, stdout, stderr } = await run("install", "--scope", "team");
  expect([code, (stdout + stderr).includes(key)], stderr).toEqual([0, false]);
  const holders = files().filter((file) => read(file).includes(key));
  expect(holders.map((file) => [dirname(file), statSync(join(home, file)).mode & 0o777])).toEqual([
    ["data/bethink/clients", 0o600],
  ]);
  promptCodex("We decided to use pnpm.");
  const { command, args } = parse(read()).mcp_servers.bethink;
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, cwd }));
  await client.callTool({ name: "remember", arguments: { text: "Lint forbids tabs" } });
  await client.close();
  const texts = (await post("list", { scope: "team" })).body.map(({ text }) => text);
  expect(texts).toEqual(["Lint forbids tabs", "We decided to use pnpm."]);
  await run("uninstall");
  expect(files().filter((file) => read(file).includes(key))).toEqual([]);
});

test("on a server, prompts are private unless a scope is named, and the proof leaves nothing there", async () => {
  const { url, key, post } = await newServer();
  const { run, env, promptCodex } = userWith(".codex/config.toml", "");
  Object.assign(env, { BETHINK_STORE: url, BETHINK_KEY: key });
  const { stdout, stderr } = await run("install");
  expect(stdout, stderr).toContain("Your conversations are private");
  promptCodex("We decided to use pnpm.");
  const scopes = (await post("scopes", {})).body.map(({ name }) => name);
  expect(scopes).toEqual([expect.stringMatching(/^(?!.*proof).*\/private\//)]);
  expect((await run("install", "--scope", "team")).stdout).toContain("others on that store can read");
});

test("text that only looks like our table in Codex's settings is left alone", async () => {
  const original = 'notes = """\n[mcp_servers.bethink]\ncommand = 1\n"""\n';
  const { run, read } = userWith(".codex/config.toml", original);
  expect([(await run("uninstall")).code, read()]).toEqual([0, original]);
});

test("Gemini CLI's list of allowed servers gains ours, and typed commands are said to use another store", async () => {
  const { run, home, read } = userWith(".gemini/settings.json", '{"mcp": {"allowed": ["other"]}}');
  const { stderr } = await run("install", "--store", join(home, "other.db"));
  expect([JSON.parse(read()).mcp.allowed, stderr]).toEqual([
    ["other", "bethink"],
    expect.stringContaining("another store"),
  ]);
});

test("a Postgres password is not shown", async () => {
  const { run } = userWith(".codex/config.toml", "");
  const { stdout } = await run("install", "--dry-run", "--store", "postgres://ana:s3cret@localhost/memory");
  expect([stdout.includes("postgres://localhost/memory"), stdout.includes("s3cret")]).toEqual([true, false]);
});

test("without the saved choices, nothing is written to another store, and the user is told", async () => {
  const { run, home, read, promptCodex } = userWith(".codex/config.toml", "");
  await run("install");
  rmSync(join(home, "data", "bethink", "clients"), { recursive: true });
  const advice = expect.stringMatching(/bethink\s+install/);
  expect(promptCodex("We decided to use pnpm.")).toMatchObject({ status: 0, stdout: advice });
  const { command, args } = parse(read()).mcp_servers.bethink;
  expect(spawnSync(command, args, { env: {}, encoding: "utf8" })).toMatchObject({
    status: 1,
    stderr: advice,
  });
});
