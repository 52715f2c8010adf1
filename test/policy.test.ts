import { chmodSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fit, open, WorkingContext } from "../src/index.ts";
import { scriptedModel } from "../src/surfaces/testing/index.ts";
import { newUser } from "./support/cli.ts";
import { taskFile, taskNumber } from "./support/policy.ts";
import { completion } from "./support/providers.ts";
import { scratchFolder, scratchStore, times, wordEmbedder } from "./support/store.ts";

const folder = mkdtempSync(join(tmpdir(), "bethink-policy-"));
const tasks = taskFile(times(30, taskNumber), folder);
const policy = join(folder, "policy");
const unseen = () => taskFile(times(6, (n) => taskNumber(50 + n)));
const newFolder = () => join(scratchFolder(), "policy");
const json = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

beforeAll(async () => {
  const store = await open({ path: ":memory:", embedder: "none" });
  await store
    .scope("a")
    .policy.train({ tasks, out: policy, rollouts: 192, checkpoints: 3, distractors: 2, learningRate: 0.06 });
  await store.close();
});
afterAll(() => rmSync(folder, { recursive: true }));

function copyOfPolicy() {
  const copy = newFolder();
  cpSync(policy, copy, { recursive: true });
  return copy;
}

describe("training", () => {
  test("learns from reward to beat every baseline on tasks that it has not seen", async () => {
    const { scope } = await scratchStore();
    const result = await scope.policy.evaluate({ tasks: unseen(), policy, ablate: true });
    expect(Object.keys(result.baselines)).toEqual(["untrained", "random", "lead", "keepAll", "dropAll"]);
    for (const { reward } of Object.values(result.baselines))
      expect(result.policy.reward).toBeGreaterThan(reward);
    expect(result.policy.factsKept).toBe(1);
    expect(result.ablation.withoutStage1.factsKept).toBe(result.baselines.lead.factsKept);
    expect(result.unmanaged.factsKept).toBe(1);
    expect(await scope.count()).toBe(0);
  });

  test("promotes only what wins on validation, and rolls back to the untrained policy and no further", async () => {
    const { curve, promoted } = json(policy, "policy.json");
    const rewards = curve.map(({ validation }) => validation.reward);
    expect(promoted.at(-1)).toBe(rewards.indexOf(Math.max(...rewards)));
    const { scope } = await scratchStore();
    const copy = copyOfPolicy();
    for (const checkpoint of promoted.toReversed().slice(1))
      expect(await scope.policy.rollBack(copy)).toMatchObject({ checkpoint });
    await expect(scope.policy.rollBack(copy)).rejects.toMatchObject({ code: "conflict" });
    const { policy: rolledBack, baselines } = await scope.policy.evaluate({ tasks, limit: 2, policy: copy });
    expect(rolledBack).toEqual(baselines.untrained);
    await expect(scope.policy.use(copy)).rejects.toThrow(/untrained/);
  });

  test("a run that was stopped ends with the weights of one that was not", async () => {
    const { store, scope } = await scratchStore({ embedder: wordEmbedder() });
    const [whole, stopped] = [newFolder(), newFolder()];
    const options = { tasks, limit: 8, rollouts: 64, checkpoints: 2 };
    await scope.policy.train({ ...options, out: whole });
    const stop = new AbortController();
    const watch = { signal: stop.signal, onProgress: ({ done }) => done === 64 && stop.abort() };
    await expect(scope.policy.train({ ...options, out: stopped }, watch)).rejects.toThrow();
    expect(json(stopped, "policy.json").curve).toHaveLength(2);
    await store.runs.resume((await store.runs.list()).find(({ status }) => status === "interrupted").id);
    expect(json(stopped, "checkpoints/2/weights.json")).toEqual(json(whole, "checkpoints/2/weights.json"));
  });

  test("skips and counts the groups that have no variance", async () => {
    const { scope } = await scratchStore();
    const weights = { task: 0, context: 0, memory: 0 };
    const { curve, promoted } = await scope.policy.train({
      tasks,
      limit: 3,
      out: newFolder(),
      rollouts: 16,
      weights,
    });
    expect(curve[1].training).toMatchObject({ groups: 2, skipped: 2 });
    expect(promoted).toEqual([0]);
  });

  test("refuses a folder in use, bad tasks, another format and another embedder", async () => {
    const { scope } = await scratchStore();
    await expect(scope.policy.train({ tasks, out: policy })).rejects.toThrow(/not empty/);
    const misquoted = taskFile([taskNumber(1), { ...taskNumber(2), facts: ["never said"] }]);
    await expect(scope.policy.evaluate({ tasks: misquoted, policy })).rejects.toThrow(
      /line 2: no piece holds/,
    );
    const later = copyOfPolicy();
    writeFileSync(join(later, "policy.json"), JSON.stringify({ format: 2 }));
    await expect(scope.policy.use(later)).rejects.toThrow(/has format 2, and this release reads format 1/);
    const { scope: other } = await scratchStore({ embedder: wordEmbedder() });
    await expect(other.policy.use(policy)).rejects.toThrow(/trained with the embedder none/);
  });
});

