import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeAll, beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { DEFAULT_EMBEDDER, localEmbedder } from "./index.ts";
import { sourceOf } from "./source.ts";

const NAME = "someone/model";
const WEIGHTS = "onnx/model_quantized.onnx";
const files = new Map();
let real: object;
let hub: Awaited<ReturnType<typeof startHub>>;
let cacheDirectory: string;

/** Serves the real default model on loopback. A test replaces `list` or `sendWeights` to make it misbehave. */
async function startHub() {
  const listing = [...files].map(([path, bytes]) => ({
    path,
    size: bytes.length,
    lfs: path === WEIGHTS ? { oid: createHash("sha256").update(bytes).digest("hex") } : undefined,
  }));
  const hub = {
    requests: 0,
    tokens: [],
    list: (response) => response.end(JSON.stringify(listing)),
    sendWeights: (response, bytes) => response.end(bytes),
    server: createServer((request, response) => {
      hub.requests++;
      hub.tokens.push(request.headers.authorization);
      // A request that is meant for a proxy names the whole URL.
      const url = request.url.replace(/^http:\/\/[^/]+/, "");
      const path = url.replace(`/${NAME}/resolve/main/`, "");
      if (url.startsWith(`/api/models/${NAME}/tree/main`)) hub.list(response);
      else if (path === WEIGHTS) hub.sendWeights(response, files.get(path));
      else if (files.has(path)) response.end(files.get(path));
      else response.writeHead(404).end();
    }),
  };
  await once(hub.server.listen(0, "127.0.0.1"), "listening");
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${hub.server.address().port}/`);
  return hub;
}

const model = (options = {}) => localEmbedder(NAME, { cacheDirectory, ...options });
const partials = () =>
  readdirSync(cacheDirectory, { recursive: true }).filter((path) => path.endsWith(".partial"));
const stall = (response, bytes) => response.write(bytes.subarray(0, 1000));
const unavailable = (reason) => ({ code: "unavailable", message: expect.stringContaining(reason) });

function loadInAnotherProcess() {
  const script = `
    import { localEmbedder } from ${JSON.stringify(new URL("./index.ts", import.meta.url))};
    await localEmbedder("${NAME}", ${JSON.stringify({ cacheDirectory })}).load();`;
  return spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], { stdio: "inherit" });
}

beforeAll(async () => {
  real = await localEmbedder(DEFAULT_EMBEDDER).load();
  for (const path of ["config.json", "tokenizer.json", "tokenizer_config.json", WEIGHTS]) {
    files.set(path, readFileSync(join(sourceOf(DEFAULT_EMBEDDER).folder, path)));
  }
});

beforeEach(async () => {
  cacheDirectory = mkdtempSync(join(tmpdir(), "bethink-download-"));
  hub = await startHub();
});

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  hub.server.close().closeAllConnections();
  rmSync(cacheDirectory, { recursive: true });
});

it("downloads once, with progress, and then needs no network", async () => {
  const onProgress = vi.fn();
  expect(model().isDownloaded()).toBe(false);
  expect(await model({ onProgress }).load()).toEqual(real);
  const total = files.get(WEIGHTS).length;
  expect(onProgress).toHaveBeenLastCalledWith({
    task: `Downloading ${NAME}`,
    done: total,
    total,
    unit: "bytes",
  });

  hub.requests = 0;
  expect(model().isDownloaded()).toBe(true);
  expect(await model().load()).toEqual(real);
  expect(hub.requests).toBe(0);
});

it("asks nothing of the hub when offline", async () => {
  await expect(model({ offline: true }).load()).rejects.toMatchObject(unavailable("offline"));
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  await expect(model().embed(["a"])).rejects.toMatchObject(unavailable("offline"));
  expect(hub.requests).toBe(0);
});

it("names a refused connection and an unknown model", async () => {
  await expect(localEmbedder("no/such", { cacheDirectory }).load()).rejects.toMatchObject(
    unavailable("no public model"),
  );
  hub.server.close().closeAllConnections();
  await vi.waitFor(() => expect(model().load()).rejects.toMatchObject(unavailable("ECONNREFUSED")));
});

it.each([
  ["refused", (response) => response.writeHead(503, { "retry-after": "0" }).end(), "answered 503"],
  [
    "cut off",
    (response, bytes) => response.write(bytes.subarray(0, 1000), () => response.destroy()),
    "failed",
  ],
  ["short", (response, bytes) => response.end(bytes.subarray(1)), "damaged"],
  ["altered", (response, bytes) => response.end(Buffer.from(bytes).fill(1, 500, 600)), "damaged"],
])("keeps nothing of weights that are %s", async (_how, sendWeights, reason) => {
  hub.sendWeights = sendWeights;
  await expect(model().load()).rejects.toMatchObject(unavailable(reason));
  expect(model().isDownloaded()).toBe(false);
  expect(partials()).toEqual([]);
});

it("sends HF_TOKEN to the hub, and not to the host that the hub redirects to", async () => {
  vi.stubEnv("HF_TOKEN", "hf_secret");
  const storage = hub;
  hub = await startHub();
  onTestFinished(() => storage.server.close().closeAllConnections());
  const location = `http://127.0.0.1:${storage.server.address().port}/${NAME}/resolve/main/${WEIGHTS}`;
  hub.sendWeights = (response) => response.writeHead(302, { location }).end();
  expect(await model().load()).toEqual(real);
  expect(new Set(hub.tokens)).toEqual(new Set(["Bearer hf_secret"]));
  expect(storage.tokens).toEqual([undefined]);
});

