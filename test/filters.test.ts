import { expect, test } from "vitest";
import { recalled, scratchStore, times, wordEmbedder } from "./support/store.ts";

const wanted = {
  text: "An apple lay somewhere under a great many other things in the cellar",
  speaker: "Kim",
  thread: "cellar",
  kind: "fact",
  tags: ["fruit", "old"],
  metadata: { shelf: 3, box: { a: 1, b: 2 } },
  pinned: true,
  at: "2020-03-04T05:00:00Z",
};

test.each([
  { speaker: "KIM" },
  { speaker: ["Kim", "Nobody"] },
  { thread: "cellar" },
  { kind: "fact" },
  { tags: ["old", "fruit"] },
  { metadata: { shelf: 3 } },
  { metadata: { box: { b: 2, a: 1 } } },
  { metadata: { shelf: [3, 4] } },
  { metadata: { shelf: { gt: 2, lte: 3 } } },
  { pinned: true },
  { since: "2020-03-04", until: "2020-03-04" },
  { until: new Date("2021-01-01") },
  { asOf: "2020-03-04T05:00:00Z" },
])("the filter %j applies before the cut", async (filter) => {
  const { scope } = await scratchStore({ embedder: wordEmbedder() });
  const better = { speaker: "Ana", thread: "shop", tags: ["fruit"], metadata: { shelf: "3" } };
  await scope.import([wanted, ...times(400, (n) => ({ ...better, text: `apple apple ${n}` }))]);

  for (const effort of ["fast", "normal"]) {
    expect(await recalled(scope, "apple", { ...filter, effort, limit: 3 })).toEqual([wanted.text]);
  }
  expect(await scope.list(filter)).toMatchObject([wanted]);
  expect(await scope.count(filter)).toBe(1);
});

const LABELLED = {
  food: { topic: "food", stars: 3, due: "2026-05-08" },
  travel: { topic: "travel", stars: 4, due: "2026-05-08T23:30:00-05:00" },
  mixed: { topic: ["food", "travel"], stars: [1, 5], due: "2026-05-08T10:00:00Z" },
  work: { topic: "work", stars: "5", due: null, rule: { in: 1 }, odd: "a\0b" },
  vague: { due: "soon" },
  written: { due: "March 3, 2025" },
  bare: {},
};

test.each([
  [{ topic: "food" }, ["food", "mixed"]],
  [{ topic: ["food", "travel"] }, ["food", "mixed", "travel"]],
  [{ topic: [["food", "travel"]] }, ["mixed"]],
  [{ topic: [] }, []],
  [{ due: null }, ["work"]],
  [{ rule: { eq: { in: 1 } } }, ["work"]],
  [{ stars: [{ gte: 4 }] }, ["mixed", "travel"]],
  [{ stars: [{ lt: 2 }, { eq: 3 }, "5"] }, ["food", "mixed", "work"]],
  [{ due: [{ gt: "2026-05-08" }, null] }, ["travel", "work"]],
  [{ due: { gte: "2026-05", lte: "2026-05" } }, ["food", "mixed", "travel"]],
  [{ due: { gt: "2026-05" } }, []],
  [{ due: { gt: "2025", lte: "2026" } }, ["food", "mixed", "travel"]],
  [{ due: { lt: "May 2026" } }, ["written"]],
  [{ stars: { gte: 4 } }, ["mixed", "travel"]],
  [{ stars: { gt: 1, lt: 4 } }, ["food"]],
  [{ stars: { gte: "4" } }, ["work"]],
  [{ odd: { gt: "a", lt: "b" } }, ["work"]],
  [{ due: { lte: "2026-05-08" } }, ["food", "mixed", "written"]],
  [{ due: { gt: "2026-05-08" } }, ["travel"]],
  [{ due: { gte: new Date("2026-05-08T10:00:00Z") } }, ["mixed", "travel"]],
  [{ topic: ["travel", "work"], stars: { lte: 3 } }, ["mixed"]],
])("the metadata filter %j matches %j", async (metadata, expected) => {
  const { scope } = await scratchStore();
  await scope.import(
    Object.entries(LABELLED).map(([name, metadata]) => ({ text: `apple ${name}`, metadata })),
  );
  const texts = expected.map((name) => `apple ${name}`);
  expect((await scope.list({ metadata })).map(({ text }) => text).sort()).toEqual(texts);
  expect((await recalled(scope, "apple", { metadata })).sort()).toEqual(texts);
  expect(await scope.count({ metadata })).toBe(expected.length);
});

test.each([
  [{ metadata: { stars: { $gte: 4 } } }, /unknown operator "\$gte"/],
  [{ metadata: { stars: { gte: 4, below: 9 } } }, /unknown operator "below"/],
  [{ metadata: { topic: { in: ["food"] } } }, /unknown operator "in"/],
  [{ metadata: { $or: [{ topic: "food" }] } }, /no operator "\$or"/],
  [{ metadata: { stars: { gte: 4, lt: "9" } } }, /all numbers, all dates or all text/],
  [{ metadata: { stars: { gte: null } } }, /all numbers, all dates or all text/],
  [{ metadata: { due: { gte: "2026-05", lt: "soon" } } }, /all numbers, all dates or all text/],
  [{ metadata: { due: { gte: "2026-02-30" } } }, /not a real date/],
  [{ metadata: { due: { gte: "05/08/2026" } } }, /which number is the day/],
  [{ metadata: { stars: [{ $gte: 4 }] } }, /unknown operator "\$gte"/],
  [{ metadata: { hotel: { stars: { gte: 4 } } } }, /nested operator/],
  [{ thread: times(10_001, String) }, /10,?000/],
])("a filter that cannot be meant is refused, %#", async (filter, message) => {
  const { scope } = await scratchStore();
  await expect(scope.count(filter)).rejects.toMatchObject({
    code: "invalid",
    message: expect.stringMatching(message),
  });
});

