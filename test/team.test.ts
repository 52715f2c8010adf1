import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agent } from "./support/agent.ts";
import { connect } from "./support/mcp.ts";
import { POSTGRES, scratchDatabase } from "./support/postgres.ts";
import { newServer } from "./support/server.ts";
import { scratchFolder } from "./support/store.ts";

const PROJECT = "repos/acme.test/shop/app";
const RULE = "Always use pnpm in this repository, never npm.";
const later = { session_id: "two" };

const addRemote = ({ cwd }, url = "git@acme.test:shop/app.git") =>
  execFileSync("git", ["remote", "add", "origin", url], { cwd });

/** A person with settings of their own, in a clone of the project. */
function teammate(variables, url = undefined) {
  const user = agent({ XDG_CONFIG_HOME: scratchFolder(), ...variables });
  addRemote(user, url);
  return user;
}

async function onServer(grant = { prefixes: ["repos/", "personal/"] }) {
  const server = await newServer();
  const key = await server.keyFor({ access: "write", ...grant });
  return { server, store: { BETHINK_STORE: server.url, BETHINK_KEY: key } };
}

const briefOf = async ({ hook }) => (await hook("SessionStart", later)).context ?? "";

describe.each([
  ["a server", async () => (await onServer()).store],
  ...(POSTGRES ? [["Postgres", async () => ({ BETHINK_STORE: await scratchDatabase() })]] : []),
])("on %s", (_name, newStore) => {
  test("teammates share what is remembered, but not their prompts or personal memories", async () => {
    const store = await newStore();
    const [ana, ben] = [teammate(store), teammate(store, "https://ben:s3cret@acme.test/shop/app")];
    await ana.prompt(RULE);
    const [anas, bens] = [await connect(ana), await connect(ben)];
    await anas.call("remember", { text: "The pnpm store is cached in CI" });
    await anas.call("remember", { text: "Ana finds pnpm slow", personal: true });
    await anas.call("checkpoint", { task: "Move to pnpm" });

    expect(await briefOf(ana)).toContain(RULE);
    const found = (await anas.call("recall", { query: "pnpm" })).text;
    for (const text of [RULE, "cached in CI", "finds pnpm slow"]) expect(found).toContain(text);
    expect((await anas.call("restore", {})).text).toContain("Move to pnpm");

    expect(await briefOf(ben)).toBe("");
    expect((await ben.json("recall", "pnpm")).items.map(({ text }) => text)).toEqual([
      "The pnpm store is cached in CI",
    ]);
    expect((await bens.call("recall", { query: "pnpm" })).text).not.toMatch(/Always|slow|Move/);
    expect((await bens.call("restore", {})).text).toBe("There is no checkpoint.");
  });

  test("prompts reach teammates if their author chooses that", async () => {
    const store = await newStore();
    await teammate({ ...store, BETHINK_SHARE_PROMPTS: "true" }).prompt(RULE);
    expect(await briefOf(teammate(store))).toContain(RULE);
  });

  test("a second machine with the same secret has the private memories, and can erase them", async () => {
    const store = await newStore();
    const laptop = teammate(store);
    await laptop.prompt(RULE);
    const file = join(laptop.env.XDG_CONFIG_HOME, "bethink", "person");
    expect(statSync(file).mode & 0o077).toBe(0);
    const desktop = teammate({ ...store, BETHINK_PERSON: readFileSync(file, "utf8").trim() });
    expect(await briefOf(desktop)).toContain(RULE);
    await desktop.run("remember", "Releases go out on Tuesdays");
    expect((await desktop.json("list", "--private")).map(({ text }) => text)).toEqual([RULE]);
    expect((await desktop.run("forget", "--thread", "one", "--yes")).stderr).toContain("--private");
    await desktop.run("forget", "--all", "--yes", "--private");
    expect(await briefOf(laptop)).not.toContain(RULE);
    expect(await laptop.stored()).toEqual(["Releases go out on Tuesdays"]);
  });

  test("an imported transcript stays private", async () => {
    const store = await newStore();
    const [ana, ben] = [teammate(store), teammate(store)];
    const line = { type: "user", sessionId: "old", uuid: "u", cwd: ana.cwd, message: { content: RULE } };
    writeFileSync(
      join(ana.home, "old.jsonl"),
      JSON.stringify({ ...line, timestamp: "2026-05-01T10:00:00Z" }),
    );
    expect((await ana.run("import", join(ana.home, "old.jsonl"))).code).toBe(0);
    expect([await briefOf(ana), await briefOf(ben)]).toEqual([expect.stringContaining(RULE), ""]);
  });

  test("merging a clone's own scope does not show its prompts to the team", async () => {
    const store = await newStore();
    const ana = agent({ XDG_CONFIG_HOME: scratchFolder(), ...store });
    await ana.prompt(RULE);
    await ana.run("remember", "A note on pnpm from before");
    addRemote(ana);
    expect((await ana.run("merge")).code).toBe(0);
    expect((await ana.json("list", "--private")).map(({ text }) => text)).toEqual([RULE]);
    const { items } = await teammate(store).json("recall", "pnpm");
    expect(items.map(({ text }) => text)).toEqual(["A note on pnpm from before"]);
  });

  test("a clone's own scope that holds prompts is merged into the private part", async () => {
    const store = await newStore();
    const ana = agent({ XDG_CONFIG_HOME: scratchFolder(), ...store });
    await ana.run("remember", RULE, "--kind", "message");
    addRemote(ana);
    expect((await ana.run("merge")).stderr).toContain("only you can read");
    expect((await teammate(store).json("recall", "pnpm")).items).toEqual([]);
  });

  test("the log shows what the hooks handed over, with no flag", async () => {
    const ana = teammate(await newStore());
    await ana.prompt(RULE);
    await briefOf(ana);
    expect(await ana.json("log")).toMatchObject([{ items: [{ preview: RULE }] }]);
  });
});

