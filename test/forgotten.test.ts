/** What has been forgotten does not come back by itself. */
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agent } from "./support/agent.ts";
import { newUser } from "./support/cli.ts";
import { POSTGRES } from "./support/postgres.ts";
import { newServer } from "./support/server.ts";
import { column } from "./support/sqlite.ts";
import { bytesOf, collect, scratchFolder, scratchLocation, scratchStore, times } from "./support/store.ts";

const WORDS = ["apple", "birch", "cedar", "delta"];
const textsIn = async (scope) => (await scope.list()).map(({ text }) => text).sort();
const forgetText = async (scope, text) =>
  scope.forget({ id: (await scope.list()).find((memory) => memory.text === text).id });

const SHAPES = {
  refs: (n) => ({ ref: `m${n}`, thread: "t" }),
  "refs that may be digests": (n) => ({ ref: String(n).repeat(32) }),
  times: (n) => ({ at: `2026-05-08T13:56:0${n}Z`, speaker: "Ana" }),
  "one time": () => ({ at: "2026-05-08", speaker: "Ana" }),
  "nothing but text": () => ({}),
};

test.each(Object.keys(SHAPES).flatMap((shape) => [0, 2, 3].map((gone) => [shape, gone])))(
  "an import of messages with %s leaves out forgotten message %i, and stores what is new",
  async (shape, gone) => {
    const { scope } = await scratchStore();
    const messages = [...WORDS, "elm"].map((text, n) => ({ text, ...SHAPES[shape](n) }));
    await scope.import(messages.slice(0, 4));
    await forgetText(scope, WORDS[gone]);

    expect(await scope.import(messages)).toMatchObject({ stored: 1, duplicates: 3, forgotten: 1 });
    await forgetText(scope, "elm");
    expect(await scope.import(messages)).toMatchObject({ stored: 0, duplicates: 3, forgotten: 2 });
    expect(await textsIn(scope)).toEqual(WORDS.toSpliced(gone, 1));

    expect(await scope.import(messages, { includeForgotten: true })).toMatchObject({
      stored: 2,
      forgotten: 0,
    });
    expect(await scope.import(messages)).toMatchObject({ duplicates: 5, forgotten: 0 });
  },
);

test("other input, another scope and a deliberate remember still store", async () => {
  const { store, scope } = await scratchStore();
  const messages = [{ text: "apple", ref: "m1" }, { text: "birch" }, { text: "cedar" }];
  await scope.import(messages);
  await scope.forget({ all: true });
  expect(await scope.import([{ text: "fir" }, { text: "gum" }])).toMatchObject({ stored: 2 });
  expect(await store.scope("users/ben").import(messages)).toMatchObject({ stored: 3 });
  expect(await scope.remember("apple", { ref: "m1" })).toMatchObject({ status: "stored" });
});

test("a file is known by its path when all of it is forgotten, and by its stored rows when it is moved", async () => {
  const { store, scope } = await scratchStore();
  const [file, moved] = ["a.csv", "b.csv"].map((name) => join(scratchFolder(), name));
  const importing = (path) => store.importFile(path, { scope: scope.name });
  writeFileSync(file, `text\n${WORDS.join("\n")}\n`);
  copyFileSync(file, moved);
  await importing(file);
  await forgetText(scope, "cedar");
  expect(await importing(moved)).toMatchObject({ stored: 0, forgotten: 1 });

  writeFileSync(file, "text\nfir\ngum\nhazel\n");
  expect(await importing(file)).toMatchObject({ stored: 3, forgotten: 0 });

  await scope.forget({ all: true });
  copyFileSync(moved, file);
  expect(await importing(file)).toMatchObject({ stored: 0, forgotten: 4 });
});

const rows = (header, row) => (words) => [header, ...words.map(row)].join("\n");
const FILES = {
  "graph.jsonl": (words) =>
    words.map((word) => JSON.stringify({ type: "entity", name: "Ana", observations: [word] })).join("\n"),
  "minute.csv": rows("time,speaker,text", (word) => `2026-05-08T13:56:00Z,Ana,${word}`),
  "day.csv": rows("date,text", (word) => `2026-05-08,${word}`),
  "undated.csv": rows("speaker,text", (word) => `${word < "c" ? "Ana" : "Ben"},${word}`),
};

