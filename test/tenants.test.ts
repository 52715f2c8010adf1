import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hidePlaces } from "../src/surfaces/http/public-view.ts";
import { newUser } from "./support/cli.ts";
import { POSTGRES } from "./support/postgres.ts";
import { newServer } from "./support/server.ts";
import { recalled, scratchLocation } from "./support/store.ts";
import { FERRY, scratchWiki } from "./support/wiki.ts";

test("a vault is shared only when both scopes are named", async () => {
  const { store, scope, wiki, root, add } = await scratchWiki();
  await add(FERRY);
  await wiki.compile();
  const bob = store.scope("bob");
  await bob.remember("My diary is green.", { thread: "b" });
  for (const call of [
    () => bob.wiki(root).add({ threads: ["b"] }),
    () => bob.wiki(root).add({ texts: [{ text: "My diary is green." }] }),
    () => bob.wiki(root).compile(),
    () => bob.wiki(root).search("ferry"),
    () => bob.wiki(root).get("index.md"),
    () => bob.wiki(root).remove("Ferry"),
    () => bob.wiki(root).init(),
    () => bob.wiki(root).init({ also: ["eve"] }),
  ])
    await expect(call()).rejects.toThrow("--scope users/ana --also bob");
  await expect(bob.wiki().sources()).rejects.toMatchObject({ code: "not_found" });
  expect([await recalled(bob, "ferry"), await recalled(scope, "diary")]).toEqual([[], []]);

  await wiki.init({ also: ["bob"] });
  await bob.wiki(root).add({ threads: ["b"] });
  await wiki.compile();
  expect(await recalled(scope, "diary")).toHaveLength(1);
});

test("a vault that was detached or moved does not pass to whoever uses it next, and forgetting still reaches it", async () => {
  const { store, scope, wiki, root, read } = await scratchWiki();
  const { id } = await scope.remember("The codename is Zanzibarite.", { thread: "launch" });
  await scope.remember("The launch is on Tuesday.", { thread: "launch" });
  await wiki.add({ threads: ["launch"] });
  await wiki.compile();
  await wiki.detach();
  expect((await scope.forget({ id })).withdrawn).toBe(1);
  expect(read("raw/threads/launch.md")).not.toContain("Zanzibarite");

  const bob = store.scope("bob");
  await expect(bob.wiki(root).init()).rejects.toMatchObject({ code: "conflict" });
  renameSync(root, `${root}2`);
  await expect(bob.wiki(`${root}2`).search("launch")).rejects.toMatchObject({ code: "conflict" });
  await expect(bob.wiki(`${root}2`).init()).rejects.toMatchObject({ code: "conflict" });
  expect(await recalled(bob, "launch")).toEqual([]);
  await scope.wiki(`${root}2`).init();
  expect((await scope.wiki().search("launch")).items).toHaveLength(1);
});

test.each([
  ["renamed", renameSync],
  [
    "cloned and deleted",
    (from, to) => {
      execFileSync("git", ["clone", "--quiet", from, to]);
      rmSync(from, { recursive: true });
    },
  ],
])("a vault that was %s keeps its scopes and its index", async (_, move) => {
  const { store, scope, wiki, root, add } = await scratchWiki();
  await wiki.init({ also: ["kim"] });
  await add(FERRY);
  await wiki.compile();
  const [before, indexed] = [await recalled(scope, "ferry"), await scope.count()];
  move(root, `${root}2`);

  const intruder = store.scope("bob").wiki(`${root}2`);
  await expect(intruder.search("ferry")).rejects.toThrow("belongs to the scope");
  await expect(intruder.init()).rejects.toThrow("belongs to the scope");
  expect(await recalled(scope, "ferry")).toEqual(before);
  expect((await store.scope("kim").wiki().search("ferry")).items).toHaveLength(before.length);
  expect(await scope.count()).toBe(indexed);
  expect(await store.scope("bob").wiki(root).init()).toMatchObject({ scopes: ["bob"] });
});

test("a vault that is moved to where another scope's stood is not served to that scope", async () => {
  const { store, scope, root } = await scratchWiki();
  const bob = store.scope("bob");
  await bob.wiki(`${root}-bob`).init();
  renameSync(root, `${root}-ana`);
  renameSync(`${root}-bob`, root);
  await expect(scope.wiki().sources()).rejects.toMatchObject({ code: "conflict" });
  await scope.wiki(`${root}-ana`).status();
  await bob.wiki(root).add({ texts: [{ text: FERRY }] });
  expect([await scope.wiki().sources(), await bob.wiki().sources()]).toMatchObject([[], [{}]]);
});

test("a command acts for a vault's owner only if it names no scope", async () => {
  const { run, feed, home } = newUser();
  const vault = ["--vault", join(home, "vault")];
  await run("--scope", "ana", "wiki", "init", ...vault);
  expect(await feed(FERRY, "--scope", "bob", "wiki", "add", ...vault)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--scope ana --also bob"),
  });
  expect(await feed(FERRY, "wiki", "add", ...vault)).toMatchObject({ code: 0 });
});

