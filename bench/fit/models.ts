import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Embedder, Reranker } from "../../src/models/embedder.ts";
import {
  DEFAULT_EMBEDDER,
  DEFAULT_RERANKER,
  localEmbedder,
  localReranker,
} from "../../src/models/local/index.ts";
import type { Cache } from "../harness/cache.ts";

/** The default models. Everything that they compute is kept, as fitting and measuring ask the same often. */
export async function cachedModels(
  cache: Cache,
): Promise<{ embedder: Embedder; reranker: Reranker; folder: string }> {
  const folder = cache.path("ranking");
  mkdirSync(folder, { recursive: true });
  return {
    folder,
    embedder: await cachedEmbedder(DEFAULT_EMBEDDER, folder),
    reranker: await cachedReranker(DEFAULT_RERANKER, folder),
  };
}

export async function cachedEmbedder(name: string, folder: string): Promise<Embedder> {
  const model = localEmbedder(name);
  const { id, dimensions, englishOnly } = await model.load();
  const cache = new Outputs(folder, id);
  return {
    id,
    dimensions,
    englishOnly,
    embed: (texts, options) =>
      cache.get(options?.purpose ?? "", texts, (missing) => model.embed(missing, options)),
  };
}

export async function cachedReranker(name: string, folder: string): Promise<Reranker> {
  const model = localReranker(name);
  const cache = new Outputs(folder, model.id);
  return {
    id: model.id,
    englishOnly: (await model.load()).englishOnly,
    async score(query, texts) {
      const rows = await cache.get(query, texts, async (missing) =>
        (await model.score(query, missing)).map((score) => Float32Array.of(score)),
      );
      return rows.map(([score]) => score);
    },
  };
}

/** One model's outputs, as an append-only file of lines: a hash of the input, a tab, and the output in base64. */
class Outputs {
  readonly #path: string;
  readonly #rows: Map<string, string>;

  constructor(folder: string, model: string) {
    const path = join(folder, `${encodeURIComponent(model)}.tsv`);
    const lines = existsSync(path) ? readFileSync(path, "utf8").trimEnd().split("\n") : [];
    this.#path = path;
    this.#rows = new Map(lines.map((line) => line.split("\t") as [string, string]));
  }

  async get(
    prefix: string,
    texts: string[],
    compute: (missing: string[]) => Promise<Float32Array[]>,
  ): Promise<Float32Array[]> {
    const keyOf = (text: string): string => createHash("sha1").update(`${prefix}\0${text}`).digest("base64");
    const missing = texts.filter((text) => !this.#rows.has(keyOf(text)));
    for (const [place, row] of (missing.length > 0 ? await compute(missing) : []).entries()) {
      const encoded = Buffer.from(row.slice().buffer).toString("base64");
      this.#rows.set(keyOf(missing[place]), encoded);
      appendFileSync(this.#path, `${keyOf(missing[place])}\t${encoded}\n`);
    }
    return texts.map(
      (text) =>
        new Float32Array(Uint8Array.from(Buffer.from(this.#rows.get(keyOf(text)) ?? "", "base64")).buffer),
    );
  }
}
