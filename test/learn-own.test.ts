import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { loadTokenCounter } from "../src/core/text/tokens.ts";
import { bytesOf, collect, recalled, scratchStore, times, wordEmbedder } from "./support/store.ts";

const LESSON = "Regenerate the Prisma client after changing the schema.";
const FAILURE = { task: "Add a column to the Prisma schema", outcome: "failure" };
const CACHED = "pricing service responses in Redis during nightly batch imports";
const textsOf = (lessons) => lessons.map(({ text }) => text);

test("with no model, an agent is served its own lessons and similar attempts", async () => {
  const { scope, store } = await scratchStore();
  const trajectory = "Ran the tests.\nOutcome: success\nUnknown field `nickname`";
  const { id, lesson } = await scope.learn.record({ ...FAILURE, trajectory, lesson: LESSON });
  await scope.learn.record({ task: "Water plants", outcome: "success", lesson: "Ferns like shade." });

  const advice = await scope.learn.advise("Rename a column in the schema");
  expect(advice.lessons).toEqual([{ ...lesson, text: LESSON, votes: 2, attempts: [id] }]);
  expect(advice.attempts).toMatchObject([{ id, ...FAILURE, trajectory, reflection: null }]);
  expect(advice.context).toContain("nickname");
  expect(await recalled(scope, "regenerate client")).toContain(LESSON);
  expect(await store.scope("users/ben").learn.advise("schema")).toMatchObject({ lessons: [], context: "" });
});

