import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { expect, onTestFinished, test, vi } from "vitest";
import { scriptedModel } from "../src/surfaces/testing/index.ts";
import { DEPOT, orders } from "./support/learning.ts";
import {
  anthropicMessage,
  candidate,
  completion,
  ollamaReply,
  providerServer,
  rejection,
  responses,
  said,
} from "./support/providers.ts";
import { scratchStore } from "./support/store.ts";

async function using(model, replies, options = {}) {
  const { baseUrl, ...served } = await providerServer(replies);
  const { store, scope } = await scratchStore({
    model,
    baseUrl,
    embedder: "none",
    entailer: "none",
    ...options,
  });
  await scope.remember("Ana lives in Porto");
  return { ...served, baseUrl, store, scope, ask: (watch) => scope.ask("Where does Ana live?", {}, watch) };
}

const REFUSAL = { failure: "refused", isAboutRequest: true };
const NO_CREDIT = { failure: "refused", isAboutRequest: false };
const OVERFLOW = { failure: "overflow" };
const CUT_OFF = { failure: "unreadable", message: expect.stringContaining("cut off") };
const HALF = "Ana lives [1] in";

test.each([
  ["openai", REFUSAL, responses(said({ type: "refusal", refusal: "No." }))],
  ["openai", REFUSAL, responses(said(HALF), { incomplete_details: { reason: "content_filter" } })],
  ["openai", REFUSAL, rejection(400, { message: "Invalid prompt.", code: "invalid_prompt" })],
  ["anthropic", REFUSAL, anthropicMessage([], "refusal")],
  ["google", REFUSAL, { promptFeedback: { blockReason: "PROHIBITED_CONTENT" } }],
  ["google", REFUSAL, candidate([], "SAFETY")],
  ["openai-compatible", REFUSAL, completion({ refusal: "No." })],
  ["openai-compatible", REFUSAL, completion({ content: HALF }, "content_filter")],
  ["openai-compatible", REFUSAL, rejection(400, { message: "Filtered.", code: "content_filter" })],
  ["openai-compatible", REFUSAL, rejection(400, { message: "Content Exists Risk" })],
  ["openai", NO_CREDIT, rejection(429, { message: "You exceeded your quota.", code: "insufficient_quota" })],
  [
    "openai",
    OVERFLOW,
    rejection(400, { message: "Input is over the limit.", code: "context_length_exceeded" }),
  ],
  ["openai", { failure: "refused" }, rejection(404, { message: "No such model.", code: "model_not_found" })],
  ["anthropic", OVERFLOW, rejection(413, { type: "request_too_large", message: "Over the size." })],
  ["openai-compatible", OVERFLOW, { error: { code: 400, message: "The maximum context length is 8192." } }],
  ["ollama", OVERFLOW, rejection(400, "the input length exceeds the context length")],
  ["openai", CUT_OFF, responses(said(HALF), { incomplete_details: { reason: "max_output_tokens" } })],
  ["anthropic", CUT_OFF, anthropicMessage([{ type: "text", text: HALF }], "max_tokens")],
  ["google", CUT_OFF, candidate([{ text: HALF }], "MAX_TOKENS")],
  ["openai-compatible", CUT_OFF, completion({ content: HALF }, "model_length")],
  ["ollama", CUT_OFF, ollamaReply({ content: HALF }, { done_reason: "length" })],
])("%#: a failure of %s is no answer, and is not retried", async (provider, expected, reply) => {
  const { ask, requests } = await using(`${provider}/m`, [reply]);
  await expect(ask()).rejects.toMatchObject(expected);
  expect(requests).toHaveLength(1);
});

