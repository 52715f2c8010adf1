import { readFileSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { quantise } from "../src/store/quantise.ts";
import { newUser } from "./support/cli.ts";
import { POSTGRES } from "./support/postgres.ts";
import { column } from "./support/sqlite.ts";
import {
  bytesOf,
  collect,
  recalled,
  scratchPath,
  scratchStore,
  times,
  wordEmbedder,
} from "./support/store.ts";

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
  await scope.import(
    times(11_000, (n) =>
      n % 2 === 0 && n < 10_000 ? marked(n) : { text: `Keep ${n}`, speaker: "assistant" },
    ),
  );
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
  const packed = endings.map((ending) => Buffer.from(ending.slice(-6), "hex"));
  const lists = Buffer.concat(column(path, "SELECT digests FROM term_lists"));
  expect(packed.filter((digest) => lists.includes(digest))).toEqual([]);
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

test("conditions erase every state of what they match, and a dry run lists it first", async () => {
  const { scope } = await scratchStore();
  const say = async (text, speaker, thread, day, more) =>
    (await scope.remember(text, { speaker, thread, at: `2026-05-0${day}T10:00:00Z`, ...more })).id;
  await scope.retire(await say("retired", "Ana", "a", 1));
  await say("expired", "Ana", "a", 2, { expires: "2026-05-03" });
  await say("moved on", "Ana", "b", 5, { replaces: await say("replaced", "Ana", "a", 3) });
  await scope.remember("derived", { sources: [{ id: await say("source", "Ben", "a", 4) }] });
  await say("elsewhere", "Ben", "b", 6);
  const planned = async (target) =>
    (await scope.forget({ ...target, dryRun: true })).memories.map(({ text }) => text).sort();

  expect(await planned({ speaker: "ana" })).toEqual(["expired", "moved on", "replaced", "retired"]);
  expect(await planned({ thread: "a", speaker: "Ben" })).toEqual(["derived", "source"]);
  expect(await planned({ since: "2026-05-02", until: "2026-05-02" })).toEqual(["expired"]);
  expect(await planned({ thread: [] })).toEqual([]);
  const plan = await scope.forget({ thread: "a", dryRun: true });
  expect([plan.status, await scope.count()]).toEqual(["planned", 4]);
  await expect(scope.forget({ thread: "a", all: true })).rejects.toMatchObject({ code: "invalid" });

  expect(await scope.forget({ thread: "a" })).toMatchObject({
    versions: plan.versions,
    derived: plan.derived,
  });
  expect((await collect(scope.export())).flatMap(({ text }) => text ?? [])).toEqual(["elsewhere"]);
});

test("expired memories can be listed and erased, and one that was renewed is not among them", async () => {
  const { scope, path } = await scratchStore();
  const lapsed = { at: "2020-01-01", expires: "2020-02-01" };
  await scope.retire((await scope.remember("zqmarker one", lapsed)).id);
  await scope.remember("zqmarker two", lapsed);
  await scope.remember("renewed", { replaces: (await scope.remember("old", lapsed)).id });
  await scope.remember("later", { expires: "2999-01-01" });
  expect((await scope.list({ expired: true })).map(({ text }) => text)).toEqual([
    "zqmarker two",
    "zqmarker one",
  ]);
  expect(await scope.forget({ expired: true })).toMatchObject({ versions: 2 });
  expect([await scope.count(), await scope.count({ expired: true })]).toEqual([2, 0]);
  expect(bytesOf(path)).not.toContain("zqmarker");
});

test("a retention period erases what has not been written or said within it", async () => {
  const { store, scope, path } = await scratchStore();
  onTestFinished(() => void vi.useRealTimers());
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 40 * 86_400_000 });
  await scope.remember("zqmarker is old");
  await scope.remember("said again");
  const { id } = await scope.remember("first version");
  vi.useRealTimers();
  await scope.remember("said again");
  await scope.remember("second version", { replaces: id });
  await scope.remember("dated long ago", { at: "1990-01-01" });
  await store.close();

  expect(await (await scratchStore({ path })).scope.count()).toBe(4);
  const limited = await scratchStore({ path, retentionDays: 30 });
  await limited.store.scope("other").remember("any write");
  const kept = await limited.scope.list();
  expect(kept.map(({ text }) => text).sort()).toEqual(["dated long ago", "said again", "second version"]);
  expect(bytesOf(path)).not.toContain("zqmarker");
});