test("an attempt comes back as it was given", async () => {
  const { scope } = await scratchStore();
  const words = fc
    .array(fc.constantFrom("\n", "  ", "\r", "Task: ", "Reflection: ", "é", ": "))
    .map((parts) => `${parts.join("")}x`);
  await fc.assert(
    fc.asyncProperty(fc.record({ task: words, trajectory: words, reflection: words }), async (account) => {
      const { id } = await scope.learn.record({ ...account, outcome: "halted" });
      expect(await scope.learn.attempt(id)).toMatchObject({ ...account, outcome: "halted" });
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("a credential in an attempt or its lesson is redacted", async () => {
  const { scope, path } = await scratchStore();
  const key = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const receipt = await scope.learn.record({
    ...FAILURE,
    trajectory: `Used ${key}`,
    lesson: `Never use ${key}`,
  });
  expect(receipt.redacted).toHaveLength(1);
  expect(bytesOf(path)).not.toContain(key.toLowerCase());
});

test("advice keeps to its budget, and a pinned lesson comes first for any task", async () => {
  const { scope } = await scratchStore({ embedder: wordEmbedder() });
  for (const text of times(8, (n) => `部署 ${n} 之前先运行 deploy 测试`)) await scope.learn.add(text);
  await scope.learn.record({ task: "deploy", outcome: "success", trajectory: "log line\n".repeat(5000) });
  await scope.learn.add("Be brief.", { pinned: true });
  const count = await loadTokenCounter();
  for (const budget of [0, 30, 100, 1500]) {
    const { context, lessons, attempts } = await scope.learn.advise("deploy", { budget });
    expect(count(context)).toBeLessThanOrEqual(budget);
    expect(lessons.at(0)?.text).toBe(budget > 0 ? "Be brief." : undefined);
    expect(attempts).toHaveLength(budget === 1500 ? 1 : 0);
  }
});

test.each([
  [LESSON, "Always regenerate the Prisma client after changing a schema!", 1],
  [`Cache ${CACHED}`, `Stop caching ${CACHED}`, 2],
  [`Cache ${CACHED}`, `Rarely cache ${CACHED}`, 2],
  [`Stop caching ${CACHED}`, `Cache ${CACHED}`, 2],
  [
    "Die Antworten der API beim Start des Servers cachen",
    "Die Antworten der API beim Start des Servers nicht cachen",
    2,
  ],
  ["Delete a branch with -d", "Delete a branch with -D", 2],
  ["Return early if `ready`", "Return early if `!ready`", 2],
  [LESSON, "Never regenerate the Prisma client after changing the schema.", 2],
  [LESSON, "Regenerate the Prisma client before changing the schema.", 2],
  ["Use pnpm, not npm", "Use npm, not pnpm", 2],
  ["Retry 3 times", "Retry 4 times", 2],
])("%j and %j make %i", async (first, second, count) => {
  const { scope } = await scratchStore();
  await scope.learn.add(first);
  expect((await scope.learn.add(second)).votes).toBe(count === 1 ? 3 : 2);
  expect(await scope.learn.lessons()).toHaveLength(count);
});

test("recording the same attempt again adds no vote", async () => {
  const { scope } = await scratchStore();
  await scope.learn.record({ ...FAILURE, lesson: LESSON });
  expect(await scope.learn.record({ ...FAILURE, lesson: LESSON })).toMatchObject({
    status: "duplicate",
    lesson: { votes: 2 },
  });
});

test("a lesson that keeps harming is retired, unless it is pinned", async () => {
  const { scope } = await scratchStore();
  const bad = await scope.learn.add("Delete the lockfile to fix an install.");
  const good = await scope.learn.add("Read the log of an install.");
  const pinned = await scope.learn.add("Be brief.", { pinned: true });
  for (const _ of times(2, String)) await scope.learn.report([good.id, good.id], "success");
  for (const _ of times(3, String)) await scope.learn.report([bad.id, good.id, pinned.id], "failure");

  expect((await scope.learn.advise("install")).lessons).toMatchObject([
    { id: pinned.id },
    { helped: 2, harmed: 3 },
  ]);
  expect(await scope.learn.lessons({ retired: true })).toMatchObject([{ id: bad.id, harmed: 3 }]);
  await expect(scope.learn.report([good.id, "nothing"], "success")).rejects.toMatchObject({
    code: "not_found",
  });
  expect((await scope.learn.lesson(good.id)).helped).toBe(2);
});

test("failures at unrelated tasks cost no lesson", async () => {
  const { scope } = await scratchStore({ embedder: undefined });
  for (const [task, lesson] of [
    [FAILURE.task, LESSON],
    ["Deploy the API to staging", "Run the database migrations before every deploy."],
    ["Fix the flaky login test", "Await the redirect before asserting on the page."],
    ["Upgrade React to 19", "Read the changelog before upgrading a major version."],
    [
      "Speed up the Docker build",
      "Copy the lockfile before the sources, so that the install layer is cached.",
    ],
    ["Parse dates in the CSV import", "Treat dates with no offset as UTC."],
  ])
    await scope.learn.record({ task, lesson, outcome: "failure" });
  for (const task of ["Write a haiku about autumn", "Translate the brochure", "Plan a birthday party"])
    expect(await scope.learn.advise(task)).toMatchObject({ lessons: [], attempts: [], context: "" });

  const { lessons, notices } = await scope.learn.advise("Make the container image build faster");
  expect([textsOf(lessons), notices]).toEqual([[expect.stringContaining("lockfile")], []]);
});

test.each([
  ["no embedder", "none"],
  ["the default embedder", undefined],
])("with %s, one shared word does not make a lesson relevant", async (_, embedder) => {
  const { scope } = await scratchStore({ embedder });
  await scope.learn.add("Check the lockfile before you deploy.");
  await scope.learn.add("Check and fix the types first.");
  await scope.learn.record({ task: "Check the logs", outcome: "failure", lesson: "Rotate the logs daily." });
  for (const task of ["Check the weather", "Check and fix the bicycle", "Read the ship's logs", "Check it"])
    expect(await scope.learn.advise(task)).toMatchObject({ lessons: [], attempts: [] });
  expect(textsOf((await scope.learn.advise("Deploy with the new lockfile")).lessons)).toEqual([
    "Check the lockfile before you deploy.",
  ]);
});

test("a task counts once, by its latest outcome", async () => {
  const { scope } = await scratchStore();
  const { id } = await scope.learn.add(LESSON);
  for (const _ of times(4, String)) {
    const { lessons } = await scope.learn.advise(FAILURE.task);
    expect(await scope.learn.report([lessons[0].id], "failure")).toMatchObject([
      { harmed: 1, retiredAt: null },
    ]);
  }
  const task = FAILURE.task.toUpperCase();
  expect(await scope.learn.report([id], "success", { task })).toMatchObject([{ helped: 1, harmed: 0 }]);
  for (const task of ["One", "Two", "Three"]) await scope.learn.report([id], "failure", { task });
  expect(await scope.learn.lessons({ retired: true })).toMatchObject([{ helped: 1, harmed: 3 }]);
});

test("a retired lesson that is recorded again stays retired, with its harm", async () => {
  const { scope } = await scratchStore();
  const { id } = await scope.learn.add(LESSON);
  for (const _ of times(3, String)) await scope.learn.report([id], "failure");
  const retired = { id, harmed: 3, retiredAt: expect.any(String) };
  expect((await scope.learn.record({ ...FAILURE, lesson: `Always ${LESSON}` })).lesson).toMatchObject(
    retired,
  );
  expect(await scope.learn.add(LESSON, { pinned: true })).toMatchObject(retired);
  expect(await scope.remember(LESSON, { kind: "lesson" })).toMatchObject({ id, status: "duplicate" });
  expect(await scope.learn.lessons()).toEqual([]);
});

test("a lesson that has gone stale is retired, whatever its past", async () => {
  const { scope } = await scratchStore();
  const { id } = await scope.learn.add(LESSON);
  for (const outcome of times(18, (n) => (n < 10 ? "success" : "failure")))
    await scope.learn.report([id], outcome);
  expect(await scope.learn.lessons()).toEqual([]);
});

test("edits keep a lesson's id, counts and history, and a removal can be undone", async () => {
  const { scope } = await scratchStore();
  const { id } = await scope.learn.add(LESSON);
  await scope.learn.report([id], "success");
  await scope.learn.edit(id, { text: "Run prisma generate." });
  const { id: version } = await scope.remember("Run prisma generate.", { replaces: id, pinned: true });
  const lesson = await scope.learn.lesson(version);
  expect(lesson).toMatchObject({ id, helped: 1, pinned: true });
  expect(lesson.history.map(({ change }) => change)).toEqual(["added", "edited", "pinned"]);

  await scope.learn.remove(id);
  expect(await recalled(scope, "prisma")).toEqual([]);
  await scope.unretire(id);
  expect(await scope.learn.markdown()).toBe("## Lessons\n\n- Run prisma generate.\n");
  await expect(scope.learn.remove((await scope.remember("A note")).id)).rejects.toThrow("has no lesson");
});

test("in Markdown each lesson is one item of plain text and code", async () => {
  const { scope } = await scratchStore();
  const lessons = [
    "# One\n\n## Two",
    "1. <img src=x> ![a](http://a.test/b)",
    "Run `a <b> [c]` first",
    "``` open",
    "---",
  ];
  for (const text of lessons) await scope.learn.add(text);
  const html = new MarkdownIt({ html: true }).render(await scope.learn.markdown());
  expect(html.match(/(?<=<)\w+/g).sort()).toEqual(["code", "h2", ...times(lessons.length, () => "li"), "ul"]);
  expect(html).toContain("<code>a &lt;b&gt; [c]</code>");
});

test.each(["in place", "after export and import"])(
  "forgetting an attempt withdraws the lessons that rested only on it, %s",
  async (when) => {
    let { scope, store, path } = await scratchStore();
    const first = await scope.learn.record({ ...FAILURE, lesson: "Mind marker qx17only." });
    const second = await scope.learn.record({ task: "Drop a column", outcome: "failure", lesson: LESSON });
    await scope.learn.add(LESSON, { attempts: [first.id] });
    await scope.learn.add("Keep commits small.");
    await scope.learn.add("Keep commits small.", { attempts: [first.id] });
    await scope.learn.report([first.lesson.id, second.lesson.id], "success");
    if (when !== "in place") {
      const exported = await collect(store.export());
      ({ scope, store, path } = await scratchStore());
      await store.import(exported);
    }

    await scope.forget({ id: first.id });
    expect(await scope.learn.lessons()).toMatchObject([
      { text: "Keep commits small." },
      { text: LESSON, attempts: [second.id], helped: 1 },
    ]);
    expect(bytesOf(path)).not.toContain("qx17only");
    const copy = await scratchStore();
    await copy.store.import(store.export());
    for (const each of [scope, copy.scope]) {
      await each.forget({ id: second.id });
      expect(textsOf(await each.learn.lessons())).toEqual(["Keep commits small."]);
    }
  },
);

test.each([
  ["first", 0, "Use a crate for glass.", "qx17first"],
  ["current", 1, "Use a crate for qx17first glass.", "for glass"],
])(
  "a lesson that outlives an attempt loses the %s wording, which only that attempt gave",
  async (_, place, kept, gone) => {
    const { scope, store, path } = await scratchStore();
    const first = await scope.learn.record({ ...FAILURE, lesson: "Use a crate for qx17first glass." });
    const second = await scope.learn.record({ task: "Ship a vase", outcome: "failure" });
    const { id } = first.lesson;
    await scope.remember("Use a crate for glass.", {
      replaces: id,
      sources: [{ id: second.id, shared: true }],
    });
    await scope.learn.edit(id, { pinned: true });
    await scope.learn.report([id], "success");

    await scope.forget({ id: [first, second][place].id });
    const lesson = await scope.learn.lesson(id);
    expect(lesson).toMatchObject({ text: kept, pinned: true, helped: 1 });
    expect(textsOf(lesson.history)).toEqual([kept, kept, kept]);
    expect(bytesOf(path)).not.toContain(gone);
    expect(await recalled(scope, "crate")).toEqual([kept]);
    expect(JSON.stringify(await collect(store.export()))).not.toContain(gone);

    await scope.forget({ id: [second, first][place].id });
    expect(await scope.learn.lessons()).toEqual([]);
  },
);
