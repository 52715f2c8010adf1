/** What only Postgres has. The store's other tests run on it too: see `POSTGRES`. */
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { open } from "../src/index.ts";
import { newUser, outcomeOf } from "./support/cli.ts";
import { dumpOf, hasPgvector, POSTGRES, query, scratchDatabase } from "./support/postgres.ts";
import { collect, recalled, scratchPath, scratchStore, times, wordEmbedder } from "./support/store.ts";

test.each([
  "postgres://ana:hunter2@127.0.0.1:1/memory",
  "postgres://ana@127.0.0.1:1/memory?password=hunter2",
  "postgres://ana:1/hunter2@127.0.0.1:1/memory",
  "postgres://ana:hunter2#@127.0.0.1:1/memory",
])("no failure shows the password of %s", async (url) => {
  const error = await open({ url }).catch((caught) => caught);
  expect(error.message).toMatch(/cannot be reached|Percent-encode/);
  expect(error.message).not.toContain("hunter2");
});

describe.runIf(POSTGRES)("on Postgres", () => {
  test("stores that are opened at once on an empty database all write, and find each other's writes", async () => {
    const path = await scratchDatabase();
    const opened = await Promise.all(times(6, () => scratchStore({ path })));
    await Promise.all(
      opened.flatMap(({ scope }, who) => times(10, (n) => scope.remember(`note ${who} ${n}`))),
    );
    await Promise.all(opened.map(({ scope }) => scope.remember("said by all")));
    expect(await opened[0].scope.count()).toBe(61);
    expect(await opened[1].store.check()).toMatchObject({ ok: true, rebuilt: false });
  });

  test("a newer format and a missing database are refused, and a password is never shown", async () => {
    const url = new URL(await scratchDatabase());
    url.password ||= "hunter2";
    const user = newUser({ BETHINK_STORE: url.href });
    const { id } = await user.json("remember", "a note");
    expect(await user.json("forget", id)).toMatchObject({ status: "deleted" });
    for (const command of ["status", "doctor"]) {
      const { stdout, stderr } = await user.run(command);
      expect(stdout).toContain(url.pathname);
      expect(stdout + stderr).not.toContain(`:${url.password}@`);
    }
    await query(url.href, "UPDATE bethink.state SET value = 99 WHERE name = 'format'");
    await expect(open({ url: url.href })).rejects.toThrow(/format 99.*Upgrade/);
    await expect(open({ url: `${url.href}_not` })).rejects.toThrow(/does not exist/);
  });

  test("lost connections are made again", async () => {
    const { scope, path } = await scratchStore();
    for (let round = 0; round < 3; round++) {
      await scope.remember(`note ${round}`);
      await query(
        path,
        `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
         WHERE datname = current_database() AND application_name = 'bethink'`,
      );
    }
    expect(await recalled(scope, "note")).toHaveLength(3);
  });

  test("the characters that Postgres cannot hold come back as they were", async () => {
    const odd = "a\0b\x01c\x010\\u0000";
    const scope = (await scratchStore({ embedder: wordEmbedder() })).store.scope(odd);
    const memory = { text: `note ${odd}`, speaker: odd, thread: odd, metadata: { odd } };
    await scope.import([memory]);
    expect(await scope.list({ speaker: odd })).toMatchObject([{ ...memory, scope: odd }]);
    expect((await scope.recall("note")).items).toMatchObject([{ text: memory.text, speaker: odd }]);
  });

  test("export piped to import moves a store there and back", async () => {
    const places = [scratchPath(), await scratchDatabase(), scratchPath()];
    const { store, scope } = await scratchStore({ path: places[0] });
    const { id } = await scope.remember("I live in Lisbon", { tags: ["home"], at: "2026-01-01T09:00+09:00" });
    await scope.remember("I live in Porto", { replaces: id });
    await scope.remember("Ana moved", { sources: [{ id, start: 2, end: 6 }] });
    await store.scope("users/ben").import(times(300, (n) => ({ text: `note ${n}`, thread: "t" })));
    const user = newUser();
    const contentOf = async (store) => (await collect(store.export())).slice(1);
    for (const place of [1, 2]) {
      const importing = user.start("import", "-", "--store", places[place]);
      user.start("export", "--store", places[place - 1]).stdout.pipe(importing.stdin);
      expect(await outcomeOf(importing)).toMatchObject({ code: 0 });
      expect(await contentOf((await scratchStore({ path: places[place] })).store)).toEqual(
        await contentOf(store),
      );
    }
  });

  test("a server that outlives a restore does not answer from its caches", async () => {
    const embedder = { id: "sign", dimensions: 2, embed: async (texts) => texts.map(byLength) };
    const byLength = (text) => new Float32Array(text.length > 8 ? [1, 0] : [0, 1]);
    const { store, path } = await scratchStore({ embedder });
    const backup = dumpOf(path);
    await store.scope("ana").import([{ text: "a long remark", tags: ["kept"] }, { text: "short" }]);
    const ask = (name) =>
      Promise.all(
        [{ limit: 1 }, { tags: ["kept"] }].map((each) => recalled(store.scope(name), "unrelated", each)),
      );
    expect(await ask("ana")).toEqual([["a long remark"], ["a long remark"]]);

    await query(path, "DROP SCHEMA bethink CASCADE");
    execFileSync("psql", [path], { input: backup });
    await store.scope("ben").import([{ text: "brief" }, { text: "a lengthy word", tags: ["kept"] }]);
    expect(await ask("ben")).toEqual([["a lengthy word"], ["a lengthy word"]]);
  });

  test.for(["", "CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions"])(
    "a large scope's vector index finds its passages, and costs a small scope none: %s",
    async (setup, { skip }) => {
      skip(!(await hasPgvector()), "This server has no pgvector 0.8.");
      const words = wordEmbedder();
      // Queries are spelled so that no keyword matches them.
      const embedder = {
        ...words,
        embed: (texts) => words.embed(texts.map((text) => text.replaceAll("zq", ""))),
      };
      const { store, path } = await scratchStore({ embedder });
      await query(path, setup);
      const [large, small] = [store.scope("large"), store.scope("small")];
      await large.import(
        times(600, (n) => ({ text: `apple w${n} v${n % 37}`, tags: n % 100 ? [] : ["rare"] })),
      );
      await small.import(times(8, (n) => ({ text: `apple u${n} t${n} s${n}` })));
      const ask = () =>
        Promise.all([
          recalled(small, "zqapple"),
          recalled(large, "zqapple", { tags: ["rare"] }),
          recalled(large, "zqapple zqw123 zqv12", { limit: 1 }),
        ]);
      const exact = await ask();
      expect(exact.map(({ length }) => length)).toEqual([8, 6, 1]);

      await store.indexVectors("large");
      expect(await ask()).toEqual(exact);
      await large.remember("pear plum");
      expect((await recalled(large, "zqpear zqplum"))[0]).toBe("pear plum");

      const other = await scratchStore({ path, embedder: wordEmbedder("narrower", 32) });
      await other.store.reembed();
      expect(await other.store.scope("large").recall("apple")).toMatchObject({
        effort: "normal",
        notices: [],
      });
    },
  );
});
