import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { writeCacheFile } from "./cache-file.ts";
import { isDebertaV3, SAFETENSORS } from "./layout.ts";
import type { Settings } from "./settings.ts";

/** Raise it when a builder changes, so that graphs are built anew. */
const GRAPH_VERSION = 1;

export interface GraphFile {
  /** An ONNX model. */
  path: string;
  /** The SHA-256 digest of the original weights file. */
  digest: string;
}

/** Safetensors are turned into ONNX once, and the result is kept in the cache. */
export async function prepareGraph(
  { weightsPath, config }: Settings,
  cacheDirectory: string,
): Promise<GraphFile> {
  const digest = await cachedDigest(weightsPath, cacheDirectory);
  if (!weightsPath.endsWith(SAFETENSORS)) return { path: weightsPath, digest };

  const graphPath = join(cacheDirectory, ".graphs", `${digest}-${GRAPH_VERSION}.onnx`);
  if (!existsSync(graphPath)) {
    const build = isDebertaV3(config)
      ? (await import("./deberta.ts")).debertaGraph
      : (await import("./bert.ts")).bertGraph;
    await writeCacheFile(graphPath, build(config, await readFile(weightsPath)));
  }
  return { path: graphPath, digest };
}

/** Reading all the weights slows every start, so their digest is kept for as long as the file is untouched. */
async function cachedDigest(path: string, cacheDirectory: string): Promise<string> {
  const { size, ino, ctimeMs } = await stat(path);
  const cachePath = join(cacheDirectory, ".graphs", `${ino}-${size}-${ctimeMs}.sha256`);
  if (existsSync(cachePath)) return readFile(cachePath, "utf8");
  const digest = await hashFile(path);
  // The folder of models may be read-only.
  await Promise.allSettled([writeCacheFile(cachePath, Buffer.from(digest))]);
  return digest;
}

async function hashFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest("hex");
}