it("downloads through the proxy that the environment names", async () => {
  vi.stubEnv("http_proxy", process.env.HF_ENDPOINT);
  vi.stubEnv("HF_ENDPOINT", "http://hub.invalid");
  expect(await model().load()).toEqual(real);
});

it("waits out a rate limit, and does without a token that has expired", async () => {
  vi.stubEnv("HF_TOKEN", "hf_expired");
  const { list, sendWeights } = hub;
  hub.list = (response) => (hub.tokens.at(-1) ? response.writeHead(401).end() : list(response));
  hub.sendWeights = (response) => {
    hub.sendWeights = sendWeights;
    response.writeHead(429, { ratelimit: '"resolvers";r=0;t=0' }).end();
  };
  expect(await model().load()).toEqual(real);
});

it("remembers a failure for a while, then tries again", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { list } = hub;
  const embedder = model();
  hub.list = (response) => response.writeHead(500).end();
  await expect(embedder.load()).rejects.toMatchObject(unavailable("500"));
  hub.list = list;
  await expect(embedder.embed(["a"])).rejects.toMatchObject(unavailable("500"));
  vi.advanceTimersByTime(60_000);
  expect(await embedder.load()).toEqual(real);
});

it("gives up on a hub that never answers", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  hub.list = () => vi.advanceTimersByTime(10_000);
  await expect(model().load()).rejects.toMatchObject(unavailable("no answer for 8 seconds"));
});

it("gives up on a download that stalls", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  hub.sendWeights = stall;
  const embedder = model({ onProgress: () => vi.advanceTimersByTime(30_000) });
  await expect(embedder.load()).rejects.toMatchObject(unavailable("no answer for 30 seconds"));
});

it("stops downloading when closed", async () => {
  hub.sendWeights = stall;
  const embedder = model({ onProgress: () => embedder.close() });
  await expect(embedder.load()).rejects.toMatchObject(unavailable("closed"));
  expect(partials()).toEqual([]);
});

it("recovers from a process killed in mid-download, and clears what it left", async () => {
  const { sendWeights } = hub;
  hub.sendWeights = stall;
  const child = loadInAnotherProcess();
  await vi.waitFor(() => expect(partials().join()).toContain(".onnx"), 60_000);
  child.kill("SIGKILL");
  await once(child, "exit");
  expect(model().isDownloaded()).toBe(false);

  utimesSync(join(cacheDirectory, partials()[0]), 0, 0);
  hub.sendWeights = sendWeights;
  expect(await model().load()).toEqual(real);
  expect(partials()).toEqual([]);
});

it("lets several processes download at once", async () => {
  const waiting = [];
  hub.sendWeights = (response, bytes) => {
    if (waiting.push(response) === 3) for (const each of waiting) each.end(bytes);
  };
  const exits = await Promise.all([1, 2, 3].map(() => once(loadInAnotherProcess(), "exit")));
  expect(exits.map(([code]) => code)).toEqual([0, 0, 0]);
  expect(await model({ offline: true }).load()).toEqual(real);
});