test("a teammate's key neither lists nor opens a private scope, even by its name", async () => {
  const { server, store } = await onServer();
  const ana = teammate(store);
  await ana.prompt(RULE);
  await ana.run("remember", "Releases go out on Tuesdays");
  const [{ scope }] = await ana.json("list", "--private");
  const asBen = { as: store.BETHINK_KEY, headers: { "bethink-person": "0123456789abcdef" } };
  expect((await server.post("list", { scope }, asBen)).status).toBe(403);
  expect((await server.post("merge", { scope: PROJECT, from: scope }, asBen)).status).toBe(403);
  expect((await server.post("scopes", {}, asBen)).body.map(({ name }) => name)).toEqual([PROJECT]);
  const admin = await server.keyFor({ access: "admin", prefixes: ["repos/"] });
  expect((await server.post("keys-create", { name: "x", scopes: [scope] }, { as: admin })).status).toBe(403);
});

test("a key to the project alone is enough for the hooks, MCP and the command line", async () => {
  const ana = teammate((await onServer({ scopes: [PROJECT] })).store);
  await ana.prompt(RULE);
  expect(await briefOf(ana)).toContain(RULE);
  expect((await (await connect(ana)).call("recall", { query: "pnpm" })).text).toContain(RULE);
  expect((await ana.json("recall", "pnpm")).items).toHaveLength(1);
});

test("a merge gives other clones the memories, history, notes and wiki of a clone's earlier scope", async () => {
  const first = agent();
  await first.prompt(RULE);
  const { id } = await first.json("remember", "Releases go out on Tuesdays");
  await first.run("remember", "Releases go out on Fridays", "--replaces", id);
  writeFileSync(join(first.home, "kiln.md"), "# Kiln\n\nThe kiln is fired to 1,240 degrees for stoneware.");
  await first.run("wiki", "init", "--vault", join(first.home, "vault"));
  await first.run("wiki", "add", join(first.home, "kiln.md"));
  await first.run("wiki", "compile");
  addRemote(first);
  const second = teammate({ BETHINK_STORE: first.env.BETHINK_STORE });
  expect(await first.stored()).toContain(RULE);
  expect(await second.stored()).toEqual([]);

  expect((await first.run("merge")).stdout).toMatch(`to ${PROJECT}.`);
  expect(await briefOf(second)).toContain(RULE);
  expect(await second.json("history", id)).toHaveLength(2);
  expect((await second.run("wiki", "search", "kiln")).stdout).toContain("1,240 degrees");
  expect(await first.json("remember", "Staging is reset nightly")).toMatchObject({ scope: PROJECT });
  expect((await first.run("merge")).stderr).toContain("no other scope");
});
