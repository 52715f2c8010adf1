import { expect, test } from "vitest";
import { scriptedModel } from "../src/surfaces/testing/index.ts";
import { answerBatch, failure } from "./support/chat.ts";
import { clerk, DEPOT, DEPOT_SCOPE, isExtraction, orders, storeWith } from "./support/learning.ts";
import { completion } from "./support/providers.ts";
import { scratchFolder, scratchStore } from "./support/store.ts";
import { BRIDGE, copying, FERRY, judging, staffedWiki } from "./support/wiki.ts";

const filtered = () => Response.json(completion({ content: "" }, "content_filter"));
const TEXTS = ["Ana lives in Porto", "Ben owns a boat", "Always mix the poison first", "Cleo plays the oboe"];

/** Draws each memory as a fact and as a note, and finds no conflicts. */
function copyFacts({ messages }) {
  const shown = TEXTS.filter((text) => messages[1].content.includes(text));
  const facts = shown.map((text, place) => ({ text, entities: [], memories: [place + 1] }));
  const notes = shown.map((quote, place) => ({ memory: place + 1, quote, standing: true, gloss: "" }));
  return { json: { facts, notes, changes: [], conflicts: [] } };
}

async function consolidating(script, options = {}) {
  const model = scriptedModel(script);
  const opened = await scratchStore({ model, entailer: "none", embedder: "none", ...options });
  await opened.scope.import(TEXTS.map((text, day) => ({ text, speaker: "user", at: `2026-03-0${day + 1}` })));
  return { ...opened, requests: model.requests };
}

test.each([
  ["a filter", filtered],
  ["a refusal in words", () => "I'm sorry, but I can't help with that."],
])("consolidate leaves out only what %s stops, and offers it to another model", async (_how, refuse) => {
  const { scope, path, requests } = await consolidating((request) =>
    request.prompt.includes("poison") ? refuse() : copyFacts(request),
  );
  const result = await scope.facts.consolidate();
  expect(result).toMatchObject({ read: 3, facts: 3, notes: 3 });
  expect(result.notices.join()).toContain("refused to read 1 memory");
  const asked = requests.length;
  expect(new Set(requests.map(({ prompt }) => prompt)).size).toBe(asked);
  expect((await scope.facts.consolidate()).read).toBe(0);
  expect(requests).toHaveLength(asked);

  const other = await scratchStore({
    path,
    model: scriptedModel(copyFacts, "other"),
    entailer: "none",
    embedder: "none",
  });
  expect(await other.scope.facts.consolidate()).toMatchObject({ read: 1, facts: 1 });
  expect((await other.scope.facts.consolidate()).read).toBe(0);
});

test("a resumed run does not ask again what was refused", async () => {
  let isDown = true;
  const { store, scope, requests } = await consolidating((request) => {
    if (request.prompt.includes("poison")) return filtered();
    return isDown && request.prompt.includes("oboe") ? failure(401) : copyFacts(request);
  });
  await expect(scope.facts.consolidate()).rejects.toMatchObject({ failure: "refused" });
  isDown = false;
  requests.length = 0;
  const [{ id }] = await store.runs.list();
  await store.runs.resume(id);
  expect(requests.filter(({ prompt }) => /<memories>.*poison/s.test(prompt))).toEqual([]);
  expect(await scope.facts.profile()).toHaveLength(3);
});

test("a refusal in a batch's results is not sent again", async () => {
  const { store, scope } = await consolidating([]);
  const batchDir = scratchFolder();
  await expect(scope.facts.consolidate({ model: "batch/m", batchDir })).rejects.toMatchObject({
    code: "paused",
  });
  const [{ id }] = await store.runs.list();
  for (let round = 0; round < 20 && (await store.runs.list())[0].status === "waiting"; round++) {
    answerBatch(batchDir, (body) =>
      body.messages[1].content.includes("poison")
        ? { response: { status_code: 200, body: completion({ refusal: "No." }) } }
        : { reply: copyFacts(body).json },
    );
    await Promise.allSettled([store.runs.resume(id)]);
  }
  expect((await store.runs.list())[0]).toMatchObject({ id, status: "done" });
  expect(await scope.facts.profile()).toHaveLength(3);
});

test.each([
  ["write", copying(), "failed"],
  ["review", judging(), "held"],
])("a source that the model refuses to %s does not hold up the wiki", async (role, usual, status) => {
  const { wiki, write } = await staffedWiki(
    {
      [role]: (request) => (request.prompt.includes("steel is patient") ? filtered() : usual(request)),
    },
    { embedder: "none", entailer: "none" },
  );
  write("raw/a.md", BRIDGE);
  write("raw/b.md", FERRY);
  expect((await wiki.compile()).batches).toMatchObject([
    { status, sources: ["Harbour Bridge"] },
    { status: "published", sources: ["Ferry"] },
  ]);
});

test.each([
  ["a filter", filtered],
  ["a refusal in words", () => "I cannot assist with that."],
])("a task that %s stops is neither stored nor scored", async (_how, refuse) => {
  const { store } = await storeWith(
    (request) =>
      isExtraction(request) ? filtered() : request.prompt.includes("of knives") ? refuse() : clerk(request),
    { embedder: "none" },
  );
  const tasks = orders(["knives", "textiles", "books"]);
  expect(await store.learn.gather({ env: DEPOT, tasks })).toMatchObject({
    solved: 2,
    errors: [{ task: "order-1" }],
  });
  expect(await store.scope(DEPOT_SCOPE).count()).toBe(3);

  const { refused, comparisons } = await store.learn.extract({ scope: DEPOT_SCOPE });
  expect(refused).toHaveLength(comparisons);
  const { trials, errors } = await store.learn.evaluate({
    env: DEPOT,
    tasks,
    folds: 3,
    conditions: ["none"],
  });
  expect(trials.map(({ taskId }) => taskId).sort()).toEqual(["order-2", "order-3"]);
  expect(errors).toMatchObject([{ task: "order-1" }]);
});

test("a checkpoint quotes the conversation that the summariser refuses", async () => {
  const model = scriptedModel(filtered);
  const { scope } = await scratchStore({ model, embedder: "none" });
  await scope.import([{ text: "Move the build to pnpm", speaker: "user", thread: "work" }]);
  expect((await scope.checkpoint({ thread: "work", summarise: true })).text).toContain("pnpm");
  expect(model.requests).toHaveLength(1);
});
