import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { callTool, fit, memoryTools, WorkingContext } from "../src/index.ts";
import { scriptedModel } from "../src/surfaces/testing/index.ts";
import { collect, recalled, scratchStore, times, wordEmbedder } from "./support/store.ts";

const system = { role: "system", content: "You help with invoices and the weather." };
const user = (content) => ({ role: "user", content });
const chatter = (count) =>
  times(count, (n) => ({
    role: n % 2 ? "assistant" : "user",
    content: `We went on about gardening for a while, remark ${n}. It was pleasant and quite unimportant.`,
  }));
const lookUp = (id, result) => [
  { role: "assistant", content: "", toolCalls: [{ id, name: "look_up", input: "{}" }] },
  { role: "tool", callId: id, name: "look_up", content: result },
];
const said = (messages) => messages.map(({ content }) => content).join("\n");

/** Calls tools as an agent's loop does: the call and its result both join the context. */
async function agent(messages = [], options = {}) {
  const { scope } = await scratchStore(options);
  const context = await scope.context(messages);
  const tools = memoryTools(scope, context);
  let calls = 0;
  async function call(name, given) {
    const made = {
      id: `c${++calls}`,
      name,
      input: typeof given === "string" ? given : JSON.stringify(given),
    };
    context.add({ role: "assistant", content: "", toolCalls: [made] });
    const result = await callTool(tools, made);
    context.add({ role: "tool", callId: made.id, name, content: result.text });
    return { ...result, id: /\[(\w+)\]/.exec(result.text)?.[1] };
  }
  return { scope, context, call };
}

describe("long-term notes", () => {
  test("an update adds a version and a deletion retires, and both can be undone", async () => {
    const { scope, call } = await agent();
    const { id } = await call("add_memory", { content: "Ana lives in Lisbon" });
    await call("update_memory", { id, content: "Ana lives in Porto" });
    const [first] = await scope.history(id);
    expect(await recalled(scope, "Ana")).toEqual(["Ana lives in Porto"]);
    await scope.remember(first.text, { replaces: id });
    await call("delete_memory", { id, confirm: true });
    expect(await recalled(scope, "Ana")).toEqual([]);
    expect((await call("update_memory", { id, content: "Ana is back" })).mistake).toBe(true);
    await scope.unretire(id);
    expect(await recalled(scope, "Ana")).toEqual(["Ana lives in Lisbon"]);
  });

  test("a malformed or forbidden call says what is wrong and changes nothing", async () => {
    const { scope, call } = await agent();
    const theirs = await scope.remember("The user's own words");
    const { id } = await call("add_memory", { content: "A note" });
    const before = await collect(scope.export());
    for (const [name, input, problem] of [
      ["update_memory", { id: theirs.id, content: "Other words" }, /not a note that you wrote/],
      ["delete_memory", { id: theirs.id, confirm: true }, /not a note that you wrote/],
      ["delete_memory", { id }, /confirm: must be true/],
      ["delete_memory", { id, confirm: false }, /confirm: must be true/],
      ["delete_memory", { id: "nothing", confirm: true }, /no memory/],
      ["add_memory", { content: " " }, /content: must not be empty/],
      ["add_memory", '{"content": ', /not JSON/],
      ["retrieve_memory", { query: "note", limit: 0 }, /limit/],
      ["summarize_context", { span: "full" }, /"all" or a number/],
      ["filter_context", { criteria: [] }, /criteria/],
      ["erase_memory", {}, /The tools are: add_memory/],
    ]) {
      expect(await call(name, input)).toMatchObject({ mistake: true, text: expect.stringMatching(problem) });
    }
    expect(await collect(scope.export())).toEqual(before);
  });

  test("retrieval gives three, filters by metadata, and does not repeat what is in the context", async () => {
    const { call } = await agent();
    for (const n of [1, 2, 3, 4, 5])
      await call("add_memory", { content: `Room ${n} is free`, metadata: { floor: n > 4 ? 2 : 1 } });
    const rooms = async (input) => (await call("retrieve_memory", input)).text.match(/Room \d/g);
    expect(await rooms({ query: "free room", metadata: { floor: 2 } })).toEqual(["Room 5"]);
    const next = await rooms({ query: "free room" });
    expect(next).toHaveLength(3);
    expect(new Set([...next, ...(await rooms({ query: "free room" }))]).size).toBe(4);
  });
});

