import { readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { open } from "../src/index.ts";
import { startProgram } from "./support/process.ts";
import { alter } from "./support/sqlite.ts";
import { recalled, scratchFolder, scratchPath, scratchStore, times, wordEmbedder } from "./support/store.ts";

describe("the file", () => {
  test("is its owner's alone, as are its log and a folder made for it", async () => {
    const folder = join(scratchFolder(), "new");
    const { scope, path } = await scratchStore({ path: join(folder, "memory.db") });
    await scope.remember("private");
    for (const each of [folder, path, `${path}-wal`, `${path}-shm`])
      expect(statSync(each).mode & 0o077).toBe(0);
  });

  test("grows linearly when written one memory at a time", async () => {
    const { scope, store } = await scratchStore({ path: ":memory:", embedder: wordEmbedder("words", 16) });
    const sizes = [];
    for (let n = 0; n <= 20_000; n++) {
      if (n % 10_000 === 0) sizes.push((await store.status()).bytes);
      // Most are replies, since finding the links of a note takes several times as long.
      const fields = n % 11 === 0 ? {} : { kind: "message", speaker: "assistant" };
      await store.scope(`${scope.name}/${n % 50}`).remember(`Entry w${n} on topic t${n % 977}`, fields);
    }
    expect((sizes[2] - sizes[1]) / (sizes[1] - sizes[0])).toBeLessThan(1.2);
  });

  test("that is no store, or a newer one, is refused and left as it was", async () => {
    const [text, foreign] = [scratchPath(), scratchPath()];
    writeFileSync(text, "Dear diary, this is not a database at all, however long one looks at it.");
    alter(foreign, "CREATE TABLE customers (name)");
    const newer = await scratchStore();
    await newer.store.close();
    alter(newer.path, "PRAGMA user_version = 99");

    for (const [path, message] of [
      [text, /not a bethink store/],
      [foreign, /another program's database/],
      [newer.path, /format 99.*Upgrade/],
    ]) {
      const before = readFileSync(path);
      await expect(open({ path })).rejects.toThrow(message);
      expect(readFileSync(path).equals(before)).toBe(true);
    }
    await expect(open({ path: scratchFolder() })).rejects.toThrow(/cannot be opened/);
  });

  test("that is cut short is reported as damaged", async () => {
    const { store, scope, path } = await scratchStore();
    await scope.import(times(500, (n) => ({ text: `note ${n}` })));
    await store.close();
    truncateSync(path, statSync(path).size / 2);
    await expect(open({ path })).rejects.toThrow(/is damaged/);
  });
});

describe("check", () => {
  test.each([
    "INSERT INTO keywords (keywords) VALUES ('delete-all')",
    "DELETE FROM keywords_data WHERE id > 10",
    "DELETE FROM passages WHERE id % 2 = 0",
    "DELETE FROM facets",
    "DELETE FROM vectors",
    "UPDATE scopes SET terms = 1",
  ])("rebuilds the indexes after %s", async (damage) => {
    const embedder = wordEmbedder();
    const first = await scratchStore({ embedder });
    await first.scope.import(times(30, (n) => ({ text: `note w${n}`, tags: [`t${n % 2}`], thread: "a" })));
    const before = await recalled(first.scope, "note w7", { tags: ["t1"], limit: 1 });
    await first.store.close();
    alter(first.path, damage);

    const { store, scope } = await scratchStore({ path: first.path, embedder });
    expect(await store.check()).toMatchObject({
      ok: true,
      rebuilt: true,
      repaired: expect.arrayContaining([expect.any(String)]),
    });
    expect(await recalled(scope, "note w7", { tags: ["t1"], limit: 1 })).toEqual(before);
  });

  test("reports a fault in the record, which no rebuild can mend", async () => {
    const { store, scope, path } = await scratchStore();
    await scope.remember("a note");
    alter(path, "DELETE FROM bodies");
    expect(await store.check()).toMatchObject({
      ok: false,
      rebuilt: false,
      problems: ["memories with no text: 1"],
    });
  });

  test("a rebuild keeps the vectors", async () => {
    const { store, scope } = await scratchStore({ embedder: wordEmbedder() });
    await scope.import(times(30, (n) => ({ text: `note w${n}` })));
    await store.check({ rebuild: true, compact: true });
    expect((await store.status()).vectors.missing).toBe(0);
  });
});

describe("several processes", () => {
  const WRITER = `
    const store = await open({ path: input.path, embedder: "none" });
    for (let n = 0; n < input.count; n++) {
      console.log((await store.scope("shared").remember("writer " + input.name + " note " + n)).id);
    }
    await store.close();`;

  test("eight open one new store and write 100 each while one reads", async () => {
    const path = scratchPath();
    const writers = times(8, (name) => startProgram(WRITER, { path, name, count: 100 }));
    await writers[0].printed(1);
    const shared = (await scratchStore({ path })).store.scope("shared");
    let writing = true;
    const ended = Promise.all(writers.map(({ ended }) => ended)).finally(() => {
      writing = false;
    });
    while (writing) {
      await shared.recall("writer note");
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    expect((await ended).map(({ code, errors }) => [code, errors])).toEqual(times(8, () => [0, ""]));
    expect(await shared.count()).toBe(800);
  });

  test("a writer that is killed loses no write that it acknowledged", async () => {
    const path = scratchPath();
    const writer = startProgram(WRITER, { path, name: "doomed", count: 1e6 });
    await writer.printed(50);
    writer.child.kill("SIGKILL");
    const { lines } = await writer.ended;
    const { store } = await scratchStore({ path });
    const kept = (await store.scope("shared").list({ limit: 10_000 })).map(({ id }) => id);
    expect(kept).toEqual(expect.arrayContaining(lines));
    expect(await store.check()).toMatchObject({ ok: true, rebuilt: false });
  });

  test("an open store sees another's writes and erasures at its next recall", async () => {
    const embedder = {
      id: "flat",
      dimensions: 2,
      embed: async (texts) => texts.map(() => new Float32Array([1, 0])),
    };
    const { scope, path } = await scratchStore({ embedder });
    const elsewhere = async (call) => {
      const { code, errors } = await startProgram(
        `const embedder = { id: "flat", dimensions: 2, embed: async (texts) => texts.map(() => new Float32Array([1, 0])) };
         const store = await open({ path: input.path, embedder });
         await store.scope("users/ana").${call};
         await store.close();`,
        { path },
      ).ended;
      expect([code, errors]).toEqual([0, ""]);
    };
    await scope.remember("first");
    expect(await recalled(scope, "anything")).toEqual(["first"]);
    await elsewhere('remember("second")');
    expect((await recalled(scope, "anything")).sort()).toEqual(["first", "second"]);
    await elsewhere("forget({ all: true })");
    expect(await recalled(scope, "first second")).toEqual([]);
  });
});
