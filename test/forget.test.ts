import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { quantise } from "../src/store/quantise.ts";
import { POSTGRES } from "./support/postgres.ts";
import { bytesOf, collect, recalled, scratchStore, times, wordEmbedder } from "./support/store.ts";

test("forgetting all of one scope takes all 1,001 at once, and leaves another whole", async () => {
  const { store } = await scratchStore({ embedder: wordEmbedder() });
  const [a, b] = [store.scope("a"), store.scope("a/b")];
  await a.import(times(1001, (n) => ({ text: `note ${n}` })));
  await b.import(times(20, (n) => ({ text: `note ${n}` })));

  expect(await a.forget({ all: true })).toMatchObject({ versions: 1001 });
  expect(await a.count()).toBe(0);
  expect(await recalled(a, "note")).toEqual([]);
  expect(await recalled(b, "note", { limit: 50 })).toHaveLength(20);
  expect(await store.check()).toMatchObject({ ok: true, rebuilt: false });
});

test("an emptied scope's name leaves the file, and the scope can be used again", async () => {
  const { store, path } = await scratchStore({ embedder: wordEmbedder() });
  const [leaving, staying] = [store.scope("users/zqname@example.com"), store.scope("users/ben")];
  await leaving.import([{ text: "old note" }]);
  await staying.import(times(20, (n) => ({ text: `note ${n}` })));
  expect(await recalled(leaving, "note")).toEqual(["old note"]);

  await leaving.forget({ all: true });
  await store.check({ compact: true });

  expect(bytesOf(path)).not.toContain("zqname");
  await leaving.remember("new note");
  expect(await recalled(leaving, "note")).toEqual(["new note"]);
});

test("a recall that a forget overtakes finds nothing, and does not fail", async () => {
  const words = wordEmbedder();
  const { scope, path } = await scratchStore({ embedder: words });
  await scope.import([{ text: "a note" }]);
  const embed = (texts) => scope.forget({ all: true }).then(() => words.embed(texts));
  const reader = await scratchStore({ path, embedder: { ...words, embed } });
  expect(await reader.scope.recall("note")).toMatchObject({ items: [], notices: [] });
});

test("5,000 markers among other text leave no trace", async () => {
  const { store, scope, path } = await scratchStore({ embedder: wordEmbedder() });
  const marker = (n) => `zqmark${n}x`;
  const marked = (n) => ({
    text: `${"Some padding. ".repeat(n % 97 === 0 ? 700 : n % 20)}The code is ${marker(n)}.`,
    kind: "secret",
    speaker: marker(n),
    thread: marker(n % 7),
    ref: marker(n),
    tags: [marker(n)],
    metadata: { [marker(n)]: marker(n) },
  });
  await scope.import(times(11_000, (n) => (n % 2 === 0 && n < 10_000 ? marked(n) : { text: `Keep ${n}` })));
  const ids = (await scope.list({ kind: "secret", limit: 5000 })).map(({ id }) => id);
  const newer = await scope.remember(`Now it is ${marker("new")}`, { replaces: ids[0] });
  const fact = await scope.remember(`Derived: ${marker("fact")}`, { sources: [{ id: ids[1] }] });
  await scope.remember(`Derived again: ${marker("summary")}`, {
    sources: [{ id: fact.id, start: 0, end: 7 }],
  });
  expect(bytesOf(path)).toContain(marker(5000));

  expect(await scope.forget({ ids })).toMatchObject({ versions: 5001, derived: 2 });

  await vi.waitFor(async () => expect((await store.status()).scrubPending).toBe(false), 60_000);
  expect(bytesOf(path)).not.toContain("zqmark");
  expect(await recalled(scope, marker(5000), { effort: "fast" })).toEqual([]);
  expect(JSON.stringify(await collect(store.export()))).not.toContain("zqmark");
  await expect(scope.history(newer.id)).rejects.toMatchObject({ code: "not_found" });
  expect(await scope.count()).toBe(6000);
  expect(await store.check()).toMatchObject({ ok: true, rebuilt: false });
});

