import { expect, test } from "vitest";
import { KEY, providerServer, rejection } from "./support/providers.ts";
import { scratchStore } from "./support/store.ts";

const TOPICS = [/pet|spaniel|dog/i, /live|Porto|flat/i, /database|Postgres/i];
const vectorOf = (text) => [...TOPICS.map((topic) => Number(topic.test(text))), 0.1];
const textsIn = ({ body }) => body.input ?? body.requests.map(({ content }) => content.parts[0].text);

/** Answers in the protocol that it is asked in. OpenAI's rows come in reverse, since `index` gives their order. */
function embeddings(request) {
  const vectors = textsIn(request).map(vectorOf);
  if (request.body.requests) return { embeddings: vectors.map((values) => ({ values })) };
  return { data: vectors.map((embedding, index) => ({ index, embedding })).reverse() };
}

async function using(embedder, reply = embeddings, options = {}) {
  const { baseUrl, requests } = await providerServer(reply);
  return { requests, ...(await scratchStore({ embedder, embedderBaseUrl: baseUrl, ...options })) };
}

const notes = (count) => Array.from({ length: count }, (_, n) => ({ text: `Note ${n}`, thread: `t${n}` }));

test.each([
  ["openai:m", "/embeddings", 256, { authorization: `Bearer ${KEY}` }],
  ["google:m", "/models/m:batchEmbedContents", 100, { "x-goog-api-key": KEY }],
  ["ollama:m:latest", "/v1/embeddings", 32, {}],
  ["openai-compatible:org/m", "/embeddings", 32, {}],
])("%s embeds in batches, and recall finds by meaning", async (embedder, url, most, headers) => {
  const { scope, requests } = await using(embedder);
  await scope.import([{ text: "Juniper is a spaniel" }, ...notes(260)]);
  const { items, notices } = await scope.recall("any pets?");
  expect([items[0].text, notices]).toEqual(["Juniper is a spaniel", []]);
  expect(requests[0]).toMatchObject({ url, headers });
  expect(requests.length).toBeLessThan(30);
  expect(Math.max(...requests.map((request) => textsIn(request).length))).toBeLessThanOrEqual(most);
});

test("batches and texts that are refused for their size are halved, and a rate limit is retried", async () => {
  const { scope } = await using("openai-compatible:m", (request, index) => {
    const texts = textsIn(request);
    if (index === 1) return Response.json({}, { status: 429, headers: { "retry-after": "0" } });
    if (texts.length > 10) return rejection(400, { message: "batch size is invalid" });
    if (texts.some((text) => text.length > 300))
      return rejection(500, "the input length exceeds the context length");
    return embeddings(request);
  });
  await scope.import([...notes(40), { text: `A spaniel ${"runs ".repeat(100)}` }]);
  expect(await scope.recall("any pets?", { limit: 1 })).toMatchObject({
    items: [{ text: expect.stringContaining("spaniel") }],
    notices: [],
  });
});

test("while the embedder fails, writes are kept and recall uses keywords, with no key in its notice", async () => {
  const { scope } = await using("openai:m", (request, index) =>
    index === 0 ? embeddings(request) : rejection(401, { message: `Bad key ${KEY}` }),
  );
  await scope.remember("I always want answers in Portuguese");
  const { items, notices } = await scope.recall("Portuguese");
  expect(items).toHaveLength(1);
  expect(notices.join()).toContain("Bad key [key]");
});

test("dimensions are asked for and checked, and a query is redacted", async () => {
  const { scope, requests } = await using("google:m", embeddings, { embedderDimensions: 4 });
  await scope.remember("Juniper is a spaniel");
  await scope.recall("pets of postgres://ana:hunter2hunter2@db.invalid/pets");
  expect(JSON.stringify(requests)).not.toContain("hunter2");
  const kinds = requests.map(
    ({ body }) => `${body.requests[0].taskType} ${body.requests[0].outputDimensionality}`,
  );
  expect(new Set(kinds)).toEqual(new Set(["RETRIEVAL_QUERY 4", "RETRIEVAL_DOCUMENT 4"]));

  const wrong = await using("openai:m", embeddings, { embedderDimensions: 256 });
  await wrong.scope.remember("Juniper is a spaniel");
  expect((await wrong.scope.recall("spaniel")).notices.join()).toContain("gives 4 dimensions");
});

test("another provider's base URL is not used, and a name with a slash stays local", async () => {
  const { baseUrl, requests } = await providerServer(embeddings);
  async function noticesWith(options) {
    const { scope } = await scratchStore({ baseUrl, offline: true, ...options });
    await scope.remember("Juniper is a spaniel");
    return (await scope.recall("spaniel")).notices.join();
  }
  expect(await noticesWith({ embedder: "google/embeddinggemma-300m" })).toContain("offline");
  expect(await noticesWith({ embedder: "openai-compatible:m", model: "openai/m" })).toContain(
    "needs a base URL",
  );
  expect(requests).toEqual([]);
  expect(await noticesWith({ embedder: "ollama:m", model: "ollama/m" })).toBe("");
});

test("an account with no credit is asked once", async () => {
  const { scope, requests } = await using("openai:m", () =>
    rejection(429, { message: "Quota", code: "insufficient_quota" }),
  );
  await scope.remember("Juniper is a spaniel");
  await scope.recall("any pets?");
  expect(requests).toHaveLength(1);
});
