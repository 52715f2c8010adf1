import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../core/errors.ts";
import { entailmentOf, labelsOf } from "./entailment.ts";
import { ExitGate } from "./exit-gate.ts";
import { prepareGraph } from "./graph-file.ts";
import { pool } from "./pooling.ts";
import type { LoadedModel, Operations, Reply, Request } from "./protocol.ts";
import { loadNative, type Output, openSession } from "./session.ts";
import { readSettings, type Settings } from "./settings.ts";
import type { ModelSource } from "./source.ts";
import { createTokenize, isEnglishOnly } from "./tokens.ts";
import { Turns, type Urgency } from "./turns.ts";

interface Model extends LoadedModel, Pick<Settings, "config" | "pooling" | "prefixes"> {
  id: string;
  /**
   * Texts run one at a time. An int8 graph scales its activations by their range over the whole input,
   * so in a batch each text would change the others' results.
   */
  run(urgency: Urgency, text: string, pair?: string): Promise<Output>;
}

const gate = new ExitGate(workerData);
const turns = new Turns();
const models = new Map<string, Promise<Model>>();

const operations: Operations = {
  nativeRuntimeFailure: () => inTurn("query", async () => loadNative().failure),

  async loadEmbedder(source) {
    const { id, runtime, englishOnly, run } = await modelAt(source);
    const { shape } = await run("query", "");
    if (shape.length !== 3)
      throw new Error("it is not a sentence embedder that gives a vector for each token");
    return { id, dimensions: shape[2], runtime, englishOnly };
  },

  async loadReranker(source) {
    const { runtime, englishOnly, run } = await modelAt(source);
    const { values } = await run("rerank", "", "");
    if (values.length !== 1) throw new Error("it is not a cross-encoder that gives one score");
    return { runtime, englishOnly };
  },

  async loadEntailer(source) {
    const { runtime, config } = await modelAt(source);
    labelsOf(config);
    return { runtime };
  },

  async embed(source, texts, purpose) {
    const { run, prefixes, pooling } = await modelAt(source);
    const vectors: Float32Array[] = [];
    for (const text of texts) vectors.push(pool(await run(purpose, prefixes[purpose] + text), pooling));
    return vectors;
  },

  async score(source, query, texts) {
    const { run } = await modelAt(source);
    const scores: number[] = [];
    for (const text of texts) scores.push((await run("rerank", query, text)).values[0]);
    return scores;
  },

  async entail(source, premise, hypothesis) {
    const { run, config } = await modelAt(source);
    return entailmentOf((await run("passage", premise, hypothesis)).values, labelsOf(config));
  },
};

parentPort?.on("message", async (request: Request) => parentPort?.postMessage(await answer(request)));

async function answer({ id, operation, parameters }: Request): Promise<Reply> {
  try {
    return { id, result: await Reflect.apply(operations[operation], undefined, parameters) };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

function modelAt(source: ModelSource): Promise<Model> {
  const key = `${source.forceWasm} ${source.folder}`;
  let model = models.get(key);
  if (!model) {
    model = loadModel(source);
    models.set(key, model);
    model.catch(() => models.delete(key));
  }
  return model;
}

async function loadModel(source: ModelSource): Promise<Model> {
  const settings = readSettings(source);
  const { pooling, prefixes, maxTokens } = settings;
  const tokenize = createTokenize(settings);
  const { path, digest } = await prepareGraph(settings, source.cacheDirectory);
  const graph = await readFile(path);
  const session = await inTurn("rerank", () => openSession(graph, source)).catch((cause) => {
    throw new Error(`${path} cannot be run; if it is damaged, delete it. ${messageOf(cause)}`, { cause });
  });
  const identity = createHash("sha256").update(JSON.stringify([digest, pooling, prefixes, maxTokens]));
  return {
    id: `local:${identity.digest("hex").slice(0, 16)}`,
    runtime: session.runtime,
    config: settings.config,
    englishOnly: isEnglishOnly(settings),
    pooling,
    prefixes,
    run: (urgency, text, pair) => inTurn(urgency, () => session.run(tokenize(text, pair))),
  };
}

function inTurn<Result>(urgency: Urgency, work: () => Promise<Result>): Promise<Result> {
  return turns.take(urgency, () => gate.pass(work));
}
