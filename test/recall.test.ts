import fc from "fast-check";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_EMBEDDER, DEFAULT_RERANKER } from "../src/models/local/names.ts";
import { collect, recalled, scratchStore, times, wordEmbedder } from "./support/store.ts";

const NOTES = [
  "The staging database is reset every Sunday night",
  "Mara is allergic to peanuts and shellfish",
  "We write the C parts with clang, and the C# parts with dotnet",
  "The user table is keyed by id; get a row with the admin tool",
  "Invoices are sent on the first working day of the month",
  "The app keeps its source in src, and its types in .d.ts files",
  "The office plants are watered by Jun",
];

async function storeOf(messages, options) {
  const opened = await scratchStore({ embedder: DEFAULT_EMBEDDER, reranker: DEFAULT_RERANKER, ...options });
  await opened.scope.import(messages.map((each) => (typeof each === "string" ? { text: each } : each)));
  return opened;
}

describe.each(["fast", "normal", "deep"])("at %s effort", (effort) => {
  const first = async (scope, query, options) =>
    (await recalled(scope, query, { effort, limit: 1, ...options }))[0];

  test("any string is a query", async () => {
    const { scope } = await storeOf(NOTES);
    const queries = ["status: done", 'a "b', "retry OR", "don't", "a/b", "*", "", "\0", "\ud800", "🙂"];
    for (const query of [...queries, "in June 99999 days ago", "word ".repeat(5000)]) {
      expect(await scope.recall(query, { effort })).toMatchObject({ effort, notices: [] });
    }
  });

  test("symbols and identifiers are found as they are written", async () => {
    const wanted = {
      "C++": "The engine is written in C++",
      "rm -rf": "Never run rm -rf on the shared volume",
      getUserById: "getUserById returns null for a deleted account",
      "src/app.ts": "Routes are registered in src/app.ts",
    };
    const { scope } = await storeOf([...Object.values(wanted), ...NOTES]);
    for (const [query, text] of Object.entries(wanted)) expect(await first(scope, query)).toBe(text);
  });

  test("Chinese is found, though the models are English", async () => {
    const { scope } = await storeOf(["我住在北京市", "我的猫叫小白", "会议改到星期三下午", ...NOTES]);
    expect(await first(scope, "北京")).toBe("我住在北京市");
    expect(await first(scope, "会议是什么时候？")).toBe("会议改到星期三下午");
  });

  test("Lisbon, then Porto, then Lisbon: the last said comes first", async () => {
    const { scope } = await storeOf(NOTES);
    for (const [month, city] of ["Lisbon", "Porto", "Lisbon"].entries()) {
      await scope.remember(`I live in ${city}`, { at: `2020-0${month + 1}-01T12:00:00Z` });
      expect(await first(scope, "Where do I live?")).toBe(`I live in ${city}`);
    }
  });

  test.each([
    ["When do we deploy?", "We deploy on Tuesdays", "We deploy on Thursdays now"],
    [
      "What is the API rate limit?",
      "The API rate limit is 100 a minute",
      "The API rate limit is 250 a minute",
    ],
    ["Who is my dentist?", "My dentist is Dr Okafor", "My dentist is Dr Lindqvist"],
  ])("the newer of two like statements comes first: %s", async (query, ...statements) => {
    for (const place of [{}, { speaker: "Ana", thread: "chat" }]) {
      for (const [older, newer] of [statements, statements.toReversed()]) {
        const { scope } = await storeOf([
          { text: older, at: "2020-01-01T12:00:00Z", ...place },
          { text: newer, at: "2020-01-02T12:00:00Z", ...place },
          ...NOTES,
        ]);
        expect(await first(scope, query)).toBe(newer);
      }
    }
  });

  test("an older statement comes first when the query names its detail, or its time", async () => {
    const { scope } = await storeOf([
      { text: "I live in Lisbon", at: "2020-03-10T12:00:00Z" },
      { text: "I live in Porto", at: "2021-09-10T12:00:00Z" },
    ]);
    expect(await first(scope, "Did I ever live in Lisbon?")).toBe("I live in Lisbon");
    expect(await first(scope, "Where did I live in March 2020?")).toBe("I live in Lisbon");
  });

  test("a reply is found by the question that it answers", async () => {
    const turns = ["Morning!", "Hi there.", "What did you name the puppy?", "Biscuit, after my gran's."];
    const chat = turns.map((text, turn) => ({ text, speaker: turn % 2 ? "Ana" : "Ben", thread: "chat" }));
    const { scope } = await storeOf([...chat, ...NOTES]);
    expect(await recalled(scope, "What is the name of Ana's puppy?", { effort, limit: 2 })).toContain(
      turns[3],
    );
  });

  test("in a group, what is said of someone is found as well as what they said", async () => {
    const { scope } = await storeOf([
      { speaker: "Ben", text: "Ana's phone number is 555 0142" },
      { speaker: "Carl", text: "My phone number is 555 0199" },
      { speaker: "Ana", text: "I am off to lunch" },
    ]);
    expect(await first(scope, "What is Ana's phone number?")).toBe("Ana's phone number is 555 0142");
  });

  test("a plain note is not buried by a chat that touches its subject", async () => {
    const turns = ["I got the invoices mixed up!", "Oh no, which invoices?", "The ones I had in March."];
    const chat = turns.map((text, turn) => ({ text, speaker: turn % 2 ? "Ben" : "Ana", thread: "chat" }));
    const { scope } = await storeOf([...NOTES, ...chat]);
    expect(await first(scope, "On which day are invoices sent?")).toBe(NOTES[4]);
  });

  test("an explanation adds up to the score, and names the matched words", async () => {
    const long = times(40, (n) => `Backup ${n} of the staging database went to the vault.`).join(" ");
    const { scope } = await storeOf([...NOTES, long, "The staging database is now reset each Sunday night"]);
    const { items } = await scope.recall("When is the staging database reset?", { effort, explain: true });
    expect(items[0].explanation.matched).toEqual(["staging", "database", "reset"]);
    for (const { score, explanation } of items) {
      expect(explanation.signals.reduce((sum, each) => sum + each.contribution, 0)).toBeCloseTo(score, 9);
    }
    expect(items.map(({ score }) => score)).toEqual(items.map(({ score }) => score).sort((a, b) => b - a));
  });
});

