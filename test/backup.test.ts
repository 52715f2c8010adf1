import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { newUser } from "./support/cli.ts";
import { startProgram } from "./support/process.ts";
import { newServer } from "./support/server.ts";
import { alter } from "./support/sqlite.ts";
import {
  bytesOf,
  collect,
  recalled,
  scratchPath,
  scratchStore,
  times,
  wordEmbedder,
} from "./support/store.ts";

const fileStore = (options = {}) => scratchStore({ path: scratchPath(), ...options });
const textsIn = async ({ store }) => (await collect(store.export())).flatMap(({ text }) => text ?? []);

test("a restore brings back the backup's moment, and keeps what it replaces", async () => {
  const { store, scope, path } = await fileStore();
  const { id } = await scope.remember("I live in Lisbon");
  await scope.forget({ id: (await scope.remember("an erased marker")).id });
  const { file } = await store.backup(scratchPath());
  expect(statSync(file).mode & 0o077).toBe(0);
  expect(readdirSync(dirname(file))).toEqual(["memory.db"]);
  expect(bytesOf(file)).not.toContain("erased marker");
  await expect(store.backup(path)).rejects.toThrow(/exists already/);

  await scope.remember("I live in Porto", { replaces: id });
  const { replaced } = await store.restoreBackup(file);
  expect(await recalled(scope, "live")).toEqual(["I live in Lisbon"]);
  expect(await store.check()).toMatchObject({ ok: true, rebuilt: false });
  expect(readFileSync(path, "latin1")).not.toContain("Porto");
  await store.restoreBackup(replaced);
  expect(await recalled(scope, "live")).toEqual(["I live in Porto"]);
});

test("a store that is open elsewhere drops what it had cached of vectors and filters", async () => {
  const embedder = wordEmbedder();
  const { store, scope, path } = await fileStore({ embedder });
  const server = (await fileStore({ path, embedder })).scope;
  const seen = async () => [await recalled(server, "bird"), await recalled(server, "bird", { tags: ["t"] })];
  await scope.remember("first bird", { tags: ["t"] });
  const { file } = await store.backup(scratchPath());
  for (let round = 0; round < 2; round++) {
    await scope.retire((await scope.list())[0].id);
    expect(await seen()).toEqual([[], []]);
    await scope.remember("second bird", { tags: ["t"] });
    expect(await seen()).toEqual([["second bird"], ["second bird"]]);
    await store.restoreBackup(file);
    expect(await seen()).toEqual([["first bird"], ["first bird"]]);
  }
  await store.scope("users/eva").remember("third bird");
  await scope.remember("fourth bird");
  expect((await seen()).map((texts) => texts.sort())).toEqual([
    ["first bird", "fourth bird"],
    ["first bird"],
  ]);
});

test("each write of busy processes ends up in the restored store or in the copy that is kept", async () => {
  const live = await fileStore();
  const writers = times(2, (name) =>
    startProgram(
      `const scope = (await open({ path: input.path, embedder: "none" })).scope("a");
       for (let n = 0; ; n++) {
         await scope.remember(input.name + " note " + n);
         console.log(input.name + " note " + n);
         await new Promise((resolve) => setTimeout(resolve, 1));
       }`,
      { path: live.path, name },
    ),
  );
  for (const writer of writers) await writer.printed(10);
  const { file } = await live.store.backup(scratchPath());
  const { replaced } = await live.store.restoreBackup(file);
  for (const writer of writers) await writer.printed(60);
  for (const { child } of writers) child.kill("SIGKILL");

  const ends = await Promise.all(writers.map(({ ended }) => ended));
  expect(ends.map(({ errors }) => errors)).toEqual(["", ""]);
  const kept = [...(await textsIn(live)), ...(await textsIn(await fileStore({ path: replaced })))];
  expect(kept).toEqual(expect.arrayContaining(ends.flatMap(({ lines }) => lines)));
  expect(await live.store.check()).toMatchObject({ ok: true, rebuilt: false });
});

test("a backup that is missing, damaged or newer is refused, and the store is left as it was", async () => {
  const { store, scope, path } = await fileStore();
  await scope.import(times(50, (n) => ({ text: `note ${n}` })));
  const { file, bytes } = await store.backup(scratchPath());
  await scope.remember("later");
  const run = (sql) => (copy) => alter(copy, sql);
  for (const [spoil, message] of [
    [(copy) => truncateSync(copy, bytes / 2), /is damaged/],
    [(copy) => truncateSync(copy, bytes - 1), /cut short/],
    [(copy) => truncateSync(copy, 0), /is empty/],
    [(copy) => writeFileSync(copy, '{"type":"bethink-export"}\n'.repeat(9)), /not a bethink store/],
    [run("DELETE FROM bodies WHERE id = 7"), /memories with no text: 1/],
    [run("UPDATE memories SET pinned = 1 WHERE key = 7"), /checksum/],
    [
      (copy) => writeFileSync(copy, readFileSync(copy, "latin1").replace("note 10", "note 90"), "latin1"),
      /checksum/,
    ],
    [run("PRAGMA user_version = 99"), /format 99.*Upgrade/],
  ]) {
    const copy = scratchPath();
    copyFileSync(file, copy);
    spoil(copy);
    await expect(store.restoreBackup(copy)).rejects.toThrow(message);
  }
  await expect(store.restoreBackup(scratchPath())).rejects.toThrow(/no backup at/);
  expect(await scope.count()).toBe(51);
  expect(readdirSync(dirname(path))).toEqual(["memory.db", "memory.db-shm", "memory.db-wal"]);
});