/** Imports the words as a file, forgets one, and gives a function that imports an edit of the file. */
async function forgetFromFile(name, words, gone) {
  const { store, scope } = await scratchStore();
  const file = join(scratchFolder(), name);
  const held = async () => [...new Set((await textsIn(scope)).map((text) => text.split(" ").at(-1)))];
  const importing = async (edited, options = {}) => {
    writeFileSync(file, FILES[name](edited));
    return { ...(await store.importFile(file, { scope: scope.name, ...options })), held: await held() };
  };
  const forget = async (word) =>
    scope.forget({ ids: (await scope.list()).filter(({ text }) => text.endsWith(word)).map(({ id }) => id) });
  await importing(words);
  await forget(gone);
  return { importing, forget };
}

test.each(Object.keys(FILES))(
  "forgotten rows of %s stay out as rows come and go around them",
  async (name) => {
    const { importing, forget } = await forgetFromFile(name, WORDS, "cedar");
    for (const [edited, held] of [
      ["fir apple birch cedar delta", "apple birch delta fir"],
      ["birch cedar delta", "apple birch delta fir"],
      ["cedar delta", "apple birch delta fir"],
      ["fir apple gum birch cedar delta hazel", "apple birch delta fir gum hazel"],
      ["delta birch apple cedar", "apple birch delta fir gum hazel"],
    ])
      expect(await importing(edited.split(" "))).toMatchObject({ forgotten: 1, held: held.split(" ") });

    await forget("gum");
    await forget("birch");
    expect(await importing("ash fir apple gum birch cedar delta".split(" "))).toMatchObject({
      forgotten: 3,
      held: ["apple", "ash", "delta", "fir", "hazel"],
    });
  },
);

test.each(Object.keys(FILES))(
  "a row of %s that may be the forgotten one is reported, and left out",
  async (name) => {
    const { importing } = await forgetFromFile(name, WORDS, "birch");
    const edited = ["apple", "fir", "birch", "cedar", "delta"];
    const { conflicts, held } = await importing(edited);
    expect(held).toEqual(["apple", "cedar", "delta"]);
    expect(conflicts).toMatchObject(times(2, () => ({ reason: expect.stringContaining("forgotten") })));
    expect((await importing(edited, { includeForgotten: true })).held).toEqual(edited.toSorted());
  },
);

test.each([
  ["graph.jsonl", "apple", "fir apple", []],
  ["minute.csv", "birch apple", "apple", ["birch"]],
  ["undated.csv", "apple birch", "fir apple birch", ["birch", "fir"]],
])("a forgotten row at the edge of %s stays out", async (name, before, after, held) => {
  const { importing } = await forgetFromFile(name, before.split(" "), "apple");
  expect((await importing(after.split(" "))).held).toEqual(held);
});

test("a forgotten message stays out of a list that has grown at the front by more than a batch", async () => {
  const { scope } = await scratchStore();
  const messages = (texts) => texts.map((text) => ({ text, at: "2026-05-08T13:56:00Z" }));
  await scope.import(messages(WORDS));
  await forgetText(scope, "birch");
  const receipt = await scope.import(messages([...times(250, (n) => `new ${n}`), ...WORDS]));
  expect(receipt).toMatchObject({ stored: 250, duplicates: 3, forgotten: 1 });
  expect((await collect(scope.export())).map(({ text }) => text)).not.toContain("birch");
});

test("files that give only dates do not take each other's places", async () => {
  const { store, scope } = await scratchStore();
  const [first, second] = ["apple", "birch"].map((word) => {
    const file = join(scratchFolder(), "notes.csv");
    writeFileSync(file, `date,text\n2026-05-08,${word}\n`);
    return file;
  });
  await store.importFile(first, { scope: scope.name });
  await forgetText(scope, "apple");
  expect(await store.importFile(second, { scope: scope.name })).toMatchObject({ stored: 1 });
  expect(await store.importFile(first, { scope: scope.name })).toMatchObject({ stored: 0, forgotten: 1 });
});

