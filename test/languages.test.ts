import { expect, test } from "vitest";
import { DEFAULT_EMBEDDER } from "../src/models/local/names.ts";
import { storeByMeaning } from "./support/conversation.ts";
import { recalled, scratchStore } from "./support/store.ts";

const GERMAN = [
  "Ich habe eine schwere Allergie gegen Erdnüsse und darf sie auf keinen Fall essen.",
  "Meine Schwester wohnt seit dem letzten Sommer mit ihrem Mann in einer kleinen Wohnung in Leipzig.",
  "Am Wochenende fahre ich gern mit dem Fahrrad an den See, wenn das Wetter gut ist.",
  "Unser Hund heißt Bruno und er hat große Angst vor dem Gewitter und vor lauten Geräuschen.",
  "Ich arbeite als Krankenpflegerin in der Nachtschicht und schlafe deshalb oft bis zum Mittag.",
].map((text) => ({ text }));

test.each([
  ["стоматолог", "Завтра я иду к стоматологу, потому что болит зуб."],
  ["Wohnungen", "Ich suche eine Wohnung in der Nähe von der Arbeit."],
  ["canción", "Me gustan las canciones que escribe mi hermana."],
])("the keyword %s matches its inflected form", async (query, text) => {
  const { scope } = await scratchStore();
  await scope.import([{ text }, { text: "An unrelated remark" }]);
  expect(await recalled(scope, query)).toEqual([text]);
});

test.each([
  ["先週は何を食べた？", "寿司を食べた", "ラーメンを食べた"],
  [
    "Was habe ich letzte Woche gegessen?",
    "Ich habe mit ihr Sushi gegessen",
    "Ich habe mit ihr Ramen gegessen",
  ],
  ["¿Qué comí la semana pasada?", "Hoy comí sushi con mi madre", "Hoy comí ramen con mi madre"],
  ["Что я ел на прошлой неделе?", "Я ел суши с мамой", "Я ел рамен с мамой"],
])("%s finds what was said last week", async (query, lastWeek, other) => {
  const { scope } = await scratchStore();
  await scope.remember(lastWeek, { at: "2026-03-04" });
  await scope.remember(other, { at: "2026-03-11" });
  expect((await recalled(scope, query, { now: "2026-03-12" }))[0]).toBe(lastWeek);
});

test("a scope that is mostly not in English gets a multilingual embedder, says so, and leaves other scopes be", async () => {
  const { store, scope } = await storeByMeaning();
  const english = store.scope("users/ben");
  await english.remember("My bicycle has a flat tyre");
  const { notices } = await scope.import(GERMAN);
  expect(notices.join()).toMatch(/now uses .*multilingual.* 480 MB/);
  expect((await recalled(scope, "What is my job?"))[0]).toContain("Krankenpflegerin");
  expect((await recalled(scope, "Wovor fürchtet sich mein Haustier?"))[0]).toContain("Bruno");
  expect((await scope.brief({ also: [english.name] })).text).toContain("bicycle");
  expect((await recalled(english, "puncture", { also: [scope.name] }))[0]).toContain("flat tyre");
  expect(await store.check()).toMatchObject({ ok: true, rebuilt: false });
}, 600_000);

test.each([
  ["a chosen embedder", { embedder: DEFAULT_EMBEDDER }],
  ["no embedder", { embedder: "none" }],
  ["offline", { offline: true }],
])("%s is never overridden", async (_, options) => {
  // Has the default embedder downloaded, for the store that is offline.
  await (await storeByMeaning()).scope.remember("ready");
  const { scope } = await storeByMeaning(options);
  const { notices } = await scope.import(GERMAN);
  const found = await scope.recall("What is my job?", { minRelevance: 0.3 });
  expect([...notices, ...found.notices].join()).not.toContain("now uses");
  expect(found.items).toEqual([]);
});
