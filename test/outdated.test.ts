/** What was derived from a memory is current only while that memory is. */
import { expect, onTestFinished, test, vi } from "vitest";
import { recalled, scratchStore } from "./support/store.ts";
import { scratchWiki, staffedWiki } from "./support/wiki.ts";

const DAY = 86_400_000;

function passADay() {
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + DAY + 60_000);
  onTestFinished(() => clock.mockRestore());
}

const tomorrow = () => new Date(Date.now() + DAY).toISOString();

const ENDINGS = {
  replaced: (scope, id) => scope.remember("The launch is on Friday.", { replaces: id }),
  retired: (scope, id) => scope.retire(id),
  expired: passADay,
};

async function launchWiki(make = scratchWiki) {
  const made = await make();
  const { scope, wiki, store } = made;
  const { id } = await scope.remember("The launch is on Tuesday.", {
    speaker: "Ana",
    thread: "launch",
    expires: tomorrow(),
  });
  await scope.remember("The venue is the old mill.", { speaker: "Ben", thread: "launch" });
  await wiki.init({ also: ["team"] });
  await wiki.add({ threads: ["launch"] });
  await wiki.compile();
  const given = async (query) =>
    JSON.stringify([
      await recalled(scope, query),
      await recalled(store.scope("team"), query),
      (await scope.relevant(query, { minRelevance: 0 })).text,
      (await wiki.search(query)).items,
    ]);
  return { ...made, id, given };
}

test.each(Object.keys(ENDINGS))(
  "a wiki stops giving a message that is %s, says so, and is mended",
  async (ending) => {
    const { scope, wiki, id, given, everything } = await launchWiki();
    expect(await given("When is the launch?")).toContain("Tuesday");
    await ENDINGS[ending](scope, id);

    expect(await given("When is the launch?")).not.toContain("Tuesday");
    expect((await wiki.search("venue")).items[0].text).toContain("old mill");
    expect(await wiki.status()).toMatchObject({ outdated: 1, pending: 1 });
    expect(await wiki.lint()).toMatchObject({
      ok: false,
      findings: [{ rule: "outdated", sentence: expect.stringContaining("Tuesday") }],
    });
    expect((await wiki.get("wiki/sources/launch.md")).notices).toEqual([expect.stringContaining("outdated")]);

    await wiki.compile();
    expect(await everything()).not.toContain("Tuesday");
    expect(await everything()).toContain(ending === "replaced" ? "Friday" : "old mill");
    expect(await wiki.status()).toMatchObject({ outdated: 0, pending: 0 });
    expect((await wiki.lint()).findings).toEqual([]);
  },
);

test.each([
  ["quoting", scratchWiki],
  ["model", staffedWiki],
])("un-retiring brings a message back to the %s writer's wiki", async (_, make) => {
  const { scope, wiki, id } = await launchWiki(make);
  const found = async () => JSON.stringify((await wiki.search("launch Tuesday")).items);
  await scope.retire(id);
  await scope.unretire(id);
  expect(await found()).toContain("Tuesday");

  for (const message of await scope.list({ thread: "launch" })) await scope.retire(message.id);
  await wiki.compile();
  expect(await wiki.status()).toMatchObject({ pages: 0, pending: 0, held: 0 });
  await scope.unretire(id);
  expect(await wiki.status()).toMatchObject({ pending: 1 });
  await wiki.compile();
  expect(await found()).toContain("Tuesday");
});

test("pinning a message outdates nothing, and a thread of an earlier release is followed too", async () => {
  const { scope, wiki, id, read, write, git } = await launchWiki();
  const { thread, redacted: _, ...source } = JSON.parse(read(".bethink/ledger.jsonl"));
  write(
    ".bethink/ledger.jsonl",
    `${JSON.stringify({ ...source, thread: { ...thread, blocks: undefined } })}\n`,
  );
  git("commit", "-am", "Write the ledger as an earlier release did");
  await scope.remember("The launch is on Tuesday.", { replaces: id, pinned: true });
  expect((await recalled(scope, "Tuesday", { kind: "wiki" }))[0]).toContain("Tuesday");
  expect(await wiki.status()).toMatchObject({ outdated: 0, pending: 0 });
  await scope.retire(id);
  expect(await recalled(scope, "Tuesday")).toEqual([]);
  expect(await wiki.status()).toMatchObject({ outdated: 1 });
});

test.each(Object.keys(ENDINGS))(
  "what rests on a memory that is %s is hidden, even indirectly",
  async (ending) => {
    const { scope, store } = await scratchStore();
    const { id } = await scope.remember("The launch is on Tuesday.", {
      expires: tomorrow(),
      at: "2026-01-01T00:00:00Z",
    });
    const derived = { at: "2026-01-02T00:00:00Z", kind: "summary" };
    const summary = await scope.remember("Summary: Tuesday.", { ...derived, sources: [{ id }] });
    await scope.remember("Digest: Tuesday.", { ...derived, sources: [{ id: summary.id }] });
    expect(await recalled(scope, "Tuesday")).toHaveLength(3);
    await ENDINGS[ending](scope, id);

    const copy = await scratchStore();
    await copy.store.import(store.export());
    for (const each of [scope, copy.scope]) {
      expect(await recalled(each, "Tuesday")).toEqual([]);
      expect(await each.count()).toBe(ending === "replaced" ? 1 : 0);
    }
    if (ending === "retired") await scope.unretire(id);
    expect(await recalled(scope, "Tuesday", { asOf: "2026-02-01" })).toHaveLength(3);
  },
);

test("a lesson is given while any of its attempts is current", async () => {
  const { scope } = await scratchStore();
  const lesson = "Regenerate the client.";
  const attempts = [];
  for (const task of ["Add a column", "Drop a column"])
    attempts.push(await scope.learn.record({ task, outcome: "failure", lesson }));
  for (const { id } of attempts) {
    expect(await scope.learn.lessons()).toHaveLength(1);
    await scope.retire(id);
  }
  expect(await scope.learn.lessons()).toEqual([]);
  await scope.unretire(attempts[0].id);
  expect((await scope.learn.advise("regenerate client")).lessons).toHaveLength(1);
});