test("a like statement that answers less well stays behind, however new", async () => {
  const { scope } = await storeOf([...NOTES, "I really like pizza", "I really like jazz"]);
  expect((await recalled(scope, "What food do I like?"))[0]).toBe("I really like pizza");
});

test("near-duplicates show once, and leave their places to others", async () => {
  const copies = ["The boiler is in room 101", "the boiler is in  room 101.", "The boiler is in Room 101!"];
  const others = ["The boiler is in room 102", "The boiler is not in room 101"];
  const messages = [...others, ...times(8, () => copies).flat()].map((text, ref) => ({ text, ref }));
  const { scope } = await storeOf(messages, { embedder: "none" });
  const found = await recalled(scope, "Which room is the boiler in?", { limit: 3 });
  expect(found.toSorted()).toEqual([copies[2], ...others]);
  expect(await scope.count()).toBe(26);
});

test("the same words from another speaker, or about another day, are no duplicate", async () => {
  const text = "I ran the marathon today";
  const said = (speaker, day) => ({ text, speaker, ref: speaker + day, at: `2026-05-0${day}T12:00:00Z` });
  const { scope } = await storeOf([said("Ana", 1), said("Ben", 1), said("Ana", 2)], { embedder: "none" });
  expect(await recalled(scope, "marathon")).toEqual([text, text, text]);
});

test("an assistant's answer is not buried by the user's other messages", async () => {
  const answer = "Set proxy_read_timeout to 300 in nginx to stop the gateway timeouts.";
  const chat = [...NOTES.map((text) => ({ text, speaker: "user" })), { text: answer, speaker: "assistant" }];
  const { scope } = await storeOf(chat.map((message) => ({ ...message, thread: "chat" })));
  for (const effort of ["fast", "normal"]) {
    const found = await recalled(scope, "How are the nginx gateway timeouts fixed?", { effort });
    expect(found[0]).toBe(answer);
  }
});

test("deep effort follows a name from the best memory to another", async () => {
  const linked = "Okonkwo grew up in Enugu";
  const others = times(30, (n) => `Visitor ${n} grew up in the north`);
  const { scope } = await storeOf(["The billing service is run by Okonkwo", linked, ...others, ...NOTES]);
  const question = "Where did the person who runs the billing service grow up?";
  expect(await recalled(scope, question, { limit: 10 })).not.toContain(linked);
  expect(await recalled(scope, question, { effort: "deep", limit: 3 })).toContain(linked);
});

test("deep effort lets the reranker reorder, and says when there is none", async () => {
  const answer = "The bridge was designed by Edgar Cardoso and opened in 1963";
  const echo = "Nobody at the quiz knew who designed the bridge";
  const { scope } = await storeOf([answer, echo, ...NOTES]);
  const { items } = await scope.recall("Who designed the bridge?", { effort: "deep", explain: true });
  expect(items[0].text).toBe(answer);
  expect(items[0].explanation.signals.map(({ name }) => name)).toContain("reranker");

  const { scope: without } = await storeOf(NOTES, { reranker: "none" });
  expect(await without.recall("plants", { effort: "deep" })).toMatchObject({
    effort: "normal",
    notices: [expect.stringContaining("Not reranked")],
  });
});