describe("the working context", () => {
  test.each([{}, { embedder: wordEmbedder() }])(
    "a filter removes what is like its criteria",
    async (options) => {
      const kept = [system, user("My cat is called Miso"), user("Is the weather rainy?")];
      const messages = [
        kept[0],
        user("rainy weather again"),
        ...lookUp("a", "rainy weather"),
        ...kept.slice(1),
      ];
      const { context, call } = await agent(messages, options);
      expect((await call("filter_context", { criteria: "rainy weather" })).text).toMatch(/^Removed 2/);
      expect(context.view().slice(0, -2)).toEqual(kept);
      expect(context.undo()).toBe(true);
      expect(context.view()).toEqual(context.originals());
    },
  );

  test("a filter takes one retrieved memory and leaves the others", async () => {
    const { scope, context, call } = await agent([user("Anything about pets?")]);
    for (const text of ["One of the pets is a cat", "Insurance for pets is dear"]) await scope.remember(text);
    await call("retrieve_memory", { query: "pets" });
    await call("filter_context", { criteria: "insurance" });
    context.add(user("Thanks"));
    expect(said(context.view())).toContain("is a cat");
    expect(JSON.stringify(context.view())).not.toMatch(/insurance/i);
  });

  test("a filter spares a number that the question needs", async () => {
    const messages = [
      user("The Acme invoice is 4471"),
      user("an invoice came"),
      user("Which is Acme's invoice?"),
    ];
    const context = new WorkingContext(messages);
    expect(await context.filter("invoice")).toMatchObject({ removed: 1, spared: 1 });
    expect(context.view()).toEqual([messages[0], messages[2]]);
  });

  const talk = [system, ...chatter(6), user("The Acme invoice is 4471."), ...chatter(6)];
  const question = user("Which is Acme's invoice?");

  test("with no chat model a summary is made of the context's own sentences", async () => {
    const { context, call } = await agent([...talk, question]);
    const before = await context.tokens();
    await call("summarize_context", {});
    const [first, summary, asked] = context.view();
    expect([first, asked]).toEqual([system, question]);
    expect(summary.content).toContain("The Acme invoice is 4471.");
    expect(await context.tokens()).toBeLessThan(0.6 * before);
  });

  test("what a model's summary loses of the needed names and numbers is put back", async () => {
    const model = scriptedModel(["They spoke of gardens, and of Acme."]);
    const { context, call } = await agent([...talk, question], { model });
    expect((await call("summarize_context", { span: 8 })).text).toMatch(/^Summarised 8.*Kept 1/);
    expect(context.view().slice(0, 6)).toEqual(talk.slice(0, 6));
    expect(context.view()[6].content).toContain("of Acme.\nThe Acme invoice is 4471.");
  });

  test("a summariser's outage is thrown, and changes nothing", async () => {
    const { context } = await agent([...talk, question], { model: scriptedModel([]) });
    await expect(context.summarise()).rejects.toMatchObject({ code: "unavailable" });
    expect(context.view()).toEqual([...talk, question]);
  });

  test("a summariser's refusal is not kept as the summary", async () => {
    const model = scriptedModel(["I'm sorry, but I can't help with that."]);
    const { context } = await agent([...talk, question], { model });
    await context.summarise();
    expect(model.requests).toHaveLength(1);
    expect(JSON.stringify(context.view())).not.toContain("can't help");
    expect(context.view().length).toBeLessThan(talk.length);
  });

  test("no series of cuts drops the system message or the question, or parts a call from its result", async () => {
    const words = fc.array(fc.constantFrom("Acme", "rain", "4471", "the cat.", "invoice", "\n"), {
      maxLength: 30,
    });
    const exchange = fc.tuple(
      fc.boolean(),
      words.map((each) => each.join(" ")),
    );
    const cut = fc.oneof(
      fc.constantFrom("rain", "Acme invoice").map((criteria) => (context) => context.filter(criteria)),
      fc.integer({ min: 1, max: 9 }).map((last) => (context) => context.summarise(last)),
      fc.integer({ min: 30, max: 200 }).map((budget) => async (context) => {
        await context.fit(budget);
        expect(await context.tokens()).toBeLessThanOrEqual(budget);
      }),
    );
    const property = fc.asyncProperty(
      fc.array(exchange),
      fc.array(cut, { maxLength: 4 }),
      async (made, cuts) => {
        const middle = made.flatMap(([isCall, text], n) => (isCall ? lookUp(`c${n}`, text) : [user(text)]));
        const messages = [system, ...middle, question, ...lookUp("last", "rain")];
        const context = new WorkingContext(messages);
        for (const each of cuts) await each(context);
        const view = context.view();
        expect(view[0]).toBe(system);
        expect(view).toContain(question);
        expect(view.flatMap(({ callId }) => callId ?? [])).toEqual(
          view.flatMap(({ toolCalls = [] }) => toolCalls.map(({ id }) => id)),
        );
        while (context.undo());
        expect(context.view()).toEqual(messages);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 200 });
  });
});

describe("fit", () => {
  test("keeps the latest messages and an old one that the question needs", async () => {
    const old = user("The Acme invoice is 4471.");
    const messages = [system, old, ...chatter(2000), user("Which is Acme's invoice?")];
    const fitted = await fit(messages, 300);
    expect(await new WorkingContext(fitted).tokens()).toBeLessThanOrEqual(300);
    expect(fitted.slice(0, 2)).toEqual([system, old]);
    expect(fitted.slice(-6)).toEqual(messages.slice(-6));
    expect(await fit(fitted, 300)).toEqual(fitted);
  });

  test.each([
    [
      {
        role: "assistant",
        content: null,
        tool_calls: [{ id: "a", function: { name: "read", arguments: "{}" } }],
      },
      { role: "tool", tool_call_id: "a", content: "word ".repeat(500) },
    ],
    [
      { role: "assistant", content: [{ type: "tool_use", id: "a", name: "read", input: {} }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: "word ".repeat(500) }] },
    ],
  ])("drops a provider's tool call together with its result", async (call, result) => {
    expect(await fit([system, user("Read it"), call, result], 100)).toEqual([system, user("Read it")]);
  });

  test("refuses a budget that cannot hold the question", async () => {
    await expect(fit([system, user("word ".repeat(50))], 20)).rejects.toThrow(/the budget is 20/);
    await expect(fit([system], Number.NaN)).rejects.toMatchObject({ code: "invalid" });
  });
});

test("fit counts an image as a model does, not by its bytes", async () => {
  const data = Buffer.from(Array.from({ length: 60_000 }, (_, place) => (place * place) % 251)).toString(
    "base64",
  );
  for (const image of [
    { type: "image_url", image_url: { url: `data:image/png;base64,${data}` } },
    { type: "image", source: { type: "base64", media_type: "image/png", data } },
    { type: "file", mediaType: "image/png", data },
  ]) {
    const messages = [{ role: "user", content: [{ type: "text", text: "What is this?" }, image] }];
    expect(await fit(messages, 2_000)).toEqual(messages);
    await expect(fit(messages, 1_000)).rejects.toMatchObject({ code: "invalid" });
  }
});
