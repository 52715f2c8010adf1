import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { newUser } from "./support/cli.ts";
import { converse, idleChat, routineWork, storeByMeaning, textsOf } from "./support/conversation.ts";
import { recalled, scratchStore, times } from "./support/store.ts";

const ALLERGY = "My daughter Mia is allergic to sesame.";

async function family() {
  const opened = await storeByMeaning();
  await idleChat(opened.scope);
  await converse(opened.scope, "02-02", "hi", "Hi! How can I help?", ALLERGY, "I will remember that.");
  await converse(opened.scope, "02-09", "My son Leo plays the trombone on Tuesdays.", "Good for him.");
  return opened;
}

describe("relevance", () => {
  test("is high for a right hit and low for a greeting, and minRelevance goes by it", async () => {
    const { scope } = await family();
    const [hit, ...rest] = (await scope.recall("What is Mia allergic to?")).items;
    expect(hit).toMatchObject({
      text: ALLERGY,
      relevance: expect.toSatisfy((value) => value > 0.5 && value <= 1),
    });
    expect(rest.length).toBeGreaterThan(3);
    expect(await recalled(scope, "What is Mia allergic to?", { minRelevance: 0.5 })).toEqual([ALLERGY]);
    expect(await recalled(scope, "hi", { minRelevance: 0.05 })).toEqual([]);
  });

  test("lets a request have what it needs, and an unrelated one nothing", async () => {
    const { scope } = await family();
    expect((await scope.relevant("Suggest a packed lunch for Mia")).text).toContain(ALLERGY);
    for (const prompt of ["Explain how a transistor works", "What is 17 times 23?", "thanks!"])
      expect((await scope.relevant(prompt)).text).toBe("");
  });

  test("has the command say when nothing clearly matches", async () => {
    const { run } = newUser({ BETHINK_EMBEDDER: "" });
    await run("remember", ALLERGY);
    expect((await run("recall", "Who won the world cup?")).stderr).toContain("Nothing clearly matches");
    expect((await run("recall", "What is Mia allergic to?")).stderr).not.toContain("Nothing clearly matches");
  });

  test("after seed, draws nothing for an agreement, and the README for a question about it", async () => {
    const { run, feed, cwd, enterRepository } = newUser({ BETHINK_EMBEDDER: "" });
    enterRepository();
    writeFileSync(join(cwd, "README.md"), "Yes, you can do it yourself.\n\nThe server listens on port 8080.");
    const author = ["-c", "user.name=A", "-c", "user.email=a@example.com"];
    execFileSync("git", [...author, "commit", "--allow-empty", "-qm", "Do it: always say yes"], { cwd });
    await run("seed");
    const hook = async (event, prompt) =>
      (await feed(JSON.stringify({ session_id: "one", cwd, prompt }), "hook", event)).stdout;
    expect(await hook("SessionStart")).toBe("");
    expect(await hook("UserPromptSubmit", "yes do it")).toBe("");
    expect(await hook("UserPromptSubmit", "Which port does the server listen on?")).toContain("8080");
  });
});

describe("a prompt", () => {
  test("is read with the turns before it", async () => {
    const { scope } = await family();
    const earlier = [
      { speaker: "user", text: "I'm cooking for Leo and Mia. Does Leo have any food allergies?" },
      { speaker: "assistant", text: "None that you have told me of." },
    ];
    expect((await scope.relevant("and what about her?", { earlier })).text).toContain(ALLERGY);
  });

  test("is read at its end as well as its start", async () => {
    const { scope } = await family();
    const minutes = times(60, (n) => `Item ${n}: the committee reviewed the car park budget.`).join("\n");
    expect((await scope.relevant(`${minutes}\nAnyway, what is Mia allergic to?`)).text).toContain(ALLERGY);
  });

  test.each([
    "What did we talk about yesterday?",
    "Worüber haben wir gestern gesprochen?",
    "¿De qué hablamos ayer?",
    "О чём мы говорили вчера?",
    "昨日は何について話しましたか？",
  ])("that asks %s gets that day's question and answer", async (prompt) => {
    const { scope } = await family();
    await converse(scope, "03-01", "How deep do tulip bulbs go?", "About 15 cm.");
    const { text } = await scope.relevant(prompt, { now: "2026-03-02T12:00Z" });
    expect(text).toMatch(/^[^\n]*tulip bulbs[^\n]*\n[^\n]*15 cm\.$/);
  });

  test("counts days in the user's time zone", async () => {
    const { scope } = await scratchStore();
    await scope.remember("We priced the kitchen tiles", { at: "2026-03-09T20:00:00Z" });
    await scope.remember("We chose the garden fence", { at: "2026-03-10T20:00:00Z" });
    const yesterday = async (timeZone) =>
      textsOf(
        (await scope.relevant("What did we talk about yesterday?", { now: "2026-03-11T03:00:00Z", timeZone }))
          .items,
      );
    expect(await yesterday("Europe/London")).toEqual(["We chose the garden fence"]);
    expect(await yesterday("America/Los_Angeles")).toEqual(["We priced the kitchen tiles"]);
    await expect(yesterday("Mars/Olympus")).rejects.toThrow("timeZone");
  });
});

describe("ranking", () => {
  test("puts an assistant's diagnosis first", async () => {
    const { scope } = await storeByMeaning();
    const diagnosis =
      "The worker ran out of memory at 3 am, because the export job loads every order at once.";
    await converse(
      scope,
      "02-02",
      "I changed the button colour",
      "It looks fine.",
      "Please look into the logs",
      diagnosis,
      "I also renamed the footer links",
      "They all resolve.",
      "Deploy it",
      "Deployed.",
    );
    expect((await recalled(scope, "what caused the overnight crashes?"))[0]).toBe(diagnosis);
  });

  test("puts a fact above the question that was asked five times", async () => {
    const { scope } = await storeByMeaning();
    await routineWork(scope);
    await converse(scope, "02-01", "Staging runs on the box called heron.");
    for (const day of [2, 3, 4, 5, 6])
      await converse(scope, `02-0${day}`, "Which server is staging on?", "I don't know.");
    expect((await recalled(scope, "Which server is staging on?"))[0]).toContain("heron");
  });

  test("keeps apart notes that differ only in the case of a flag", async () => {
    const { scope } = await storeByMeaning();
    const notes = ["Delete the branch with git branch -d", "Delete the branch with git branch -D"];
    for (const note of notes) await scope.remember(note);
    expect((await recalled(scope, "delete a branch")).sort()).toEqual(notes.toSorted());
  });

  test("goes by time for a question that is only about time", async () => {
    const { scope } = await storeByMeaning();
    await idleChat(scope);
    await converse(scope, "02-01", "Yesterday we talked about the last thing on my list.");
    await converse(scope, "03-09", "Help me plan a trip to Oslo", "Go in June, and take the fjord ferry.");
    await converse(scope, "03-11", "Is sourdough hard to bake?", "It takes patience more than skill.");
    const now = "2026-03-10T12:00:00Z";
    expect((await recalled(scope, "What did we talk about yesterday?", { now }))[0]).toMatch(/Oslo|fjord/);
    expect((await recalled(scope, "the last thing we talked about"))[0]).toMatch(/sourdough|patience/);
  });
});