test("English models count for little with a query in another script", async () => {
  const { scope } = await storeOf(["我住在北京市", "我的猫叫小白", "会议改到星期三下午", ...NOTES]);
  const { items } = await scope.recall("我住在哪里", { effort: "deep", explain: true });
  const reranker = items[0].explanation.signals.find(({ name }) => name === "reranker");
  expect(items[0].text).toBe("我住在北京市");
  expect(Math.abs(reranker.value - 1)).toBeLessThan(0.3);
});

test("a fact at the end of a 1 MB message is found, with its span", async () => {
  const fact = "The spare key is under the blue flowerpot.";
  const text = `${"The quarterly figures were read out and nobody objected. ".repeat(18_000)}${fact}`;
  const { scope } = await storeOf([text, ...NOTES], { embedder: wordEmbedder() });
  for (const effort of ["fast", "normal"]) {
    const { items } = await scope.recall("Where is the spare key?", { effort, budget: 400 });
    const item = items.find(({ span }) => span);
    expect(item.text).toContain(fact);
    expect(text.slice(item.span.start, item.span.end)).toBe(item.text);
  }
  expect((await scope.recall("peanuts")).items[0]).not.toHaveProperty("span");
});

test("a pinned memory leads its equals, and is not returned for what it does not bear on", async () => {
  const { scope } = await scratchStore();
  await scope.remember("Releases need a review", { pinned: true });
  await scope.remember("Releases need a changelog");
  expect((await recalled(scope, "releases"))[0]).toBe("Releases need a review");
  expect(await recalled(scope, "changelog")).toEqual(["Releases need a changelog"]);
});

test.each(["UTC", "America/Los_Angeles", "Pacific/Kiritimati"])(
  "a filter by a UTC day finds 02:00Z on a machine in %s",
  async (zone) => {
    vi.stubEnv("TZ", zone);
    onTestFinished(() => vi.unstubAllEnvs());
    const { scope } = await scratchStore();
    await scope.remember("The backup ran", { at: "2026-05-08T02:00:00Z" });
    const on = (since, until) => recalled(scope, "backup", { since, until });
    expect(await on("2026-05-08", "2026-05-09")).toEqual(["The backup ran"]);
    expect(await on("2026-05-06", "2026-05-07")).toEqual([]);
  },
);

test('"yesterday" is resolved in the offset of whoever says it', async () => {
  const { scope } = await scratchStore();
  await scope.remember("Ate ramen", { at: "2026-05-07T12:00:00+09:00" });
  await scope.remember("Ate sushi", { at: "2026-05-06T12:00:00+09:00" });
  const eaten = async (now) => (await recalled(scope, "What did I eat yesterday?", { now }))[0];
  expect(await eaten("2026-05-08T00:30:00+09:00")).toBe("Ate ramen");
  expect(await eaten("2026-05-07T15:30:00Z")).toBe("Ate sushi");

  await scope.remember("Yesterday I fixed the bike", { at: "2026-06-20T00:30:00+09:00" });
  await scope.remember("Yesterday I fixed the sink", { at: "2026-06-19T15:30:00Z" });
  const fixed = async (day) =>
    (await recalled(scope, `What did I fix on ${day} June?`, { now: "2026-07-01T00:00:00+09:00" }))[0];
  expect(await fixed(18)).toBe("Yesterday I fixed the sink");
});

test("a thousand recalls and a year change nothing", async () => {
  const { store, scope } = await storeOf(NOTES, { embedder: wordEmbedder() });
  const before = await collect(store.export());
  for (let round = 0; round < 1000; round++) await scope.recall("invoices");
  vi.setSystemTime(Date.now() + 366 * 86_400_000);
  onTestFinished(() => vi.useRealTimers());
  for (const note of NOTES) expect((await recalled(scope, note))[0]).toBe(note);
  expect((await collect(store.export())).slice(1)).toEqual(before.slice(1));
});

test("a context never exceeds its budget, by the real tokenizer", async () => {
  const message = fc.record({
    text: fc.string({ unit: "grapheme", maxLength: 400, size: "max" }).map((text) => `marker ${text}`),
    speaker: fc.constantFrom(undefined, "Ana", "李雷"),
    at: fc.integer({ min: 0, max: 2e12 }).map((time) => new Date(time).toISOString()),
  });
  const { scope } = await storeOf(fc.sample(message, { seed: 3, numRuns: 60 }), { embedder: "none" });
  await fc.assert(
    fc.asyncProperty(fc.nat(6000), async (budget) => {
      const { context, tokens, items } = await scope.recall("marker", { budget });
      expect(encode(context)).toHaveLength(tokens);
      expect(tokens).toBeLessThanOrEqual(budget);
      if (budget > 100) expect(items).not.toHaveLength(0);
    }),
    { seed: 3, numRuns: 60 },
  );
});
