import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { chatServer, failure } from "./support/chat.ts";
import { newUser } from "./support/cli.ts";
import { responses, said } from "./support/providers.ts";
import { scratchStore } from "./support/store.ts";

const KEY = "sk-test-0123456789abcdef";

afterEach(() => vi.unstubAllEnvs());

async function asking(options) {
  const { store, scope } = await scratchStore(options);
  await scope.remember("Ana lives in Porto");
  return { store, ask: (more) => scope.ask("Where does Ana live?", more) };
}

test("an outage and a garbled reply are retried", async () => {
  const garbled = new Response("<html>", { headers: { "retry-after": "0" } });
  const { options, requests } = await chatServer([failure(503), garbled, "Porto [1]"]);
  expect((await (await asking(options)).ask()).answer).toBe("Porto [1]");
  expect(requests).toHaveLength(3);
});

test("retries are bounded, and the failure is no answer", async () => {
  const { options, requests } = await chatServer(() => failure(500, "Out of memory."));
  await expect((await asking(options)).ask()).rejects.toMatchObject({
    failure: "outage",
    message: expect.stringContaining("Out of memory."),
  });
  expect(requests).toHaveLength(4);
});

test("a rate limit is waited out for as long as the server asks, unless that is very long", async () => {
  let opensAt = 0;
  const { options, requests } = await chatServer(() => {
    opensAt ||= Date.now() + 1_900;
    return Date.now() < opensAt ? failure(429, "Slow down.", { "retry-after": "2" }) : "Porto [1]";
  });
  expect((await (await asking(options)).ask()).status).toBe("answered");
  expect(requests).toHaveLength(2);

  const closed = await chatServer(() => failure(429, "Come back tomorrow.", { "retry-after": "86400" }));
  await expect((await asking(closed.options)).ask()).rejects.toThrow("Come back tomorrow.");
  expect(closed.requests).toHaveLength(1);
});

test("a call that hangs times out, and is tried again", async () => {
  const { options } = await chatServer((_request, index) =>
    index === 0 ? new Promise(vi.fn()) : "Porto [1]",
  );
  expect((await (await asking({ ...options, timeout: 1 })).ask()).status).toBe("answered");
});

test("a refusal and an overflow are not retried, and no message holds the key", async () => {
  vi.stubEnv("OPENAI_COMPATIBLE_API_KEY", KEY);
  const { options, requests } = await chatServer([
    failure(401, `Bad key ${KEY}`),
    failure(400, "context size exceeded"),
  ]);
  const { ask } = await asking(options);
  const refusal = await ask().catch((error) => error);
  expect(refusal).toMatchObject({ failure: "refused", message: expect.not.stringContaining(KEY) });
  await expect(ask()).rejects.toMatchObject({ failure: "overflow" });
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, `Bearer ${KEY}`]);
});

test("a role can have its own model, and a call its own", async () => {
  const { options, requests } = await chatServer(() => "Porto [1]");
  const { ask } = await asking({ ...options, roles: { answer: "openai-compatible/small" } });
  await ask();
  await ask({ model: "openai-compatible/org/large" });
  expect(requests.map(({ model }) => model)).toEqual(["small", "org/large"]);
  expect((await ask({ model: "none" })).status).toBe("quoted");
});

const REPLIES = {
  anthropic: [
    "ANTHROPIC_API_KEY",
    "/messages",
    "x-api-key",
    {
      type: "message",
      content: [{ type: "text", text: "Porto [1]" }],
      stop_reason: "end_turn",
      usage: { input_tokens: 9, output_tokens: 2 },
    },
  ],
  openai: ["OPENAI_API_KEY", "/responses", "authorization", responses(said("Porto [1]"))],
  google: [
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "/models/m:generateContent",
    "x-goog-api-key",
    { candidates: [{ content: { role: "model", parts: [{ text: "Porto [1]" }] }, finishReason: "STOP" }] },
  ],
};

test.each(Object.entries(REPLIES))(
  "%s is spoken to in its own protocol",
  async (provider, [variable, path, header, reply]) => {
    const seen = [];
    const server = createServer(async (request, response) => {
      seen.push({
        url: request.url,
        key: request.headers[header],
        body: JSON.stringify(await json(request)),
      });
      response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const { ask } = await asking({
      model: `${provider}/m`,
      baseUrl: `http://127.0.0.1:${server.address().port}`,
    });
    await expect(ask()).rejects.toThrow(`needs a key in ${variable}`);
    vi.stubEnv(variable, KEY);
    expect((await ask()).answer).toBe("Porto [1]");
    expect(seen).toEqual([
      { url: path, key: expect.stringContaining(KEY), body: expect.stringContaining("lives in Porto") },
    ]);
  },
);

test("a model that is not PROVIDER/NAME is refused with the providers", async () => {
  await expect((await asking({ model: "gpt" })).ask()).rejects.toThrow(
    /PROVIDER is one of anthropic, openai/,
  );
});

test("doctor says whether the chat model can be reached", async () => {
  const user = newUser();
  const server = await chatServer([]);
  expect(await user.run("doctor", ...server.flags)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("reachable"),
  });
  const { code, stdout } = await user.run("doctor", "--model", "anthropic/m", "--base-url", server.baseUrl);
  expect(stdout).toMatch(/fault +chat model +anthropic\/m.*ANTHROPIC_API_KEY/);
  expect(code).toBe(1);
});
