import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { DEFAULT_EMBEDDER, DEFAULT_RERANKER, localEmbedder, localReranker } from "./index.ts";
import { sourceOf } from "./source.ts";

const scratch = mkdtempSync(join(tmpdir(), "bethink-models-"));
const embedder = localEmbedder(DEFAULT_EMBEDDER);
const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
const longText = `Ana ${"walked along the river and ".repeat(200)}`;

function copyOfDefault(name, files = {}) {
  const folder = join(scratch, name);
  cpSync(sourceOf(DEFAULT_EMBEDDER).folder, folder, { recursive: true });
  mkdirSync(join(folder, "1_Pooling"));
  for (const [file, content] of Object.entries(files))
    writeFileSync(join(folder, file), JSON.stringify(content));
  return folder;
}

beforeAll(() => Promise.all([embedder.load(), localReranker(DEFAULT_RERANKER).load()]));
afterEach(() => vi.unstubAllEnvs());
afterAll(() => rmSync(scratch, { recursive: true }));

describe.each(["native", "wasm"])("on the %s runtime", (runtime) => {
  it("finds a text by its meaning, under the same id", async () => {
    vi.stubEnv("BETHINK_RUNTIME", runtime);
    const model = localEmbedder(DEFAULT_EMBEDDER);
    expect(await model.load()).toEqual({
      id: "local:bdd3c2b5f0bf937a",
      dimensions: 384,
      runtime,
      englishOnly: true,
    });
    const [query] = await model.embed(["Which pet do I have?"], { purpose: "query" });
    const [dog, build] = await model.embed(["My beagle is called Toast", "The build fails on a cold cache"]);
    expect(dot(query, dog)).toBeGreaterThan(dot(query, build) + 0.2);
    expect(dot(dog, (await embedder.embed(["My beagle is called Toast"]))[0])).toBeGreaterThan(0.99);
  });

  it("scores pairs as PyTorch does with the float weights", async () => {
    vi.stubEnv("BETHINK_RUNTIME", runtime);
    const expected = new Map([
      ["Ana moved to Lisbon last spring.", 4.09],
      ["Ben lives in a flat above the bakery.", -8.42],
      ["The build fails when the cache is cold.", -11.32],
      ["Café naïve 北京 🙂 getUserById", -11.09],
      [longText, -3.06],
    ]);
    const reranker = localReranker(DEFAULT_RERANKER);
    expect(await reranker.load()).toEqual({ runtime, englishOnly: true });
    const scores = await reranker.score("Where does Ana live?", [...expected.keys()]);
    for (const [index, score] of [...expected.values()].entries())
      expect(scores[index]).toBeCloseTo(score, 0);
  });
});

