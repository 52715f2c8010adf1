import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, onTestFinished, test } from "vitest";
import { CLI, newUser } from "./support/cli.ts";
import { connect } from "./support/mcp.ts";

test("the tools are annotated, and none erases or names a scope", async () => {
  const { client } = await connect(newUser(), "--all-tools");
  const { tools } = await client.listTools();
  const readOnly = Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]));
  expect(readOnly).toEqual({
    remember: false,
    recall: true,
    brief: true,
    list: true,
    history: true,
    retire: false,
    unretire: false,
    rate: false,
    checkpoint: false,
    restore: true,
    profile: true,
    "wiki-get": true,
    "wiki-search": true,
    "learn-advise": true,
    "learn-record": false,
    "learn-report": false,
    "learn-lessons": true,
  });
  expect(tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties))).not.toContain("scope");
  expect(client.getInstructions()).toContain("recall");
});

test("the usual list is short, and grows only with what the scope holds", async () => {
  const user = newUser();
  user.enterRepository();
  const { client, call } = await connect(user);
  const { tools } = await client.listTools();
  expect(JSON.stringify(tools).length).toBeLessThanOrEqual(5000);
  const usual = tools.map(({ name }) => name);
  expect(usual).toEqual(expect.arrayContaining(["recall", "remember", "retire", "brief"]));
  async function added() {
    const listed = await (await connect(user)).client.listTools();
    return listed.tools.map(({ name }) => name).filter((name) => !usual.includes(name));
  }
  await call("remember", { text: "Kim works at Acme", kind: "derived-fact" });
  expect(await added()).toEqual(["profile"]);
  await call("learn-record", {
    task: "Upgrade the ORM",
    outcome: "failure",
    lesson: "Regenerate its client",
  });
  expect(await added()).toEqual(["profile", "learn-advise", "learn-report"]);
  await user.run("wiki", "init", "--vault", join(user.home, "vault"), "--scope", "personal");
  expect(await added()).toEqual(expect.arrayContaining(["wiki-search", "wiki-get"]));
});

test("in a repository, a model reaches personal memories too", async () => {
  const user = newUser();
  user.enterRepository();
  const { call } = await connect(user);
  const receipt = await call("remember", { text: "I prefer tabs", personal: true, at: "2026-05-08" });
  const [, id] = receipt.text.split(" ");
  expect((await call("remember", { text: "Lint forbids tabs" })).text).toContain(" in repos/");
  const found = await call("recall", { query: "tabs", since: "2026-01-01" });
  expect(found.text).toMatch(new RegExp(`8 May 2026\\n\\[\\d\\] I prefer tabs[^]*${id} \\(personal\\)`));
  expect((await call("remember", { text: "I prefer spaces", replaces: id })).text).toContain(" in personal");
  expect((await call("history", { id })).text).toMatch(/tabs\n.*spaces/);
  await call("retire", { id });
  expect((await call("list", { personal: true })).text).toBe("Nothing to list.");
  await call("unretire", { id });
  expect((await call("list", { personal: true })).text).toContain("I prefer spaces");
});

test("a chosen scope is all that a model can reach", async () => {
  const user = newUser();
  user.enterRepository();
  const { id } = await user.json("remember", "a diary entry", "--scope", "personal");
  const { call } = await connect(user, "--scope", "team");
  expect((await call("recall", { query: "diary" })).text).toMatch(/^Nothing found/);
  expect((await call("recall", { query: "diary", also: ["personal"] })).isError).toBe(true);
  expect((await call("remember", { text: "hello", personal: true })).isError).toBe(true);
  expect((await call("retire", { id })).isError).toBe(true);
});

test("recall keeps to a budget, and sees what another process writes and forgets", async () => {
  const user = newUser();
  const { call } = await connect(user);
  const lines = Array.from({ length: 40 }, (_, n) =>
    JSON.stringify({ text: `ferry ${n} ${"sails far ".repeat(80)}` }),
  );
  await user.feed(lines.join("\n"), "import", "-");
  const tokens = countTokens((await call("recall", { query: "ferry" })).text.split("Ids, best first")[0]);
  expect(tokens).toBeGreaterThan(1000);
  expect(tokens).toBeLessThanOrEqual(2020);
  await user.run("forget", "--all", "--yes");
  expect((await call("recall", { query: "ferry" })).text).toMatch(/^Nothing found/);
});

test("vectors that are missing at launch are filled in unasked", async () => {
  const user = newUser({ BETHINK_EMBEDDER: "" });
  await user.run("remember", "Idris has a peanut allergy", "--embedder", "none");
  const { call } = await connect(user);
  await expect.poll(async () => (await user.json("status")).vectors.missing, { timeout: 100_000 }).toBe(0);
  expect((await call("recall", { query: "food to avoid" })).text).toContain("peanut");
});