test("a filter works with thousands of keys and every list at its limit", async () => {
  const { scope } = await scratchStore();
  const metadata = Object.fromEntries(times(2_000, (n) => [`k${n}`, n]));
  const details = { metadata, tags: times(200, String), speaker: "7", thread: "7", kind: "7" };
  await scope.import([
    { ...details, text: "apple whole" },
    { ...details, text: "apple other value", metadata: { ...metadata, k1999: 0 } },
    { ...details, text: "apple other speaker", speaker: "Kim" },
  ]);
  const names = times(10_000, String);
  const filter = { ...details, speaker: names, thread: names, kind: names };
  expect(await recalled(scope, "apple", filter)).toEqual(["apple whole"]);
  expect(await scope.list(filter)).toMatchObject([{ text: "apple whole" }]);
  expect(await scope.count(filter)).toBe(1);
});

test("a range pages through a list, and follows later writes in recall", async () => {
  const { scope } = await scratchStore();
  await scope.import(times(6, (n) => ({ text: `apple ${n}`, metadata: { n } })));
  const metadata = { n: { gte: 3 } };
  const page = await scope.list({ metadata, limit: 2 });
  expect(await scope.list({ metadata, after: page[1].id })).toMatchObject([{ text: "apple 3" }]);
  expect(await recalled(scope, "apple", { metadata })).toHaveLength(3);
  await scope.remember("apple 0 again", { replaces: page[0].id, metadata: { n: 0 } });
  await scope.remember("apple 9", { metadata: { n: 9 } });
  expect((await recalled(scope, "apple", { metadata })).sort()).toEqual(["apple 3", "apple 4", "apple 9"]);
});

test("a question is heard before a long pasted text, and after it", async () => {
  const { scope } = await scratchStore();
  await scope.remember("The boiler was serviced in March");
  const pasted = times(2_000, (n) => `line${n}`).join(" ");
  for (const query of [`What about the boiler? ${pasted}`, `${pasted} What about the boiler?`]) {
    expect(await recalled(scope, query)).toEqual(["The boiler was serviced in March"]);
  }
});

test("scopes are paged by prefix, whatever characters their names hold", async () => {
  const { store } = await scratchStore();
  const within = ["a/", "a/\0", "a/b", "a/\uffff", "a/😀", "a/\u{10ffff}z"];
  for (const name of ["a", "a0", ...within]) await store.scope(name).remember("tea");
  const names = async (options) => (await store.scopes(options)).map(({ name }) => name);
  expect(await names({ prefix: "a/", limit: 4 })).toEqual(within.slice(0, 4));
  expect(await names({ prefix: "a/", after: within[3] })).toEqual(within.slice(4));
  expect(await names({ prefix: "a/\u{10ffff}" })).toEqual(within.slice(5));
});

test("vector search sees past any number of replaced versions", async () => {
  const embedder = { id: "sign", dimensions: 2, embed: async (texts) => texts.map(closeIfOld) };
  const closeIfOld = (text) => new Float32Array(text === "current" ? [1, 1] : [1, 0]);
  const { scope } = await scratchStore({ embedder });
  const { id } = await scope.remember("old");
  for (let n = 0; n < 300; n++) await scope.remember(`old ${n}`, { replaces: id });
  await scope.remember("current", { replaces: id });
  expect(await recalled(scope, "unrelated", { limit: 1 })).toEqual(["current"]);
});

test("recall reads other scopes only on request, and their contents never shift a ranking", async () => {
  const { store, scope } = await scratchStore();
  await scope.import([{ text: "kiwi and plum" }, { text: "plum jam" }, { text: "toast" }]);
  const now = "2030-01-01";
  const before = await scope.recall("kiwi plum", { now });
  await store.scope("team").import(times(200, (n) => ({ text: `kiwi number ${n}` })));

  expect(await scope.recall("kiwi plum", { now })).toEqual(before);
  const { items } = await scope.recall("kiwi plum", { also: ["team"] });
  expect(new Set(items.map((item) => item.scope))).toEqual(new Set(["users/ana", "team"]));
});

test("list pages through memories of one instant without gap or repeat", async () => {
  const { scope } = await scratchStore();
  await scope.import(times(25, (n) => ({ text: `n${n}`, at: "2026-01-01" })));
  const seen = [];
  for (let page = await scope.list({ limit: 10 }); page.length > 0; ) {
    seen.push(...page.map(({ text }) => text));
    page = await scope.list({ limit: 10, after: page.at(-1).id });
  }
  expect(seen).toEqual(times(25, (n) => `n${24 - n}`));
});
