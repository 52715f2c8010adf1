import { expect, test } from "vitest";
import { scriptedModel } from "../src/surfaces/testing/index.ts";
import { bytesOf, recalled, scratchStore } from "./support/store.ts";

/** Proposes the facts listed under each text that it is shown, and sees a conflict in any pair that `conflicts` matches. */
function extractor(factsByText, conflicts = /$^/) {
  return scriptedModel(({ messages }) => {
    const lines = messages[1].content.split("\n").slice(1, -1);
    if (messages[1].content.startsWith("<pairs>")) {
      return {
        json: {
          conflicts: lines.flatMap((line, place) =>
            conflicts.test(line) ? { pair: place + 1, reason: "It changed." } : [],
          ),
        },
      };
    }
    const facts = lines.flatMap((line, place) =>
      Object.entries(factsByText)
        .filter(([text]) => line.endsWith(text))
        .map(([, [text, ...entities]]) => ({ text, entities, memories: [place + 1] })),
    );
    return { json: { facts } };
  });
}

async function consolidated(factsByText, conflicts) {
  const model = extractor(factsByText, conflicts);
  const opened = await scratchStore({ model, entailer: "none" });
  const ids = [];
  for (const [place, text] of Object.keys(factsByText).entries()) {
    ids.push((await opened.scope.remember(text, { speaker: "user", at: `2026-0${place + 1}-01` })).id);
  }
  const result = await opened.scope.facts.consolidate();
  const profile = async (...input) => (await opened.scope.facts.profile(...input)).map(({ text }) => text);
  return { ...opened, model, ids, result, profile };
}

const NAMES = {
  "My name is Ana": ["The user's name is Ana", "user", "Ana"],
  "My name is Eva": ["The user's name is Eva", "user", "Eva"],
};

test("a newer fact supersedes one that it conflicts with; history and asOf see the old, and it can be undone", async () => {
  const { scope, ids, result, profile } = await consolidated(NAMES, /Ana.*Eva/);
  expect(result).toMatchObject({ read: 2, facts: 2, superseded: 1 });
  expect(await profile("user")).toEqual(["The user's name is Eva"]);
  expect(await profile("User", { asOf: "2026-01-15" })).toEqual(["The user's name is Ana"]);
  const [eva, ana] = await scope.facts.profile("user", { history: true });
  expect(ana).toMatchObject({ sources: [ids[0]], superseded: { by: eva.id, reason: "It changed." } });
  await scope.facts.reinstate(ana.id);
  await scope.facts.consolidate();
  expect(await profile("user")).toHaveLength(2);
});

test("recall gives a superseded fact only as of a time when it held", async () => {
  const { scope } = await consolidated(NAMES, /Ana.*Eva/);
  const facts = async (options) =>
    (await scope.recall("name Ana", { kind: "derived-fact", ...options })).items;
  expect(await facts({ limit: 1 })).toMatchObject([{ text: "The user's name is Eva" }]);
  expect(await facts()).toHaveLength(1);
  expect(await facts({ asOf: "2026-01-15" })).toMatchObject([{ text: "The user's name is Ana" }]);
});

test("a fact lapses with a retired source and is erased with a forgotten one, and the older is current again", async () => {
  const { scope, path, ids, profile } = await consolidated(NAMES, /Ana.*Eva/);
  await scope.retire(ids[1]);
  expect(await profile("user")).toEqual(["The user's name is Ana"]);
  await scope.forget({ id: ids[1] });
  expect(await profile("user", { history: true })).toEqual(["The user's name is Ana"]);
  expect(bytesOf(path)).not.toContain("is eva");
});

test("forgetting the middle one of three leaves the first superseded by the last", async () => {
  const names = { ...NAMES, "My name is Ida": ["The user's name is Ida", "user", "Ida"] };
  const { scope, ids, profile } = await consolidated(names, /name/);
  await scope.forget({ id: ids[1] });
  expect(await profile("user")).toEqual(["The user's name is Ida"]);
});

test("facts that add to one another both stay current, and related follows their entities", async () => {
  const { scope, profile } = await consolidated({
    "Kim works at Acme": ["Kim works at Acme", "Kim", "Acme"],
    "Kim runs Acme's GitHub": ["Kim runs Acme's GitHub", "Kim", "Acme", "GitHub"],
  });
  expect(await profile("kim")).toHaveLength(2);
  expect((await scope.facts.related("Kim")).map(({ entity, facts }) => [entity, facts.length])).toEqual([
    ["Acme", 2],
    ["GitHub", 1],
  ]);
});

test("a name inside another name is another entity", async () => {
  const { profile } = await consolidated({
    "Iran is large": ["Iran is large", "Iran"],
    "Tigran is my accountant": ["Tigran is the user's accountant", "Tigran", "Iran"],
  });
  expect(await profile("Iran")).toEqual(["Iran is large"]);
  expect(await profile("Tigran")).toHaveLength(1);
});

test("a fact that its source does not support is left out, and a memory with no facts is still found", async () => {
  const { scope, result } = await consolidated({
    "marker QX-17": ["QX-17 was sold to Globex in 1999", "Globex"],
  });
  expect(result).toMatchObject({ facts: 0, rejected: 1 });
  expect(await recalled(scope, "QX-17")).toEqual(["marker QX-17"]);
});

test("a forgotten fact stays gone, also in a copy of the store, and only what is new is read", async () => {
  const { store, scope, model, profile } = await consolidated(NAMES);
  await scope.forget({ id: (await scope.facts.profile("Ana"))[0].id });
  const copy = await scratchStore({ model, entailer: "none" });
  await copy.store.import(store.export());
  for (const each of [scope, copy.scope]) {
    await each.remember("Something new");
    expect(await each.facts.consolidate()).toMatchObject({ read: 1, facts: 0 });
  }
  expect(await profile("Ana")).toEqual([]);
});

test("recall gives the memory that a matching fact cites, and the fact only when asked for its kind", async () => {
  const { scope } = await consolidated({ "I adopted a greyhound": ["The user adopted a greyhound", "user"] });
  const { items } = await scope.recall("user", { explain: true });
  expect(items.map(({ text }) => text)).toEqual(["I adopted a greyhound"]);
  expect(items[0].explanation.signals.map(({ name }) => name)).toContain("cited by a matching fact");
  expect(await recalled(scope, "greyhound", { kind: "derived-fact" })).toEqual([
    "The user adopted a greyhound",
  ]);
});

test("an unreadable reply fails the run and moves no bookmark; the resume reads it all", async () => {
  const { store, scope } = await scratchStore({
    model: scriptedModel(["?", "?", { json: { facts: [] } }]),
    entailer: "none",
  });
  await scope.remember("Kim works at Acme");
  await expect(scope.facts.consolidate()).rejects.toMatchObject({ failure: "unreadable" });
  expect(await store.runs.resume((await store.runs.list())[0].id)).toMatchObject({ read: 1 });
});

test("a superseded fact that is said again is current again", async () => {
  const { scope, profile } = await consolidated(NAMES, /Ana.*Eva/);
  await scope.remember("My name is Ana", { speaker: "user", at: "2026-03-01" });
  expect(await profile("user")).toEqual(["The user's name is Ana"]);
  expect(await profile("user", { asOf: "2026-02-15" })).toEqual(["The user's name is Eva"]);
  await scope.facts.reinstate((await scope.facts.profile("Eva", { history: true }))[0].id);
  expect(await profile("user")).toHaveLength(2);
});