test("an error inside a stream is classified like any other", async () => {
  const event = {
    type: "error",
    sequence_number: 1,
    error: { type: "insufficient_quota", code: "insufficient_quota", message: "No credit." },
  };
  const stream = new Response(`data: ${JSON.stringify(event)}\n\n`, {
    headers: { "content-type": "text/event-stream" },
  });
  const { ask, requests } = await using("openai/m", [stream]);
  await expect(ask({ onText: vi.fn() })).rejects.toMatchObject(NO_CREDIT);
  expect(requests).toHaveLength(1);
});

test("Gemini's retryDelay is the wait that it asks for", async () => {
  const limited = (retryDelay) =>
    rejection(429, {
      code: 429,
      message: "You exceeded your current quota.",
      status: "RESOURCE_EXHAUSTED",
      details: [
        { "@type": "type.googleapis.com/google.rpc.QuotaFailure" },
        { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay },
      ],
    });
  const { ask, requests } = await using("google/m", [limited("0.01s"), limited("3600s")]);
  await expect(ask()).rejects.toMatchObject({ failure: "outage", retryAfterMs: 3_600_000 });
  expect(requests).toHaveLength(2);
});

test("only the timeout setting ends the wait for a reply, not the limit of fetch", async () => {
  const usual = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ headersTimeout: 1 }));
  onTestFinished(() => setGlobalDispatcher(usual));
  const slow = () =>
    new Promise((resolve) => setTimeout(resolve, 1_600, completion({ content: "Porto [1]" })));
  const { ask, requests } = await using("openai-compatible/m", slow);
  expect((await ask()).answer).toBe("Porto [1]");
  expect(requests).toHaveLength(1);
});

const LOCATE = { name: "locate", arguments: '{"town":"x"}' };
const CALLS = [{ id: "call_1", type: "function", function: LOCATE }];

/** Returns the two requests of a tool loop in which the model always gives this reply. */
async function loopWith(model, reply) {
  const roles = { reflector: scriptedModel(["Act sooner."]) };
  const { store, requests } = await using(model, () => reply, { roles });
  await store.learn.gather({ env: DEPOT, tasks: orders(["books"]), retries: 0, steps: 2 });
  return requests.map(({ body }) => body);
}

test("OpenAI keeps nothing, and is sent its encrypted reasoning back", async () => {
  const reasoning = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "sealed" };
  const call = { type: "function_call", id: "fc_1", call_id: "call_1", ...LOCATE };
  const [first, second] = await loopWith("openai/gpt-5", responses([reasoning, call]));
  expect(first).toMatchObject({ store: false, include: ["reasoning.encrypted_content"] });
  expect(first.tools[0].strict).toBe(false);
  expect(second.input.slice(2)).toMatchObject([
    { type: "reasoning", encrypted_content: "sealed" },
    { type: "function_call", call_id: "call_1" },
    { type: "function_call_output", call_id: "call_1" },
  ]);
});

test.each([[{ reasoning_content: "Hm." }], [{ reasoning_content: "" }], [{ reasoning: "Hm." }], [{}]])(
  "a compatible server is sent its reasoning back as it gave it: %j",
  async (fields) => {
    const [, second] = await loopWith(
      "openai-compatible/m",
      completion({ ...fields, tool_calls: CALLS }, "tool_calls"),
    );
    expect(second.messages[2]).toEqual({ role: "assistant", content: null, tool_calls: CALLS, ...fields });
  },
);

const signed = { extra_content: { google: { thought_signature: "signed" } } };

test.each([
  [
    "anthropic/m",
    anthropicMessage(
      [
        { type: "thinking", thinking: "Hm.", signature: "signed" },
        { type: "tool_use", id: "t1", name: "locate", input: {} },
      ],
      "tool_use",
    ),
  ],
  [
    "google/m",
    candidate([{ functionCall: { name: "locate", args: {} }, thoughtSignature: "signed" }], "STOP"),
  ],
  ["openai-compatible/m", completion({ tool_calls: [{ ...CALLS[0], ...signed }] }, "tool_calls")],
  [
    "ollama/m",
    ollamaReply({ thinking: "signed", tool_calls: [{ function: { name: "locate", arguments: {} } }] }),
  ],
])("%s is sent back what it needs of its reasoning", async (model, reply) => {
  const [, second] = await loopWith(model, reply);
  expect(JSON.stringify(second)).toContain('"signed"');
});