async function storeOfOldMemories() {
  const made = await scratchStore();
  onTestFinished(() => void vi.useRealTimers());
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 40 * 86_400_000 });
  await made.scope.import(times(3, (n) => ({ text: `old note ${n}` })));
  vi.useRealTimers();
  return made;
}

test("retention erases nothing in a call that reads, rehearses or forgets, but does in the background", async () => {
  const { path } = await storeOfOldMemories();
  const { store, scope } = await scratchStore({ path, retentionDays: 30 });
  await store.check();
  await store.status();
  await collect(store.export());
  await scope.recall("note");
  await scope.forget({ all: true, dryRun: true });
  await scope.forget({ id: (await scope.list())[0].id });
  expect(await scope.count()).toBe(2);

  await scratchStore({ path, retentionDays: 30, background: true });
  await expect.poll(() => scope.count(), { timeout: 20_000 }).toBe(0);
});

test.skipIf(POSTGRES)("retention leaves a backup alone", async () => {
  const { file } = await (await storeOfOldMemories()).store.backup(scratchPath());
  const bytes = readFileSync(file);
  const { run } = newUser({ BETHINK_STORE: file, BETHINK_RETENTION_DAYS: "30", BETHINK_SCOPE: "users/ana" });
  for (const command of [["check"], ["export"], ["list"], ["recall", "note"]])
    expect(await run(...command)).toMatchObject({ code: 0 });
  expect(readFileSync(file).equals(bytes)).toBe(true);

  const { store, scope } = await scratchStore({ path: file, retentionDays: 30, background: true });
  await scope.remember("new note");
  await store.close();
  expect(await (await scratchStore({ path: file })).scope.count()).toBe(4);
});

test("forgetting offers every copy that stays, whatever its state or the state of what is forgotten", async () => {
  const { scope } = await scratchStore();
  const say = async (text, more?) => (await scope.remember(text, more)).id;
  const first = await say("Ana is pregnant", { speaker: "user", thread: "t" });
  const copies = [
    await say("Congratulations!", { speaker: "assistant", thread: "t" }),
    await say("Ana is pregnant, she said"),
    await say("Ana is pregnant until May", { at: "2020-01-01", expires: "2020-05-01" }),
    await say("Ana is pregnant with twins"),
    await say("Ana is pregnant and well"),
  ];
  for (const id of copies.slice(0, 2)) await scope.retire(id);
  await say("There are two babies", { replaces: copies[3] });
  const id = await say("The family has grown", { replaces: first });
  await scope.retire(id);

  const { echoes } = await scope.forget({ id });
  expect(echoes.map((echo) => echo.id).sort()).toEqual(copies.toSorted());
});

test.each(["chat", undefined])(
  "forgetting offers the reply and the repeats that stay, in thread %s",
  async (thread) => {
    const { scope } = await scratchStore();
    const turns = [
      "What is for dinner?",
      "Soup.",
      "I'm pregnant",
      "Congratulations on the pregnancy!",
      "Thanks.",
    ];
    await scope.import(turns.map((text, n) => ({ text, thread, speaker: n % 2 ? "assistant" : "user" })));
    await scope.remember("No sushi, as she is pregnant");
    const { id } = (await scope.list()).find(({ text }) => text === turns[2]);
    const { echoes } = await scope.forget({ id });
    expect(echoes.map(({ text }) => text)).toEqual([turns[3], "No sushi, as she is pregnant"]);
    expect(await scope.count()).toBe(5);
  },
);

test.skipIf(POSTGRES)("forgetting a few words changes only a few pages of a large store", async () => {
  const { store, scope, path } = await scratchStore();
  await scope.import(
    times(3000, (n) => ({ text: times(30, (word) => `w${(n * 31 + word * 17) % 5000}`).join(" ") })),
  );
  await scope.import([{ text: "w1 w2 zqmarker", ref: "it" }, ...times(400, (n) => ({ text: `note w${n}` }))]);
  await store.close();
  const before = readFileSync(path);

  const again = await scratchStore({ path });
  await again.scope.forget({ id: (await again.scope.recall("zqmarker")).items[0].id });
  await again.store.close();

  const after = readFileSync(path);
  const pageOf = (bytes, page) => bytes.subarray(page * 4096, (page + 1) * 4096);
  const changed = times(after.length / 4096, (page) => !pageOf(after, page).equals(pageOf(before, page)));
  expect(changed.filter(Boolean).length).toBeLessThan(changed.length / 20);
  expect(bytesOf(path)).not.toContain("zqmarker");
});
