import { chmodSync, copyFileSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, inject, test } from "vitest";
import { startProgram } from "./support/process.ts";
import { bytesOf, recalled, scratchPath, scratchStore, times } from "./support/store.ts";

const SOUND = { ok: true, rebuilt: false };
const MESSAGES = times(250, (n) => ({ text: `marker w${n}`, thread: "t" }));
const embedderOf = (id) => ({
  id,
  dimensions: 2,
  embed: async (texts) => texts.map((text) => Float32Array.of(text.length, 1)),
});

/** Has the product's connections call `onStatement(sql, database)` before each statement that they run. */
const SQLITE = `
  const require = process.getBuiltinModule("node:module").createRequire(${JSON.stringify(join(inject("build"), "index.mjs"))});
  const { DatabaseSync } = require("@photostructure/sqlite");
  class Watched extends DatabaseSync {
    exec(sql) {
      onStatement(sql, this);
      super.exec(sql);
    }
    prepare(sql) {
      const statement = super.prepare(sql);
      const watched = (method) => (...parameters) => (onStatement(sql, this), statement[method](...parameters));
      return { run: watched("run"), get: watched("get"), all: watched("all"), columns: () => statement.columns() };
    }
  }
  require.cache[require.resolve("@photostructure/sqlite")].exports = { DatabaseSync: Watched };`;

/**
 * Copies a store's files as they stand before each statement that ends a write. That is all that a kill
 * there would leave, as the files outlive the process, and costs one process instead of dozens.
 */
const AT_EVERY_WRITE = `${SQLITE}
  const { copyFileSync, existsSync } = process.getBuiltinModule("node:fs");
  let points = 0;
  function freeze() {
    const copy = input.path + "." + points++;
    for (const part of ["", "-wal"]) if (existsSync(input.path + part)) copyFileSync(input.path + part, copy + part);
    console.log(copy);
  }
  let writing = false;
  function onStatement(sql) {
    if (/^BEGIN/.test(sql)) writing = sql === "BEGIN IMMEDIATE";
    if (sql === "COMMIT" ? writing : /VACUUM|wal_checkpoint|journal_mode|CREATE TABLE/.test(sql)) freeze();
  }
  const store = await open({ path: input.path, embedder: (${embedderOf})(input.embedder) });`;

async function* killedAtEveryWrite(path, work, embedder = "old") {
  const source = `${AT_EVERY_WRITE} ${work}; freeze(); process.kill(process.pid, "SIGKILL");`;
  const { lines, errors } = await startProgram(source, { path, embedder, messages: MESSAGES }).ended;
  expect(errors).toBe("");
  expect(lines.length).toBeGreaterThan(3);
  for (const left of [...lines, path]) {
    const alone = scratchPath();
    for (const name of readdirSync(dirname(path)).map((each) => `${dirname(path)}/${each}`)) {
      if ([left, `${left}-wal`].includes(name)) copyFileSync(name, alone + name.slice(left.length));
    }
    const opened = await scratchStore({ path: alone, embedder: embedderOf(embedder) });
    expect(await opened.store.check()).toMatchObject(SOUND);
    yield opened;
    await opened.store.close();
  }
}

async function closedStore(messages) {
  const { store, scope, path } = await scratchStore({ path: scratchPath(), embedder: embedderOf("old") });
  await scope.import(messages);
  await store.close();
  return path;
}

