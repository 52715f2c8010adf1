import { describe, expect, test } from "vitest";
import { collect, recalled, scratchStore, times, wordEmbedder } from "./support/store.ts";

const textsOf = async (scope) => (await scope.list({ limit: 10_000 })).map(({ text }) => text).reverse();

describe("import", () => {
  test.each([{}, { at: "2026-05-08T13:56:00Z" }])(
    "keeps repeats, and is idempotent, with %j",
    async (when) => {
      const { scope } = await scratchStore();
      const messages = ["ok", "ok", "Really?", "ok"].map((text) => ({ text, speaker: "Ana", ...when }));
      expect(await scope.import(messages)).toMatchObject({ stored: 4, duplicates: 0 });
      expect(await scope.import([...messages, { text: "Bye", ...when }])).toMatchObject({
        stored: 1,
        duplicates: 4,
      });
      expect(await textsOf(scope)).toEqual(["ok", "ok", "Really?", "ok", "Bye"]);
    },
  );

  test("the same undated words in another conversation are another message", async () => {
    const { scope } = await scratchStore();
    await scope.import([{ text: "Ship it?" }, { text: "yes" }]);
    await scope.import([{ text: "Roll back?" }, { text: "yes" }]);
    expect(await scope.count()).toBe(4);
  });

  test("two chats may share a ref; other text under one is reported, and the rest goes on", async () => {
    const { scope } = await scratchStore();
    const receipt = await scope.import([
      { ref: "m1", thread: "a", text: "Hi" },
      { ref: "m1", thread: "b", text: "Hi" },
      { ref: "m1", thread: "a", text: "Changed" },
      { ref: 2, thread: "a", text: " " },
      { ref: 3, thread: "a", text: "Bye" },
    ]);
    expect(receipt).toMatchObject({ stored: 3, conflicts: [{ position: 3 }], skipped: [{ position: 4 }] });
  });

  test("after an interruption, running it again stores just the rest", async () => {
    const { store, scope } = await scratchStore({ embedder: wordEmbedder() });
    const messages = times(1000, (n) => ({ text: `turn ${n % 300}` }));
    const stop = new AbortController();
    const watch = { signal: stop.signal, onProgress: () => stop.abort() };
    await expect(scope.import(messages, watch)).rejects.toMatchObject({ name: "AbortError" });
    const before = await scope.count();
    expect(before).toBeGreaterThan(0);

    expect(await scope.import(messages)).toMatchObject({ stored: 1000 - before, duplicates: before });
    expect(await textsOf(scope)).toEqual(messages.map(({ text }) => text));
    expect((await store.status()).vectors.missing).toBe(0);
  });

  test("streams: it has stored the start before it asks for the end", async () => {
    const { scope } = await scratchStore();
    let storedMidway = 0;
    async function* messages() {
      yield* times(1000, (n) => ({ text: `turn ${n}` }));
      storedMidway = await scope.count();
      yield { text: "end" };
    }
    await scope.import(messages());
    expect(storedMidway).toBeGreaterThan(500);
  });

  test("a null or empty field counts as left out, and an unknown one is told where it belongs", async () => {
    const { scope } = await scratchStore();
    await scope.import([{ text: "one", at: "", speaker: "", kind: null, tags: null }]);
    expect(await scope.list()).toMatchObject([{ text: "one", kind: "message", tags: [] }]);
    await expect(scope.import([{ text: "two", mood: "calm" }])).rejects.toThrow(
      /no field "mood".*"metadata"/,
    );
  });

  test.each([
    ['{"text": "Hi", "ref": 1234567890123456789}', /ref: a number this long.*quotes/],
    ['{"text": "Hi", "thread": 1234567890123456789}', /thread: a number this long.*quotes/],
    ['{"text": "Hi", "at": 1715176560}', /at: 1715176560 could be seconds or milliseconds/],
    ['{"text": "Hi", "sources": [{"id": "a", "start": 3}]}', /a span needs a start, and an end/],
    ['{"text": null}', /text: expected string, received null/],
  ])("%s is refused, not guessed at", async (line, problem) => {
    const { scope } = await scratchStore();
    await expect(scope.import([JSON.parse(line)])).rejects.toThrow(problem);
  });

  test("a message whose source is missing is reported, and the rest goes on", async () => {
    const { scope } = await scratchStore();
    const messages = [{ text: "one" }, { text: "two", sources: [{ id: "gone" }] }, { text: "three" }];
    expect(await scope.import(messages)).toMatchObject({ stored: 2, conflicts: [{ position: 2 }] });
  });

  test("labels match however their accents are encoded, and are kept as given", async () => {
    const { scope } = await scratchStore();
    const labels = (name) => ({ speaker: name, thread: name, tags: [name], metadata: { name } });
    const [composed, decomposed] = ["NFC", "NFD"].map((form) => labels("Zoë".normalize(form)));
    await scope.import([{ text: "Hi", ...decomposed }]);
    expect(await scope.list(composed)).toMatchObject([decomposed]);
  });

  test("a bad message is named, and all before it is kept", async () => {
    const { scope } = await scratchStore();
    await expect(scope.import([{ text: "one" }, { text: "two", at: "soon" }])).rejects.toThrow(
      /Message 2: at:/,
    );
    expect(await textsOf(scope)).toEqual(["one"]);
    await expect(scope.import("text")).rejects.toThrow(/expected an array/);
  });
});