describe("chat models", () => {
  test("an answerer and a judge add their scores, and the judge's is the task term", async () => {
    const model = scriptedModel(() => "150 kilos [1]");
    const judge = scriptedModel(() => ({ json: { reason: "Close enough.", verdict: "CORRECT" } }), "judge");
    const { scope } = await scratchStore({ model, roles: { judge } });
    const options = { tasks: taskFile([taskNumber(50)]), policy };
    expect((await scope.policy.evaluate(options)).policy).not.toHaveProperty("f1");
    expect(model.requests).toHaveLength(0);
    expect((await scope.policy.evaluate({ ...options, score: "judge" })).policy).toMatchObject({
      f1: 0.5,
      judge: 1,
      task: 1,
    });
  });

  test("a task that the model refuses is left out of every measure", async () => {
    const [refused, answered] = [taskNumber(50), taskNumber(51)];
    const filtered = () => Response.json(completion({ content: "" }, "content_filter"));
    const model = scriptedModel(({ prompt }) =>
      prompt.includes(refused.question) ? filtered() : "kilos [1]",
    );
    const { scope } = await scratchStore({ model });
    const options = { tasks: taskFile([refused, answered]), policy, score: "f1" };
    expect(await scope.policy.evaluate(options)).toMatchObject({ tasks: 1, refused: 1 });
  });

  test("an outage fails the run, and is no reward", async () => {
    const { scope } = await scratchStore({ model: scriptedModel([]) });
    const out = newFolder();
    await expect(scope.policy.train({ tasks, out, score: "f1" })).rejects.toMatchObject({
      code: "unavailable",
    });
    expect(() => json(out, "policy.json")).toThrow(/ENOENT/);
  });

  test("a chat model plays through the tools, and its steps export with their rollout's advantage", async () => {
    let answers = 0;
    const model = scriptedModel(({ prompt }) =>
      prompt.includes("How heavy")
        ? { calls: [{ name: "answer", input: { text: answers++ % 2 ? "150 grams" : "no idea" } }] }
        : "Noted.",
    );
    const { scope } = await scratchStore({ model });
    const out = join(scratchFolder(), "steps.jsonl");
    const row = { ...taskNumber(50), pieces: taskNumber(50).pieces.slice(0, 3) };
    expect(await scope.policy.export({ tasks: taskFile([row]), play: true, out })).toMatchObject({
      groups: 1,
      skipped: 0,
      steps: 40,
    });
    const steps = readFileSync(out, "utf8").trim().split("\n").map(JSON.parse);
    const first = steps.filter(({ rollout }) => rollout === 0);
    expect(first.map(({ stage }) => stage)).toEqual([1, 1, 1, 2, 3]);
    expect(new Set(first.map(({ advantage }) => advantage)).size).toBe(1);
    const best = Math.max(...steps.map(({ reward }) => reward));
    for (const { advantage, reward } of steps) expect(advantage > 0).toBe(reward === best);
    expect(model.requests[0].tools).toHaveLength(8);
  });
});

describe("a language policy", () => {
  /** Speaks the trainer's protocol, and logs what it is asked. It proves the wiring alone. */
  function standInTrainer() {
    const path = join(scratchFolder(), "trainer.cjs");
    const script = `#!/usr/bin/env node
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  require("fs").appendFileSync(__filename + ".log", line + "\\n");
  const { labels = [] } = JSON.parse(line);
  console.log(JSON.stringify({ kl: 0, logProbabilities: labels.map(() => -Math.log(labels.length)) }));
});`;
    writeFileSync(path, script);
    chmodSync(path, 0o755);
    return { path, asked: () => readFileSync(`${path}.log`, "utf8").trim().split("\n").map(JSON.parse) };
  }

  test("is sent enumerated actions, and then their advantages", async () => {
    const { scope } = await scratchStore();
    const { path: trainer, asked } = standInTrainer();
    const out = newFolder();
    await scope.policy.train({ tasks, limit: 3, out, base: "some/model", trainer, rollouts: 16 });
    const update = asked().find(({ method }) => method === "update");
    expect(update).toMatchObject({ kl: 0.1, clip: 0.2 });
    expect(update.steps[0]).toMatchObject({
      prompt: expect.stringContaining("\nB. "),
      advantage: expect.any(Number),
    });
    await scope.policy.evaluate({ tasks, limit: 1, policy: out, trainer });
    expect(asked().find(({ method }) => method === "load").folder).toContain(join(out, "checkpoints"));
    await expect(scope.policy.use(out)).rejects.toThrow(/Only a compact policy/);
  });

  test("says so when the trainer is not installed", async () => {
    const { scope } = await scratchStore();
    const options = { tasks, out: newFolder(), base: "some/model", trainer: join(folder, "missing") };
    await expect(scope.policy.train(options)).rejects.toThrow(/ENOENT.*how to install it/);
  });
});