test("an earlier export brings back neither a forgotten memory nor what rests on it", async () => {
  const { scope } = await scratchStore();
  const { id } = await scope.remember("apple");
  await scope.remember("birch", { sources: [{ id: (await scope.remember("cedar", { replaces: id })).id }] });
  await scope.remember("delta");
  const exported = await collect(scope.export());
  await scope.forget({ id });
  expect(await scope.import(exported)).toMatchObject({
    stored: 0,
    duplicates: 1,
    forgotten: 3,
    conflicts: [],
  });
  expect(await scope.import(exported, { includeForgotten: true })).toMatchObject({ stored: 3 });

  await scope.reminders.add({ text: "elm", topic: "trees" });
  const whole = await collect(scope.export());
  await scope.forget({ all: true });
  await scope.import(whole);
  expect(await collect(scope.export())).toMatchObject([{}, { records: 0 }]);
});

test.skipIf(POSTGRES)("the record of what was forgotten is the same whatever the text was", async () => {
  const recordAfter = async (text) => {
    const { store, scope, path } = await scratchStore();
    const file = join(folder, "graph.jsonl");
    writeFileSync(file, JSON.stringify({ type: "entity", name: "Ana", observations: [text] }));
    await store.importFile(file, { scope: scope.name });
    await scope.import(
      times(2, (n) => ({ text, ref: n ? "m1" : null, thread: "t", at: "2026-05-08T13:56:00Z" })),
    );
    await scope.forget({ ids: (await scope.list()).map(({ id }) => id) });
    return column(path, "SELECT place || ' ' || time FROM forgotten");
  };
  const folder = scratchFolder();
  const [one, other] = [await recordAfter("yes"), await recordAfter("a quite different answer")];
  // Only the places of the three random ids differ.
  expect(one.length).toBeGreaterThan(6);
  expect(one.filter((place) => !other.includes(place))).toHaveLength(3);
});

test("neither a compaction, a fork's, nor an import of the transcript stores a forgotten prompt", async () => {
  const { hook, prompt, run, json, cwd, env } = agent();
  const lines = [];
  const say = (type, content) =>
    lines.push({
      type,
      uuid: `u${lines.length}`,
      sessionId: "one",
      cwd,
      timestamp: new Date(),
      message: { content },
    });
  for (const text of ["We must never mention zanzibar", "Build the job queue"]) {
    say("user", text);
    await prompt(text);
  }
  const transcript_path = join(scratchFolder(), "transcript.jsonl");
  writeFileSync(transcript_path, lines.map((line) => JSON.stringify(line)).join("\n"));
  await run("forget", (await json("recall", "zanzibar")).items[0].id);

  await hook("PreCompact", { transcript_path });
  await hook("PreCompact", { transcript_path, session_id: "fork" });
  expect((await run("import", transcript_path)).stdout).toMatch(/left out as forgotten/);

  expect((await json("restore", "--thread", "one")).text).toContain("Build the job queue");
  expect(bytesOf(env.BETHINK_STORE)).not.toContain("zanzibar");
});

test("a forget that fails leaves the hooks' notes alone", async () => {
  const { hook, prompt, run, sideFiles } = agent();
  await prompt("The first thing said");
  await hook("PostToolUseFailure", {
    tool_name: "Bash",
    tool_input: { command: "make" },
    error: "No zanzibar",
  });
  expect((await run("forget", "0000")).code).toBe(1);
  expect(sideFiles()).toContain("zanzibar");
});

test("a retried request or capture stores nothing that has been forgotten", async () => {
  const { user, post } = await newServer({ user: newUser({ BETHINK_STORE: await scratchLocation() }) });
  const scope = "users/ana";
  const once = (key) => ({ headers: { "idempotency-key": key } });
  const remember = () =>
    post("remember", { scope, text: "zanzibar", ref: "zqref", thread: "zqthread" }, once("a"));
  const capture = () => post("capture", { scope, text: "zanzibar", thread: "t", at: "2026-05-08T13:56:00Z" });
  const ids = [(await remember()).body.id, (await capture()).body.id];
  const records = [{ text: "other", ref: "zqref", thread: "zqthread" }];
  expect((await post("import", { scope, records }, once("b"))).body.conflicts).toHaveLength(1);

  for (const target of [{ ids }, { all: true }]) {
    await post("forget", { scope, ...target });
    expect(await remember()).toMatchObject({
      status: 409,
      body: { error: { message: expect.stringMatching(/forgotten/) } },
    });
    expect(await capture()).toMatchObject({ status: 200, body: null });
    expect(bytesOf(user.env.BETHINK_STORE)).not.toMatch(/zanzibar|zqref|zqthread/);
  }
  expect((await post("remember", { scope, text: "zanzibar" }, once("c"))).body.status).toBe("stored");
});