test.skipIf(POSTGRES)("a forgotten memory's vector and keyword entries leave the file too", async () => {
  const embedder = wordEmbedder();
  const { scope, path } = await scratchStore({ embedder });
  await scope.import(times(500, (n) => ({ text: `note ${n}` })));
  const text = "one two three three four four four five six seven";
  const { id } = await scope.remember(text);
  const code = Buffer.from(quantise((await embedder.embed([text]))[0]))
    .toString("latin1")
    .toLowerCase();
  const keywordBytes = () => {
    const database = new DatabaseSync(path);
    const blocks = database
      .prepare("SELECT block FROM keywords_data")
      .all()
      .map(({ block }) => block);
    const terms = database
      .prepare("SELECT DISTINCT term FROM postings")
      .all()
      .map(({ term }) => term);
    database.close();
    return { terms, bytes: Buffer.concat(blocks).toString("latin1") };
  };
  const before = keywordBytes();
  expect(bytesOf(path)).toContain(code);

  expect(await scope.forget({ id })).toMatchObject({ status: "erased", versions: 1 });

  expect(bytesOf(path)).not.toContain(code);
  const after = keywordBytes();
  const endings = before.terms.filter((term) => !after.terms.includes(term)).map((term) => term.slice(-7));
  expect(endings.filter((ending) => before.bytes.includes(ending)).length).toBeGreaterThan(3);
  expect(endings.filter((ending) => after.bytes.includes(ending))).toEqual([]);
});

test.skipIf(POSTGRES)(
  "behind another reader the scrub is pending, writers go on, and it finishes by itself",
  async () => {
    const { store, scope, path } = await scratchStore();
    await scope.remember("stays");
    const { id } = await scope.remember("zqmarker goes");
    const reader = new DatabaseSync(path);
    onTestFinished(() => void reader.close());
    reader.exec("BEGIN; SELECT count(*) FROM memories");

    expect(await scope.forget({ id })).toMatchObject({ status: "pending" });
    expect(await recalled(scope, "zqmarker")).toEqual([]);
    expect(await scope.remember("written meanwhile")).toMatchObject({ status: "stored" });

    reader.exec("COMMIT");
    await vi.waitFor(async () => expect((await store.status()).scrubPending).toBe(false), 30_000);
    expect(bytesOf(path)).not.toContain("zqmarker");
  },
);

test.skipIf(POSTGRES)("a scrub that one process leaves pending is finished by the next", async () => {
  const { store, scope, path } = await scratchStore();
  const { id } = await scope.remember("zqmarker goes");
  const reader = new DatabaseSync(path);
  onTestFinished(() => void reader.close());
  reader.exec("BEGIN; SELECT count(*) FROM memories");
  await scope.forget({ id });
  await store.close();
  reader.exec("COMMIT");
  expect(bytesOf(path)).toContain("zqmarker");

  await (await scratchStore({ path })).store.close();
  expect(bytesOf(path)).not.toContain("zqmarker");
});

test.skipIf(POSTGRES)("the space of forgotten memories comes back", async () => {
  const { store, scope } = await scratchStore({ embedder: wordEmbedder() });
  await scope.import(times(2000, (n) => ({ text: `note ${n} ${"padding ".repeat(50)}` })));
  const { bytes } = await store.status();
  await scope.forget({ all: true });
  await vi.waitFor(async () => expect((await store.status()).bytes).toBeLessThan(bytes / 10), 30_000);
});

test("one unknown id, or no target, erases nothing", async () => {
  const { scope } = await scratchStore();
  const { id } = await scope.remember("stays");
  await expect(scope.forget({ ids: [id, "nothing"] })).rejects.toMatchObject({ code: "not_found" });
  for (const target of [{}, { id: undefined }, { all: false }, { id, all: true }]) {
    await expect(scope.forget(target)).rejects.toMatchObject({ code: "invalid" });
  }
  expect(await scope.count()).toBe(1);
});