test("a server that refuses json_schema is asked without it, from then on", async () => {
  const { scope, requests } = await using(
    "openai-compatible/m",
    ({ body }) =>
      body.response_format
        ? rejection(400, { message: "This response_format type is unavailable now" })
        : completion({ content: '{"facts":[],"notes":[]}' }),
    { concurrency: 1 },
  );
  await scope.remember("Ben lives in Faro", { thread: "other" });
  expect((await scope.facts.consolidate()).read).toBe(2);
  expect(requests.map(({ body }) => body.response_format?.type)).toEqual([
    "json_schema",
    undefined,
    undefined,
  ]);
});

test("a gateway for OpenAI that lacks the Responses API is asked through Chat Completions", async () => {
  const { ask, requests } = await using("openai/m", ({ url }) =>
    url === "/responses" ? new Response("Not Found", { status: 404 }) : completion({ content: "Porto [1]" }),
  );
  expect((await ask()).answer).toBe("Porto [1]");
  expect(requests.map(({ url }) => url)).toEqual(["/responses", "/chat/completions"]);
});

test("Ollama is given a context that fits the prompt, and its stream is read", async () => {
  const lines = [{ message: { content: "Porto" } }, ollamaReply({ content: " [1]" })].map((line) =>
    JSON.stringify(line),
  );
  const { ask, requests } = await using("ollama/m", [new Response(lines.join("\n"))]);
  const onText = vi.fn();
  expect((await ask({ onText })).answer).toBe("Porto [1]");
  expect(onText).toHaveBeenCalledWith("Porto [1]");
  expect(requests).toMatchObject([
    { url: "/api/chat", body: { options: { num_ctx: 8192 }, truncate: false } },
  ]);
});

test("a prompt that Ollama cut anyway is an overflow", async () => {
  const { scope, requests } = await using("ollama/m", [
    ollamaReply({ content: "Porto [1]" }, { prompt_eval_count: 2048 }),
  ]);
  await scope.import(
    Array.from({ length: 60 }, (_, n) => ({ text: `Ana lives at ${n}. ${"She likes it. ".repeat(50)}` })),
  );
  await expect(scope.ask("Where does Ana live?", { budget: 12_000 })).rejects.toMatchObject(OVERFLOW);
  expect(requests[0].body.options.num_ctx).toBeGreaterThan(16_000);
});

test("calls go through the proxy that the environment names, but never those to this machine", async () => {
  const proxy = await providerServer(() => completion({ content: "By proxy [1]" }));
  const tunnels = [];
  proxy.server.on("connect", ({ url, headers }, socket) => {
    tunnels.push([url, headers["proxy-authorization"]]);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  vi.stubEnv("HTTP_PROXY", proxy.baseUrl);
  vi.stubEnv("HTTPS_PROXY", proxy.baseUrl.replace("//", "//ana:secret@"));
  const { scope, ask } = await using("openai-compatible/m", [completion({ content: "Direct [1]" })]);
  expect((await ask()).answer).toBe("Direct [1]");

  expect((await scope.ask("Ana?", { baseUrl: "http://models.invalid/v1" })).answer).toBe("By proxy [1]");
  expect(proxy.requests[0].url).toBe("http://models.invalid/v1/chat/completions");
  const stop = new AbortController();
  const tunnelled = scope.ask("Ana?", { baseUrl: "https://models.invalid/v1" }, { signal: stop.signal });
  await vi.waitFor(() => expect(tunnels[0]).toEqual(["models.invalid:443", `Basic ${btoa("ana:secret")}`]));
  stop.abort();
  await expect(tunnelled).rejects.toThrow();
});
