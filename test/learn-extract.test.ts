import { expect, test } from "vitest";
import {
  CRATE_LESSON,
  clerk,
  DEPOT,
  DEPOT_SCOPE,
  operations,
  orders,
  storeWith,
} from "./support/learning.ts";
import { bytesOf, times } from "./support/store.ts";

const add = (text) => ({ op: "add", text });
const votesIn = async (scope) =>
  Object.fromEntries((await scope.learn.lessons()).map(({ text, votes }) => [text, votes]));

/** Each `propose` records one more attempt and has the model answer it so. A lesson is named by its words. */
async function extractor(options = {}) {
  let proposals = [];
  let attempts = 0;
  const numbered = ({ prompt }) =>
    proposals.map(({ of, ...each }) => ({
      ...each,
      id: of && Number(new RegExp(`(\\d+)\\. ${of}`).exec(prompt)[1]),
    }));
  const made = await storeWith((request) => operations(...numbered(request)));
  async function propose(...list) {
    proposals = list;
    const { id } = await made.scope.learn.record({ task: `Task ${++attempts}`, outcome: "failure" });
    await made.store.learn.extract({ scope: made.scope.name, ...options });
    return id;
  }
  return { ...made, propose };
}

test("the model sees contrasts, then successes in eights, then unsolved tasks, and each only once", async () => {
  const { store, scope, requests } = await storeWith(() => operations());
  await scope.learn.record({ task: "Hopeless", outcome: "halted" });
  await scope.learn.record({ task: "Task 0", outcome: "failure" });
  for (const task of times(9, (n) => `Task ${n}`)) await scope.learn.record({ task, outcome: "success" });
  await store.learn.extract({ scope: scope.name });
  expect(requests.map(({ prompt }) => prompt.match(/(?<=Outcome: )\w+/g))).toEqual([
    ["failure", "success"],
    times(8, () => "success"),
    ["success"],
    ["halted"],
  ]);
  expect(await store.learn.extract({ scope: scope.name })).toMatchObject({ comparisons: 0 });
});

test("code counts the votes", async () => {
  const { scope, propose, requests } = await extractor();
  const first = await propose(...["Ant", "Bee", "Cat", "Dog", "Eel"].map(add));
  expect(requests[0].prompt).toContain('"maxItems":4');
  expect(await votesIn(scope)).toEqual({ Ant: 2, Bee: 2, Cat: 2, Dog: 2 });
  const second = await propose(
    { op: "agree", of: "Ant" },
    { op: "agree", of: "Ant" },
    { op: "edit", of: "Bee", text: "Wasp" },
    { op: "remove", of: "Cat" },
  );
  expect(await votesIn(scope)).toEqual({ Ant: 3, Wasp: 3, Cat: 1, Dog: 2 });
  await propose({ op: "remove", of: "Cat" }, add("The wasps."), { op: "edit", of: "Dog", text: "Ants" });
  expect(await votesIn(scope)).toEqual({ Ant: 6, Wasp: 4 });
  await propose(add("Cat"));

  const [cat] = (await scope.learn.lessons({ retired: true })).filter(({ text }) => text === "Cat");
  expect(cat).toMatchObject({
    attempts: [first],
    history: [{ votes: 2 }, { change: "doubted" }, { votes: 0 }],
  });
  const [, wasp, ...others] = await scope.learn.lessons();
  expect(others).toEqual([]);
  expect(wasp.history.map(({ change }) => change)).toEqual(["added", "edited", "agreed"]);
  expect(wasp.attempts).toEqual(expect.arrayContaining([first, second]));
});

test("over the cap a removal takes three votes", async () => {
  const { scope, propose } = await extractor({ cap: 1 });
  await propose(add("Ant"), add("Bee"));
  await propose({ op: "agree", of: "Ant" });
  await propose({ op: "remove", of: "Ant" });
  await propose({ op: "remove", of: "Bee" });
  expect(await votesIn(scope)).toEqual({ Bee: 1 });
});

test("a model cannot reword what a person wrote, nor retire what is pinned", async () => {
  const { scope, propose } = await extractor();
  await scope.learn.add("Ant");
  await scope.learn.add("Bee", { pinned: true });
  await propose({ op: "edit", of: "Ant", text: "Termite" }, { op: "remove", of: "Bee" });
  await scope.forget({ id: await propose({ op: "agree", of: "Ant" }, { op: "remove", of: "Bee" }) });
  expect(await votesIn(scope)).toEqual({ Ant: 4, Bee: 1 });
});

test("an extracted lesson is served for tasks like those that taught it, and is erased with its attempt", async () => {
  const { scope, path, propose } = await extractor();
  const id = await propose(add("Mind marker qx17."));
  expect((await scope.learn.advise((await scope.learn.attempt(id)).task)).lessons).toHaveLength(1);
  expect((await scope.learn.advise("Bake bread")).lessons).toEqual([]);
  await scope.forget({ id });
  expect(bytesOf(path)).not.toContain("qx17");
});

test("a reply that names no lesson is an error, and changes nothing", async () => {
  const { store, scope } = await storeWith(() => operations(add("Ant"), { op: "remove", id: 7 }));
  await scope.learn.record({ task: "Task", outcome: "failure" });
  await expect(store.learn.extract({ scope: scope.name })).rejects.toMatchObject({ failure: "unreadable" });
  expect(await scope.learn.lessons()).toEqual([]);
});

test("lessons are adapted to another environment, whose evaluation starts from them", async () => {
  const { store, scope, requests } = await storeWith((request, index) =>
    index === 0 ? { json: { lessons: [{ from: 1, text: CRATE_LESSON }] } } : clerk(request),
  );
  await scope.learn.add("Keep wool from moths.");
  const transferred = await store.learn.transfer({ from: scope.name, env: DEPOT });
  expect(transferred).toMatchObject({
    scope: DEPOT_SCOPE,
    lessons: [{ text: CRATE_LESSON, origin: "transferred" }],
  });
  expect(requests[0].prompt).toMatch(/Keep wool.*parcel depot.*Marlow/s);
  const tasks = orders(["textiles"]);
  const { scores } = await store.learn.evaluate({
    env: DEPOT,
    tasks,
    folds: 1,
    conditions: ["none", "lessons"],
  });
  expect(scores[1].gain.mean).toBe(1);
});

test("an adapted lesson is erased with the lesson that it came from, and so with that one's attempt", async () => {
  const { store, scope, path } = await storeWith(({ prompt }) => ({
    json: {
      lessons: [...prompt.matchAll(/<lesson number="(\d)">\n(\w+)/g)].map(([, from, word]) => ({
        from: Number(from),
        text: word === "Zanzibarite" ? "Crate all Zanzibarite." : "Insure parcels of glass.",
      })),
    },
  }));
  const { id } = await scope.learn.record({
    task: "Task",
    outcome: "failure",
    lesson: "Zanzibarite cracks.",
  });
  await scope.learn.add("Glass breaks.");
  expect((await store.learn.transfer({ from: scope.name, env: DEPOT })).adapted).toBe(2);
  await scope.forget({ id });
  expect(await store.scope(DEPOT_SCOPE).learn.lessons()).toMatchObject([
    { text: "Insure parcels of glass." },
  ]);
  expect(bytesOf(path)).not.toMatch(/zanzibarite/i);
  await scope.forget({ all: true });
  expect(await store.scope(DEPOT_SCOPE).learn.lessons()).toEqual([]);
});