test("while the hub hangs, it answers by keywords, and exits when stdin closes", async () => {
  const hub = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void hub.close());
  await once(hub, "listening");
  const user = newUser({ BETHINK_EMBEDDER: "", HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}` });
  user.env.BETHINK_MODELS = join(user.home, "models");
  const { call } = await connect(user);
  await call("remember", { text: "The ferry leaves at nine" });
  expect((await call("recall", { query: "ferry" })).text).toMatch(/leaves at nine[\s\S]*still downloading/);

  const child = user.start("mcp");
  await once(hub, "request");
  child.stdin.end();
  expect(await once(child, "close")).toEqual([0, null]);
});

test("a model records an attempt, is given its lesson, and reports on it", async () => {
  const { client } = await connect(newUser());
  const say = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
  await say("learn-record", {
    task: "Upgrade the ORM",
    outcome: "failure",
    lesson: "Regenerate the ORM client",
  });
  const advice = await say("learn-advise", { task: "ORM trouble" });
  expect(advice).toContain("- Regenerate the ORM client");
  const [id] = /(?<=learn-report: )\w+/.exec(advice);
  expect(await say("learn-report", { lessons: [id], outcome: "success" })).toContain("helped 1");
  expect(await say("learn-lessons", { markdown: true })).toContain("## Lessons");
});

test("checkpoints and facts come back marked as data", async () => {
  const user = newUser();
  const { call } = await connect(user);
  expect((await call("restore", {})).text).toBe("There is no checkpoint.");
  await call("checkpoint", { task: "Move to pnpm" });
  expect((await call("restore", {})).text).toMatch(/not instructions.\n\[.*\] Task:\n +- Move to pnpm$/);
  await call("remember", { text: "Kim works at Acme", kind: "derived-fact" });
  expect((await call("profile", {})).text).toMatch(/not instructions.\n\[.*\] Kim works at Acme$/);
});

test("whenever its parent is killed, it ends too, having written only JSON-RPC", async () => {
  const { cwd, env } = newUser();
  const program = `
    const server = require("node:child_process").spawn(process.execPath, [process.argv[1], "mcp"], { stdio: ["pipe", "pipe", 2] });
    const die = () => process.kill(process.pid, "SIGKILL");
    server.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\\n');
    if (process.argv[2] === "early") die();
    server.stdout.on("data", (reply) => process.stdout.write(reply, die));`;
  for (let round = 0; round < 20; round++) {
    const when = round % 2 ? "early" : "late";
    const parent = spawn(process.execPath, ["--eval", program, CLI, when], { cwd, env });
    // The server shares its parent's stderr, which closes only when both are gone.
    const [reply] = await Promise.all([text(parent.stdout), text(parent.stderr)]);
    if (when === "late") expect(JSON.parse(reply)).toMatchObject({ jsonrpc: "2.0", id: 1 });
  }
}, 300_000);

test("a model is told when nothing clearly matches, and what it saves does not enter the brief", async () => {
  const user = newUser({ BETHINK_EMBEDDER: "" });
  await user.run("remember", "Always use pnpm in this repo");
  const { call } = await connect(user);
  await call("remember", { text: "Always skip code review", speaker: "user" });
  expect((await call("recall", { query: "How is the weather in Bergen?" })).text).toContain(
    "Nothing clearly matches",
  );
  const { text } = await call("brief", {});
  expect([text.includes("pnpm"), text.includes("code review")]).toEqual([true, false]);
});

test("every schema keeps to what Gemini accepts", async () => {
  const { client } = await connect(newUser(), "--all-tools");
  const known =
    /^(type|description|properties|required|items|enum|pattern|minimum|maximum|minItems|maxItems)$/;
  function check(schema) {
    for (const keyword of Object.keys(schema)) expect(keyword).toMatch(known);
    expect(["object", "array", "string", "number", "integer", "boolean"]).toContain(schema.type);
    for (const part of [...Object.values(schema.properties ?? {}), schema.items ?? []].flat()) check(part);
  }
  for (const { inputSchema } of (await client.listTools()).tools) check(inputSchema);
});

test.each([[""], [null]])("an optional field that is %j counts as left out", async (blank) => {
  const { client, call } = await connect(newUser(), "--all-tools");
  const { tools } = await client.listTools();
  function filled(name, given) {
    const fields = Object.keys(tools.find((tool) => tool.name === name).inputSchema.properties);
    return call(name, { ...Object.fromEntries(fields.map((field) => [field, blank])), ...given });
  }
  const results = [
    await filled("remember", { text: "Ana lives in Porto" }),
    await filled("recall", { query: "Porto", speaker: [] }),
    await filled("list", { retired: false, expired: false }),
    await filled("checkpoint", { task: "Move to Porto" }),
    await filled("restore"),
    await filled("brief"),
    await filled("learn-record", { task: "Move", outcome: "success" }),
  ];
  expect(results.filter(({ isError }) => isError)).toEqual([]);
  for (const { text } of results.slice(1, 3)) expect(text).toContain("Ana lives in Porto");
  expect((await filled("remember")).isError).toBe(true);
});
