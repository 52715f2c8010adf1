import { hexDigest } from "../../src/core/digest.ts";
import type { Embedder } from "../../src/models/embedder.ts";
import { localEmbedder } from "../../src/models/local/index.ts";
import { Connection } from "../../src/store/sqlite/connection.ts";

/** The embedder of every system that is compared. */
export const EMBEDDER = "Xenova/all-MiniLM-L6-v2";

export async function loadEmbedder(): Promise<Embedder> {
  const model = localEmbedder(EMBEDDER);
  const { id, dimensions } = await model.load();
  return { id, dimensions, embed: model.embed };
}

/** The same vectors, each made once and kept in a file. For preparing stores, never for timing. */
export function withCache(embedder: Embedder, path: string): Embedder {
  const cache = new Connection(path);
  cache.exec(`
    PRAGMA busy_timeout = 60000;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS vectors (embedder TEXT, text TEXT, vector BLOB, PRIMARY KEY (embedder, text));
  `);
  const lookUp = (text: string): Float32Array | undefined => {
    const bytes = cache.value<Uint8Array | undefined>(
      "SELECT vector FROM vectors WHERE embedder = ? AND text = ?",
      embedder.id,
      text,
    );
    return bytes && decodeVector(bytes);
  };
  return {
    ...embedder,
    async embed(texts) {
      const known = texts.map(lookUp);
      const missing = texts.filter((_, index) => !known[index]);
      const made = missing.length > 0 ? await embedder.embed(missing) : [];
      for (const [index, text] of missing.entries())
        cache.run("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", embedder.id, text, made[index]);
      let next = 0;
      return known.map((vector) => vector ?? made[next++]);
    },
  };
}

/** Gives each text that is not among the `lenders` the vector of one that is. */
export function borrowing(embedder: Embedder, lenders: string[]): Embedder {
  const own = new Set(lenders);
  const lenderOf = (text: string): string =>
    own.has(text) ? text : lenders[Number.parseInt(hexDigest(text, 8), 16) % lenders.length];
  return { ...embedder, embed: (texts) => embedder.embed(texts.map(lenderOf)) };
}

/** Copies the bytes, as a Buffer need not start on a multiple of four. */
export function decodeVector(bytes: Uint8Array): Float32Array {
  return new Float32Array(new Uint8Array(bytes).buffer);
}