describe("a policy in use", () => {
  const { pieces, question } = taskNumber(70);

  test("promotes sentences to notes that cite their messages, and erases nothing", async () => {
    const { scope } = await scratchStore();
    await scope.import(pieces.map((text) => ({ text, thread: "chat" })));
    await expect(scope.policy.promote("chat")).rejects.toThrow(/uses no policy/);
    await scope.policy.use(policy);
    const { notes } = await scope.policy.promote("chat");
    const note = notes.find(({ text }) => text === "Pet70 weighs 170 grams.");
    expect((await scope.policy.promote("chat")).notes.map(({ id }) => id)).toEqual(notes.map(({ id }) => id));
    expect((await scope.list({ thread: "chat" })).map(({ text }) => text).reverse()).toEqual(pieces);
    await scope.forget({ id: note.source });
    await expect(scope.show(note.id)).rejects.toMatchObject({ code: "not_found" });
  });

  test("decides what fit keeps, in its own scope and until it is turned off", async () => {
    const { store, scope } = await scratchStore();
    const messages = ["Yes.", "No.", "Well.", "Good.", ...pieces, question].map((content) => ({
      role: "user",
      content,
    }));
    const byRecency = await fit(messages, 100);
    // Weights under which the shortest messages go last: the thirteenth is that of a text's length.
    const terse = copyOfPolicy();
    const file = join(terse, `checkpoints/${json(terse, "policy.json").promoted.at(-1)}/weights.json`);
    const saved = json(file);
    saved.network.sift = saved.network.sift.map((_, place) => Number(place === 12));
    writeFileSync(file, JSON.stringify(saved));
    await scope.policy.use(terse);
    const byPolicy = await scope.fit(messages, 100);
    expect(byRecency).not.toContain(messages[0]);
    expect(byPolicy.slice(0, 4)).toEqual(messages.slice(0, 4));
    expect(await new WorkingContext(byPolicy).tokens()).toBeLessThanOrEqual(100);
    expect(await (await scope.context(messages)).fit(100)).toEqual(byPolicy);
    expect(await store.scope("other").fit(messages, 100)).toEqual(byRecency);
    await scope.policy.off();
    expect(await scope.fit(messages, 100)).toEqual(byRecency);
  });

  test("is refused where plain recency does better", async () => {
    const { scope } = await scratchStore();
    const row = {
      pieces: [
        ...times(4, taskNumber).flatMap((task) => task.pieces),
        pieces.at(-1).replace("so on", "all was over"),
      ],
      question: "How did it end?",
      facts: ["was over"],
    };
    await expect(scope.policy.use(policy, { conversations: taskFile([row]) })).rejects.toThrow(
      /loses to plain recency/,
    );
    expect(await scope.policy.off()).toEqual({ wasInUse: false });
  });
});

test("the command line trains on HotpotQA's shape, evaluates and puts to use", async () => {
  const { cwd, run, json } = newUser();
  const rows = times(3, (n) => ({
    question: `Where is Town${n}?`,
    answer: "On a lake",
    context: [
      [`Town${n}`, [`Town${n} is in Shire${n}.`, " It is small."]],
      [`Shire${n}`, ["", " It lies on a lake."]],
    ],
    supporting_facts: [
      [`Town${n}`, 0],
      [`Shire${n}`, 1],
      [`Shire${n}`, 900],
    ],
  }));
  writeFileSync(join(cwd, "tasks.json"), JSON.stringify(rows));
  const trained = await run("policy", "train", "--tasks", "tasks.json", "--out", "new", "--rollouts", "8");
  expect(trained).toMatchObject({ code: 0, stdout: expect.stringContaining("CHECKPOINT") });
  const { baselines } = await json(
    "policy",
    "eval",
    "--tasks",
    "tasks.json",
    "--policy",
    "new",
    "--room",
    "1",
  );
  expect(baselines.keepAll).toMatchObject({ factsKept: 1, factsInContext: 1 });
  expect((await run("policy", "eval", "--tasks", "tasks.json")).code).toBe(2);
  expect((await run("policy", "use", policy)).stdout).toContain("now uses checkpoint");
});