describe("embedding", () => {
  it("gives any text a unit vector that does not depend on the texts beside it", async () => {
    const texts = fc.array(fc.string({ unit: "binary" }), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(texts, async (texts) => {
      const [vector] = await embedder.embed(texts);
      expect(dot(vector, vector)).toBeCloseTo(1);
      expect(await embedder.embed([texts[0]])).toEqual([vector]);
    });
    await fc.assert(property, {
      seed: 1,
      numRuns: 30,
      examples: [[["", "a"]], [["\ud800\0[SEP]", longText]]],
    });
  });

  it("reads the start of a huge text", async () => {
    const [huge, long] = await embedder.embed([longText.repeat(500), longText]);
    expect(huge).toEqual(long);
  });

  it("answers a query before the passages that came first", async () => {
    const finished = [];
    const passages = Array.from({ length: 20 }, () =>
      embedder.embed([longText]).then(() => finished.push("passage")),
    );
    await embedder.embed(["a", "b", "c", "d"], { purpose: "query" });
    expect(finished.length).toBeLessThan(passages.length / 2);
    await Promise.all(passages);
  });

  it("refuses work once closed, while others go on", async () => {
    const closed = localEmbedder(DEFAULT_EMBEDDER);
    await closed.load();
    closed.close();
    await expect(closed.embed(["a"])).rejects.toMatchObject({ code: "unavailable" });
    expect(await embedder.embed(["a"])).toHaveLength(1);
  });

  it("builds from safetensors the model that was published as ONNX", async () => {
    const built = localEmbedder("sentence-transformers/all-MiniLM-L6-v2");
    const texts = ["I moved to Lisbon", "git rebase --onto main", longText.slice(0, 500)];
    const [ours, published] = await Promise.all([built.embed(texts), embedder.embed(texts)]);
    for (const [index, vector] of ours.entries()) expect(dot(vector, published[index])).toBeGreaterThan(0.97);
    expect((await built.load()).id).not.toBe((await embedder.load()).id);
  });

  it("tells an embedder from a reranker", async () => {
    await expect(localEmbedder(DEFAULT_RERANKER).load()).rejects.toThrow("not a sentence embedder");
    await expect(localReranker(DEFAULT_EMBEDDER).load()).rejects.toThrow("not a cross-encoder");
  });
});

describe("a folder", () => {
  it("has the id of the model that it copies", async () => {
    expect(await localEmbedder(copyOfDefault("copy")).load()).toEqual(await embedder.load());
  });

  it("is pooled as it asks, under another id", async () => {
    const model = localEmbedder(
      copyOfDefault("cls", { "1_Pooling/config.json": { pooling_mode_cls_token: true } }),
    );
    expect((await model.load()).id).not.toBe((await embedder.load()).id);
    expect(await model.embed(["Lisbon"])).not.toEqual(await embedder.embed(["Lisbon"]));
  });

  it.each([
    ["e5-small-v2", {}, ["query: Lisbon", "passage: Lisbon"]],
    [
      "prompted",
      { "config_sentence_transformers.json": { prompts: { query: "find: " } } },
      ["find: Lisbon", "Lisbon"],
    ],
  ])("%s gets its prefixes", async (name, files, prefixed) => {
    const model = localEmbedder(copyOfDefault(name, files));
    const vectors = [
      ...(await model.embed(["Lisbon"], { purpose: "query" })),
      ...(await model.embed(["Lisbon"])),
    ];
    expect(vectors).toEqual(await embedder.embed(prefixed));
  });

  it.each([
    ["damaged", { "onnx/model_quantized.onnx": "junk" }, "model_quantized.onnx cannot be run"],
    ["dense", { "modules.json": [{ type: "sentence_transformers.models.Dense" }] }, "Dense is not supported"],
    ["max", { "1_Pooling/config.json": { pooling_mode_max_tokens: true } }, "only mean and CLS"],
  ])("%s is refused with the reason", async (name, files, reason) => {
    await expect(localEmbedder(copyOfDefault(name, files)).load()).rejects.toThrow(reason);
  });

  it("of IR version 10, which the native runtime refuses, runs on WebAssembly", async () => {
    const folder = copyOfDefault("newer");
    const file = join(folder, "onnx/model_quantized.onnx");
    // A graph's first field is its IR version: a tag, then one byte.
    writeFileSync(file, readFileSync(file).fill(10, 1, 2));
    const model = localEmbedder(folder);
    expect(await model.load()).toMatchObject({ runtime: "wasm" });
    const texts = ["My beagle is called Toast"];
    expect(dot((await model.embed(texts))[0], (await embedder.embed(texts))[0])).toBeGreaterThan(0.99);
  });

  it("that is missing is named", async () => {
    await expect(localEmbedder(join(scratch, "absent")).load()).rejects.toThrow(
      /absent.config\.json is missing/,
    );
  });
});

describe("the process", () => {
  const startBulk = `void model.embed(Array(100000).fill("word ".repeat(200))); await model.embed(["a"]);`;

  it.each([
    ["when idle, with nothing closed", "", 0],
    ["on process.exit during a batch", `${startBulk} setTimeout(() => process.exit(7), 20);`, 7],
    ["on an uncaught error during a batch", `${startBulk} setTimeout(() => { throw new Error(); }, 20);`, 1],
  ])("ends cleanly and silently %s", async (_when, ending, code) => {
    const script = `
      import { DEFAULT_EMBEDDER, localEmbedder } from ${JSON.stringify(new URL("./index.ts", import.meta.url))};
      const model = localEmbedder(DEFAULT_EMBEDDER);
      await model.load();
      ${ending}`;
    const run = promisify(execFile)(process.execPath, ["--import=tsx", "--input-type=module", "-e", script]);
    expect({ code: 0, ...(await run.catch((failure) => failure)) }).toMatchObject({ code, stdout: "" });
  });
});