describe("a kill at any write", () => {
  test("of migration leaves a store that opens", async () => {
    for await (const { scope } of killedAtEveryWrite(scratchPath(), "")) expect(await scope.count()).toBe(0);
  });

  test("of an import leaves its start, and running it again stores the rest once", async () => {
    const counts = new Set();
    const work = 'await store.scope("users/ana").import(input.messages)';
    for await (const { store, scope } of killedAtEveryWrite(await closedStore([]), work)) {
      const duplicates = await scope.count();
      counts.add(duplicates);
      expect(await scope.import(MESSAGES)).toMatchObject({ duplicates, stored: 250 - duplicates });
      expect((await store.status()).vectors.missing).toBe(0);
    }
    expect(counts.size).toBeGreaterThan(2);
  });

  test("of forget leaves a memory with all that rests on it, or no trace of either", async () => {
    const { store, scope, path } = await scratchStore({ path: scratchPath() });
    await store.scope("other").remember("kept");
    const { id } = await scope.remember("marker at the root");
    await scope.remember("marker that follows", { sources: [{ id }] });
    await store.close();
    const counts = new Set();
    const work = `await store.scope("users/ana").forget({ id: "${id}" })`;
    for await (const { store, scope, path: left } of killedAtEveryWrite(path, work)) {
      const count = await scope.count();
      counts.add(count);
      if (count > 0) await scope.forget({ id });
      expect(await store.scope("other").count()).toBe(1);
      await store.close();
      expect(bytesOf(left)).not.toContain("marker");
    }
    expect([...counts]).toEqual([2, 0]);
  });

  test("of re-embedding loses no memory, and running it again embeds only the rest", async () => {
    const path = await closedStore([...MESSAGES, ...MESSAGES.slice(0, 10)]);
    const rests = new Set();
    for await (const { store, scope } of killedAtEveryWrite(path, "await store.reembed()", "new")) {
      expect(await recalled(scope, "w77", { effort: "fast", limit: 1 })).toEqual(["marker w77"]);
      rests.add((await store.reembed()).embedded);
      expect(await store.status()).toMatchObject({
        memories: 260,
        vectors: { embedder: { id: "new" }, missing: 0 },
      });
    }
    expect([...rests]).toEqual([260, 4, 0]);
  });
});

describe.skipIf(process.platform === "win32")("a store that cannot be written", () => {
  const TRY = `const attempt = (work) => work().then(() => console.log("done"), (error) => console.log(error.code, error.message));`;

  test("as the disk is full says so, keeps what it acknowledged, and goes on once there is room", async () => {
    const path = await closedStore([]);
    const { lines, errors } = await startProgram(
      `${SQLITE} ${TRY}
       let database;
       function onStatement(_sql, connection) { database = connection; }
       const store = await open({ path: input.path, embedder: "none" });
       const scope = store.scope("users/ana");
       await scope.remember("acknowledged");
       database.exec("PRAGMA max_page_count = 1");
       await attempt(() => scope.remember("long ".repeat(9000)));
       await attempt(() => scope.import(input.messages));
       await attempt(() => scope.recall("acknowledged"));
       database.exec("PRAGMA max_page_count = 100000");
       await attempt(() => scope.import(input.messages));`,
      { path, messages: MESSAGES },
    ).ended;
    const full = expect.stringMatching(/^storage .*the disk is full/);
    expect([lines, errors]).toEqual([[full, full, "done", "done"], ""]);
    const { store, scope } = await scratchStore({ path });
    expect(await scope.count()).toBe(251);
    expect(await store.check()).toMatchObject(SOUND);
  });

  test("for lack of permission says so, and is left as it was", async () => {
    const path = await closedStore(MESSAGES.slice(0, 3));
    const { mtimeMs } = statSync(path);
    chmodSync(path, 0o444);
    chmodSync(dirname(path), 0o777);
    const { lines, errors } = await startProgram(
      `${TRY}
       // Root may write anything. What the calls need is loaded before that is given up.
       const rehearsal = (await open({ path: ":memory:", embedder: "none" })).scope("a");
       await rehearsal.remember("a note");
       await rehearsal.recall("note");
       if (process.getuid() === 0) process.setuid(65534);
       const scope = (await open({ path: input.path, embedder: "none" })).scope("users/ana");
       await attempt(() => scope.remember("more"));
       console.log((await scope.recall("marker")).items.length);`,
      { path },
    ).ended;
    expect([lines, errors]).toEqual([[expect.stringMatching(/^storage .*cannot be written/), "3"], ""]);
    expect(statSync(path).mtimeMs).toBe(mtimeMs);
  });
});