describe("export", () => {
  test("10,001 memories survive re-embedding, export and import with their history", async () => {
    const first = await scratchStore({ embedder: wordEmbedder("old") });
    const messages = times(9999, (n) => ({
      text: `turn ${n}`,
      speaker: n % 10 === 0 ? "user" : "assistant",
      thread: `t${n % 9}`,
      at: "2026-01-01T10:00:00-03:00",
    }));
    await first.scope.import(messages);
    const team = first.store.scope("team");
    const { id } = await team.remember("We use MySQL", { at: "2025-01-01", ref: "db", metadata: { a: [1] } });
    await team.remember("We use Postgres", { replaces: id, pinned: true });
    await team.remember("Standup is at ten", { at: "2025-01-01" });
    await team.remember("Standup is at ten", { at: "2025-02-01" });
    await team.remember("They moved databases", { sources: [{ id, start: 3, end: 6 }] });
    await team.retire((await team.remember("Wrong")).id);
    await first.store.close();

    const { store } = await scratchStore({ path: first.path, embedder: wordEmbedder("new") });
    await store.reembed();
    const exported = JSON.parse(JSON.stringify(await collect(store.export())));
    const copy = await scratchStore({ embedder: wordEmbedder("new") });
    await copy.store.import(exported);

    expect((await copy.store.status()).memories).toBe(10_001);
    expect(await collect(copy.store.export())).toEqual(exported);
    expect(await copy.store.scope("team").history(id)).toEqual(await store.scope("team").history(id));
    // The turns are nearly alike, so what follows the first depends on ties and links, which each store finds itself.
    for (const scope of [copy.scope, store.scope("users/ana")])
      expect(await recalled(scope, "turn 4242", { limit: 1 })).toEqual(["turn 4242"]);
    expect(await copy.scope.import(messages.slice(0, 50))).toMatchObject({ stored: 0, duplicates: 50 });
    expect(await copy.store.scope("team").forget({ id })).toMatchObject({ versions: 2, derived: 1 });
  });

  test("one scope's export can go into another scope, but a whole store's keeps owners apart", async () => {
    const { store, scope } = await scratchStore();
    await scope.remember("mine");
    await store.scope("copy").import(scope.export());
    expect(await textsOf(store.scope("copy"))).toEqual(["mine"]);
    await expect(store.scope("all").import(store.export())).rejects.toThrow(/whole store/);
    expect(await store.import(store.export())).toMatchObject({ stored: 0, duplicates: 2 });
  });

  test("an export that is cut short, lacks a line, or is from a newer release, is noticed", async () => {
    const { store, scope } = await scratchStore();
    await scope.remember("mine");
    const [header, memory, end] = await collect(store.export());
    await expect(store.import([header, memory])).rejects.toThrow(/cut short/);
    await expect(store.import([header, end])).rejects.toThrow(/has 0 of the 1 lines/);
    await expect(store.import([{ ...header, version: 99 }])).rejects.toThrow(/Upgrade bethink/);
  });
});