test("no reply of any operation names a path of the server or its database, whether it works or fails", async () => {
  const user = newUser(POSTGRES ? { BETHINK_STORE: await scratchLocation() } : {});
  const run = (...words) => user.run("--scope", "ana", ...words);
  const folder = join(user.home, "private things");
  const vault = join(folder, "my vault");
  mkdirSync(folder);
  writeFileSync(join(folder, "ferry.md"), FERRY);
  await run("wiki", "init", "--vault", vault);
  await run("wiki", "add", join(folder, "ferry.md"));
  await run("wiki", "compile", "--vault", vault);
  await run("import", join(folder, "ferry.md"));
  await run("remember", "The hosts file is /etc/hosts on the ferry.");
  await run("consolidate", "--model", "batch/m", "--batch-dir", join(folder, "batches"));
  await run("eval", "locomo", join(folder, "missing.json"), "--model", "batch/m", "--batch-dir", folder);
  const { url, key, post } = await newServer({ user });
  const { paths } = await (await fetch(`${url}/openapi.json`)).json();
  // The operations that take something away come last, so that the others have it to describe.
  const takesAway = ([path]) => Number(/cancel|delete|undo|pause/.test(path));
  const routes = Object.entries(paths).sort((a, b) => takesAway(a) - takesAway(b));
  const runs = (await post("runs-list")).body.map(({ id }) => id);
  expect(runs.length).toBeGreaterThan(2);
  const leak = /bethink-(user|test)-|things|my vault|memory\.db|postgres(ql)?:\/\/|node_modules/;

  async function callAll() {
    const replies = [];
    const guess = {
      scope: "ana",
      query: "ferry",
      question: "ferry",
      task: "ferry",
      prompt: "ferry",
      text: "Ferry.",
      steps: true,
      source: "none",
    };
    for (const [path, { post: route }] of routes) {
      const name = path.slice("/v1/".length);
      const fields = Object.keys(route.requestBody.content["application/json"].schema.properties);
      const variants = fields.includes("id")
        ? runs.map((id) => ({ id }))
        : [{ page: "text/Ferry.md" }, { page: "Ferry", scope: undefined }];
      for (const [place, variant] of variants.entries()) {
        const input = Object.fromEntries(
          Object.entries({ ...guess, ...variant }).filter(([field]) => fields.includes(field)),
        );
        for (const headers of place === 0 ? [{}, { accept: "application/x-ndjson" }] : [{}]) {
          const reply = JSON.stringify((await post(name, input, { headers })).body);
          expect(reply, name).not.toMatch(leak);
          replies.push(reply);
        }
      }
    }
    const tool = await fetch(`${url}/mcp?scope=ana`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${key}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name: "wiki-get", arguments: { page: "text/Ferry.md" } },
      }),
    });
    const reply = await tool.text();
    expect(reply).toContain("[on the server]");
    expect(reply).not.toMatch(leak);
    return replies.join();
  }

  expect(await callAll()).toContain("The hosts file is /etc/hosts");
  rmSync(join(vault, ".git", "objects"), { recursive: true });
  expect(await callAll()).toContain("failed in [on the server]");
  rmSync(vault, { recursive: true });
  expect(await callAll()).toContain("[on the server] is not a vault");
});

test.each([
  [
    "The store data/m.db is damaged (ENOENT: open '/srv/a b/m.db-wal').",
    "The store [on the server] is damaged (ENOENT: open [on the server]).",
  ],
  [
    "The database postgres://ana@db:5432/m cannot be reached (connect ECONNREFUSED 10.0.0.1:5432).",
    "The database [on the server] cannot be reached.",
  ],
  ["Cannot read C:\\Users\\Ana Silva\\a.pdf: it is gone.", "Cannot read [on the server]: it is gone."],
  ['The scope "/home/ana" has no wiki/a.md. Use /mcp?scope=NAME, or https://a.test/b.', undefined],
])("a storage error is told without its place: %s", (message, shown = message) => {
  expect(hidePlaces(message, "data/m.db")).toBe(shown);
});

test("wiki commands reach a server from inside a vault", async () => {
  const { user, url, key } = await newServer();
  await user.run("--scope", "ana", "wiki", "init", "--vault", ".");
  const client = newUser({ BETHINK_STORE: url, BETHINK_KEY: key, BETHINK_SCOPE: "ana" });
  await user.run("--scope", "other", "wiki", "init", "--vault", client.cwd);
  expect(await client.feed(FERRY, "wiki", "add", "-")).toMatchObject({ code: 0 });
  expect(await client.run("wiki", "compile")).toMatchObject({ code: 0 });
  expect(await client.json("wiki", "status")).toMatchObject({ sources: 1, pending: 0, vault: null });
});
