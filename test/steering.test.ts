import { expect, test } from "vitest";
import { newUser } from "./support/cli.ts";
import { recalled, scratchStore } from "./support/store.ts";

async function withTwo() {
  const { store, scope } = await scratchStore();
  await scope.remember("Deploy with the blue script", { tags: ["old"] });
  await scope.remember("Deploy from a laptop over VPN");
  const [first, second] = (await scope.recall("how to deploy")).items;
  return { store, scope, first, second };
}

test("ratings shift rank, and never remove", async () => {
  const { scope, first, second } = await withTwo();
  for (let times = 0; times < 20; times++) await scope.rate(first.id, false);
  expect(await recalled(scope, "how to deploy")).toEqual([second.text, first.text]);
});

test("a rule boosts or hides within its own scope, until it is removed", async () => {
  const { store, scope, first, second } = await withTwo();
  await scope.rules.add({ effect: "boost", words: second.text.toUpperCase() });
  expect(await recalled(scope, "how to deploy")).toEqual([second.text, first.text]);
  await store.scope("other").rules.add({ effect: "hide", kind: "note" });
  const { id } = await scope.rules.add({ effect: "hide", tag: "old" });
  expect(await recalled(scope, "how to deploy", { also: ["other"] })).toEqual([
    "Deploy from a laptop over VPN",
  ]);
  await scope.rules.remove(id);
  expect(await recalled(scope, "how to deploy")).toHaveLength(2);
  await expect(scope.rules.add({ effect: "hide" })).rejects.toThrow("at least one of words");
});

test("a reminder surfaces on its topic, or from its time on", async () => {
  const { scope } = await scratchStore();
  await scope.reminders.add({ text: "Bump the version", topic: "migration" });
  await scope.reminders.add({ text: "Renew the domain", at: "2026-06-01" });
  const due = async (query, now) => (await scope.recall(query, { now })).reminders?.map(({ text }) => text);
  expect(await due("lunch", "2026-05-01")).toBeUndefined();
  expect(await due("write the migrations", "2026-05-01")).toEqual(["Bump the version"]);
  expect(await due("lunch", "2026-06-02")).toEqual(["Renew the domain"]);
});

test("the command line sets a reminder, and recall shows it", async () => {
  const { run } = newUser();
  await run("reminders", "add", "Bump the version", "--topic", "migration");
  expect((await run("recall", "a migration")).stderr).toContain("Bump the version");
});
