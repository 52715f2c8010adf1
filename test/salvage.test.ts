import {
  closeSync,
  copyFileSync,
  openSync,
  readFileSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { newUser } from "./support/cli.ts";
import { alter, column } from "./support/sqlite.ts";
import { collect, recalled, scratchPath, scratchStore, times, wordEmbedder } from "./support/store.ts";

const RECORD = ["scopes", "bodies", "memories", "repeats", "derivations", "records", "forgotten"];

function zeroRootPage(path, name) {
  zeroPage(path, column(path, `SELECT rootpage FROM sqlite_schema WHERE name = '${name}'`)[0]);
}

function zeroPage(path, page) {
  const file = openSync(path, "r+");
  writeSync(file, Buffer.alloc(4096), 0, 4096, (page - 1) * 4096);
  closeSync(file);
}

test("a zeroed page of any index is mended, and one of the record is reported and left alone", async () => {
  const embedder = wordEmbedder();
  const original = await scratchStore({ path: scratchPath(), embedder });
  await original.scope.import(
    times(60, (n) => ({ text: `I always prefer w${n}`, speaker: "user", tags: [`t${n % 2}`], thread: "a" })),
  );
  await original.scope.remember("I never want w7", { replaces: (await original.scope.list())[5].id });
  const seen = async ({ store, scope }) => [
    await collect(store.export()),
    await recalled(scope, "prefer w9", { tags: ["t1"], limit: 1 }),
    await recalled(scope, "never", { effort: "fast", limit: 1 }),
  ];
  const before = await seen(original);
  await original.store.close();

  const names = column(original.path, "SELECT name FROM sqlite_schema WHERE rootpage > 0");
  for (const name of names) {
    const path = scratchPath();
    copyFileSync(original.path, path);
    zeroRootPage(path, name);
    const bytes = readFileSync(path);
    const damaged = await scratchStore({ path, embedder }).catch(() => undefined);
    const report = await damaged?.store.check();
    if (RECORD.includes(name)) {
      await damaged?.store.close();
      expect([name, report?.ok ?? false, readFileSync(path).equals(bytes)]).toEqual([name, false, true]);
    } else {
      expect([name, report]).toMatchObject([name, { ok: true, rebuilt: true, problems: [] }]);
      expect(await seen(damaged)).toEqual(before);
      await damaged.store.close();
    }
  }
});

test("a store that is open elsewhere goes on after it is mended", async () => {
  const { store, scope, path } = await scratchStore({ path: scratchPath() });
  await scope.remember("first bird");
  await store.close();
  zeroRootPage(path, "links");
  const [server, mender] = [await scratchStore({ path }), await scratchStore({ path })];
  expect(await server.scope.count()).toBe(1);
  expect(await mender.store.check()).toMatchObject({ ok: true, rebuilt: true });
  await server.scope.remember("second bird");
  expect(await recalled(server.scope, "bird")).toHaveLength(2);
  expect(await server.store.check()).toMatchObject({ ok: true, rebuilt: false });
});

test("a store of format 1 with a damaged keyword index still opens whole", async () => {
  const [sound, damaged] = times(2, () => {
    const path = scratchPath();
    writeFileSync(
      path,
      gunzipSync(readFileSync(join(import.meta.dirname, "fixtures/format-1/store.sqlite.gz"))),
    );
    return path;
  });
  zeroRootPage(damaged, "keywords_data");
  const [expected, { store }] = [await scratchStore({ path: sound }), await scratchStore({ path: damaged })];
  expect(await collect(store.export())).toEqual(await collect(expected.store.export()));
  expect(await store.check()).toMatchObject({ ok: true });
});

/** These offsets in the file hold the numbers of the first free page, and of the schema's last page. */
const [FREE_PAGES, SCHEMA] = [32, 108];

test("a lost list of free pages is found and mended", async () => {
  const { store, scope, path } = await scratchStore({ path: scratchPath() });
  await scope.remember("I live in Lisbon");
  await store.close();
  alter(path, "CREATE TABLE spare AS SELECT zeroblob(50000); DROP TABLE spare");
  zeroPage(path, readFileSync(path).readUInt32BE(FREE_PAGES));
  const damaged = await scratchStore({ path });
  expect(await damaged.store.check()).toMatchObject({ ok: true, rebuilt: true });
  await damaged.scope.remember("word ".repeat(9000));
  expect(await damaged.scope.count()).toBe(2);
});

test("a store that has lost a page of its schema is given up for a backup, which restores", async () => {
  const { store, scope, path } = await scratchStore({ path: scratchPath() });
  await scope.remember("I live in Lisbon");
  const { file } = await store.backup(scratchPath());
  await store.close();
  zeroPage(path, readFileSync(path).readUInt32BE(SCHEMA));

  const { run } = newUser({ BETHINK_STORE: path });
  const { stdout, stderr } = await run("check");
  expect(stdout + stderr).toMatch(/beyond repair.*restore-backup/s);
  expect(stdout + stderr).not.toContain("bethink check");
  expect(await run("restore-backup", file)).toMatchObject({ code: 0 });
  expect(await (await scratchStore({ path })).store.check()).toMatchObject({ ok: true, rebuilt: false });
});

test.each([
  ["is cut short", (file) => truncateSync(file, 20 * 4096)],
  ["has lost its checksum's page", (file) => zeroRootPage(file, "state")],
])("a backup that %s is given up for another, with no advice to check it", async (_, spoil) => {
  const { store, scope } = await scratchStore({ path: scratchPath() });
  await scope.remember("I live in Lisbon");
  const { file } = await store.backup(scratchPath());
  spoil(file);
  for (const use of [() => store.restoreBackup(file), () => scratchStore({ path: file })]) {
    const { message } = await use().catch((error) => error);
    expect(message).toMatch(/is damaged.*another backup/);
    expect(message).not.toContain("bethink check");
  }
});