test("the command restores a store that is too damaged to open, once nothing has it open", async () => {
  const { run, json, home, env } = newUser();
  const { store, scope, path } = await fileStore({ path: env.BETHINK_STORE });
  await scope.remember("I live in Lisbon");
  await store.check({ compact: true });
  expect((await run("backup", "backups/monday.db")).stdout).toMatch(/Backed up to .*monday.db/);
  // Closing the file in this process would drop the open store's locks.
  execFileSync(process.execPath, ["--eval", "fs.truncateSync(process.argv[1], 8192)", path]);

  expect((await run("restore-backup", "backups/monday.db")).stderr).toMatch(/while it is open/);
  await store.close();
  expect((await run("status")).stderr).toMatch(/is damaged.*restore-backup/);
  expect(statSync((await json("restore-backup", "backups/monday.db")).replaced).size).toBe(8192);
  expect(await textsIn(await fileStore({ path }))).toEqual(["I live in Lisbon"]);

  const elsewhere = join(home, "new", "memory.db");
  expect(await json("restore-backup", "backups/monday.db", "--store", elsewhere)).toMatchObject({
    replaced: null,
  });
  expect(existsSync(elsewhere)).toBe(true);
});

test.each([
  ["a missing table", (path) => alter(path, "DROP TABLE links")],
  ["a broken keyword index", (path) => alter(path, "UPDATE keywords_data SET block = x'ffffffff'")],
  // Deleting a table's entry from the schema strands its pages, which no table then accounts for.
  [
    "stranded pages",
    (path) =>
      alter(
        path,
        "CREATE TABLE lost (a); PRAGMA writable_schema = ON; DELETE FROM sqlite_schema WHERE name = 'lost'",
      ),
  ],
])("a restore over a store with %s leaves a sound one", async (_damage, spoil) => {
  const { store, scope, path } = await fileStore();
  await scope.remember("I live in Lisbon");
  const { file } = await store.backup(scratchPath());
  await store.close();
  spoil(path);
  await (await fileStore()).store.restoreBackup(file, { into: path });
  const restored = await fileStore({ path });
  expect(await restored.store.check()).toMatchObject({ ok: true, rebuilt: false });
  expect(await recalled(restored.scope, "live")).toEqual(["I live in Lisbon"]);
});

test("on Postgres, it points at pg_dump", async () => {
  const { store } = await fileStore();
  await expect(store.restoreBackup("a.db", { into: "postgres://127.0.0.1/none" })).rejects.toThrow(/pg_dump/);
});

test("a backup that is read as a store keeps its checksum until it is written to", async () => {
  const { store, scope } = await fileStore();
  await scope.remember("Take 10 mg");
  const { file } = await store.backup(scratchPath());
  const bytes = readFileSync(file, "latin1");
  const read = await fileStore({ path: file });
  expect(await read.store.check()).toMatchObject({ ok: true });
  expect(await recalled(read.scope, "mg")).toEqual(["Take 10 mg"]);
  await read.store.close();
  expect(readFileSync(file, "latin1") === bytes).toBe(true);

  const changed = scratchPath();
  writeFileSync(changed, bytes.replace("10 mg", "90 mg"), "latin1");
  await expect(fileStore({ path: changed })).rejects.toThrow(/checksum/);

  await (await fileStore({ path: file })).scope.remember("Twice a day");
  expect(await (await fileStore({ path: file })).scope.count()).toBe(2);
});

test("a restore revives no forgotten memory, emptied scope or revoked key", async () => {
  const user = newUser();
  const { post } = await newServer({ user });
  const { store, scope, path } = await fileStore({ path: user.env.BETHINK_STORE });
  const { id } = await scope.remember("zqmarker one");
  await scope.remember("zqmarker derived", { sources: [{ id }] });
  await scope.remember("stays");
  await store.scope("users/ben").remember("zqmarker of Ben");
  await store.scope("users/cy").reminders.add({ text: "zqmarker of Cy", topic: "x" });
  const key = (await post("keys-create", { name: "old", access: "read", scopes: [scope.name] })).body;
  const { file } = await store.backup(scratchPath());
  await scope.forget({ id: (await scope.remember("zqmarker two", { replaces: id })).id });
  for (const name of ["users/ben", "users/cy"]) await store.scope(name).forget({ all: true });
  await post("keys-revoke", { id: key.id });

  for (let round = 0; round < 2; round++) {
    expect((await store.restoreBackup(file)).keptOut).toEqual({ versions: 3, keys: 1 });
    expect((await post("count", { scope: scope.name }, { as: key.key })).status).toBe(401);
    expect(await textsIn({ store })).toEqual(["stays"]);
  }
  expect(await store.check()).toMatchObject({ ok: true, rebuilt: false });
  await store.close();
  expect(bytesOf(path)).not.toContain("zqmarker");
});

test("forget reaches the copy that a restore leaves", async () => {
  const { store, scope, path } = await fileStore();
  const inBoth = await scope.remember("zqmarker one");
  const { file } = await store.backup(scratchPath());
  const inCopy = await scope.remember("zqmarker two");
  await scope.remember("zqmarker three", { thread: "t" });
  await scope.remember("zqmarker four");
  await scope.remember("stays");
  const { replaced } = await store.restoreBackup(file);

  const twin = await scope.remember("zqmarker four");
  await scope.forget({ ids: [inBoth.id, inCopy.id, twin.id] });
  await scope.forget({ thread: "t" });
  expect(await textsIn(await fileStore({ path: replaced }))).toEqual(["stays"]);
  expect(bytesOf(path)).not.toContain("zqmarker");

  writeFileSync(`${path}.before-20260101T000000.000Z`, "too damaged to open".repeat(9));
  expect((await scope.forget({ all: true })).remains).toMatchObject([
    { command: expect.stringMatching(/^rm .*2026/) },
  ]);
});
