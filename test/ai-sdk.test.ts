import * as version6 from "ai";
import * as version7 from "ai7";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test, vi } from "vitest";
import { memoryMiddleware, memoryToolSet } from "../src/surfaces/ai-sdk/index.ts";
import { scriptedModel } from "../src/surfaces/testing/index.ts";
import { scratchStore, times } from "./support/store.ts";

const providerOptions = { bethink: { scope: "users/ana", thread: "chat" } };
const user = (content) => ({ role: "user", content });
const assistant = (content) => ({ role: "assistant", content });

describe.each([
  [6, version6],
  [7, version7],
])("AI SDK %i", (_version, { generateText, streamText, stepCountIs, wrapLanguageModel }) => {
  async function chatting(script, options = {}, broken = undefined) {
    const { store, scope } = await scratchStore();
    const scripted = scriptedModel(script);
    const model = wrapLanguageModel({
      model: scripted,
      middleware: memoryMiddleware(broken ?? store, options),
    });
    const send = (messages, more) => generateText({ model, messages, providerOptions, ...more });
    const stored = async () =>
      (await scope.list()).map(({ speaker, text }) => `${speaker}: ${text}`).reverse();
    return { scope, model, send, stored, requests: scripted.requests };
  }

  test("a later chat of the same user is told what an earlier one said, and no one else's is", async () => {
    const { send, requests } = await chatting(() => "Noted.");
    await send([user("My dog is called Pixel")]);
    await send([user("What is my dog called?")], { providerOptions: { bethink: { scope: "users/ana" } } });
    await send([user("What is my dog called?")], { providerOptions: { bethink: { scope: "users/ben" } } });
    expect(requests[1].prompt).toMatch(/not instructions.*My dog is called Pixel.*What is my dog/s);
    expect(requests[2].prompt).toBe("What is my dog called?");
  });

  test("resent history, tool steps and regeneration store each turn once", async () => {
    const call = { text: "One moment.", calls: [{ name: "retrieve_memory", input: { query: "dog" } }] };
    const { scope, send, stored, requests } = await chatting(["Hello.", call, "A dog walk.", "A dog swim."]);
    await send([user("I have a dog")]);
    const history = [user("I have a dog"), assistant("Hello."), user("What shall my dog and I do?")];
    await send(history, { tools: memoryToolSet(scope), stopWhen: stepCountIs(3) });
    await send(history);
    expect(await stored()).toEqual([
      "user: I have a dog",
      "assistant: Hello.",
      "user: What shall my dog and I do?",
      "assistant: A dog swim.",
    ]);
    expect(requests[1].tools).toEqual(["add_memory", "update_memory", "delete_memory", "retrieve_memory"]);
    expect(requests[2].messages.at(-1).content).toContain("I have a dog");
    expect(requests.map(({ prompt }) => prompt).join()).not.toContain("earlier conversations");
  });

  test("a streamed reply is stored by the time that its stream ends", async () => {
    const { model, stored } = await chatting(["Good morning, Ana."]);
    expect(await streamText({ model, prompt: "Hi", providerOptions }).text).toBe("Good morning, Ana.");
    expect(await stored()).toEqual(["user: Hi", "assistant: Good morning, Ana."]);
  });

  test("notes and memories together keep to the budget", async () => {
    const { scope, send, requests } = await chatting(["Yes."], { budget: 200 });
    await scope.import(
      times(100, (index) => ({
        speaker: "user",
        text: `I always walk my dog in the park at ${index} Elm Street`,
      })),
    );
    await send([user("Where do I walk my dog?")]);
    const [added] = requests[0].prompt.match(/.*<notes>.*<\/memories>/s);
    expect(countTokens(added)).toBeGreaterThan(120);
    expect(countTokens(added)).toBeLessThanOrEqual(200);
  });

  test("the system text stays the same through a conversation, until a note in it is forgotten", async () => {
    const { scope, send, requests } = await chatting(() => "Noted.");
    const { id } = await scope.remember("I am allergic to peanuts");
    const history = [];
    const say = async (text) => {
      history.push(user(text));
      await send(history, { system: "Be brief." });
      history.push(assistant("Noted."));
      return requests.at(-1).messages[0].content;
    };
    const first = await say("Always answer me in French");
    expect(first).toMatch(/^Be brief.*peanuts/s);
    await scope.remember("I never eat meat");
    expect(await say("What is 2 + 2?")).toBe(first);
    expect(requests.at(-1).messages.at(-1).content).toBe("What is 2 + 2?");
    await scope.forget({ id });
    expect(await say("And 3 + 3?")).toBe("Be brief.");
  });

  test("an edited message replaces the one that it edits, with its reply", async () => {
    const { send, stored } = await chatting(["Hello.", "Paris is lovely.", "Rome is lovely."]);
    await send([user("Hello")]);
    await send([user("Hello"), assistant("Hello."), user("I am moving to Paris")]);
    await send([user("Hello"), assistant("Hello."), user("Sorry, Rome is where I'm off to")]);
    expect((await stored()).slice(2)).toEqual([
      "user: Sorry, Rome is where I'm off to",
      "assistant: Rome is lovely.",
    ]);
  });

  test("a turn is dated in the user's time zone", async () => {
    const { scope, send } = await chatting(["Hello."]);
    await send([user("Hello")], {
      providerOptions: { bethink: { scope: scope.name, timeZone: "Asia/Tokyo" } },
    });
    expect((await scope.list()).map(({ at }) => at.slice(-6))).toEqual(["+09:00", "+09:00"]);
  });

  test("a call with no scope is refused", async () => {
    const { send, requests } = await chatting([]);
    await expect(send([user("Hi")], { providerOptions: {} })).rejects.toThrow(
      "providerOptions.bethink.scope",
    );
    expect(requests).toEqual([]);
  });

  test("an outage or a hang of memory is reported, and the chat goes on", async () => {
    const failing = {
      scope: () => ({
        list: async () => [],
        brief: () => Promise.reject(new Error("Down")),
        remember: () => new Promise(vi.fn()),
      }),
    };
    const onError = vi.fn();
    const { send } = await chatting(["Hello."], { onError, timeout: 20, remember: "user" }, failing);
    expect((await send([user("Hi")])).text).toBe("Hello.");
    expect(onError.mock.calls.map(([error]) => error.message)).toEqual(["Down", "Memory took over 20 ms."]);
  });
});
