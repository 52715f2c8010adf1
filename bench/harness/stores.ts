import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { fingerprint } from "../../src/core/digest.ts";
import type { Embedder, ExportRecord, Store } from "../../src/index.ts";
import { openSqlite } from "../../src/store/sqlite/index.ts";
import type { Cache } from "./cache.ts";
import { originalsOf, writeCopy } from "./copies.ts";
import { type Corpus, entryOf } from "./corpus.ts";
import { PEERS, type Peer } from "./peers.ts";
import { importProduct, MAIN_SCOPE, STORE_FILE } from "./product.ts";
import type { Systems } from "./systems.ts";
import { borrowing } from "./vectors.ts";

export const SMALL = 1000;
export const MEDIUM = 10_000;
export const LARGE = 100_000;
export const HUGE = 1_000_000;
export const SMALL_SCOPE = "small";

const PROBE_STEP = 400;
const INDEX_TABLES = ["sqlite_schema", "passages", "postings", "facets", "vectors"];
const PEER_BATCH = 1000;

interface Materials {
  cache: Cache;
  corpus: Corpus;
  product: string;
  systems: Systems;
  cachedEmbedder: Embedder;
}

/** The folders of filled stores. Each is built from cached vectors, once for each way of indexing. */
export class Stores {
  readonly #materials: Materials;
  #stamp: Promise<string> | undefined;

  constructor(materials: Materials) {
    this.#materials = materials;
  }

  bethink(size: number): Promise<string> {
    const messages = this.#materials.corpus.messages(size);
    return this.#prepare(`bethink-${size}`, (folder) =>
      this.#fill(folder, size, (store) => store.scope(MAIN_SCOPE).import(messages)),
    );
  }

  /** The large store's texts ten times over in one scope, with the small store's written among them in another. */
  async huge(): Promise<string> {
    const { corpus } = this.#materials;
    const embedder = this.#embedderFor(HUGE);
    const copies = HUGE / LARGE - 1;
    const fill = async (folder: string): Promise<void> => {
      const originals = await originalsOf(corpus.messages(LARGE), embedder);
      const database = await openSqlite(join(folder, STORE_FILE));
      for (let copy = 0; copy < copies; copy++) {
        const [start, end] = [copy, copy + 1].map((part) => Math.round((SMALL * part) / copies));
        await writeCopy(database, embedder, originals.slice(start, end), {
          scope: SMALL_SCOPE,
          copy: 0,
        });
        await writeCopy(database, embedder, originals, { scope: MAIN_SCOPE, copy });
      }
      await database.close();
    };
    return this.#prepare(`bethink-${HUGE}`, fill, await this.bethink(LARGE));
  }

  /** The large store, after every second memory has been replaced by a new version. */
  async revised(): Promise<string> {
    const fill = async (store: Store): Promise<unknown> => {
      const records: ExportRecord[] = [];
      for await (const record of store.export()) {
        if (record.type === "bethink-export") records.push(record);
        if (record.type !== "memory" || Number(record.ref) % 2 === 1) continue;
        records.push({ ...record, id: `${record.id}-2`, ref: null, replaces: record.id, tags: ["revised"] });
      }
      return store.import([...records, { type: "end", records: records.length - 1 }]);
    };
    return this.#prepare(
      "bethink-revised",
      (folder) => this.#fill(folder, LARGE, fill),
      await this.bethink(LARGE),
    );
  }

  peer(name: Peer, size: number): Promise<string> {
    const { cache, corpus, systems } = this.#materials;
    const embedder = this.#embedderFor(size);
    const entries = corpus.messages(size).map(entryOf);
    return cache.folder(
      `stores/${name}-${size}`,
      fingerprint([PEERS[name].installation.packages, entries]),
      async (folder) => {
        const system = await systems.start(name, { folder, prepared: true });
        for (let start = 0; start < size; start += PEER_BATCH) {
          const batch = entries.slice(start, start + PEER_BATCH);
          const vectors = await embedder.embed(batch.map(({ content }) => content));
          const encoded = vectors.map(({ buffer }) => Buffer.from(buffer).toString("base64"));
          await system.call(
            "add",
            batch.map((entry, index) => ({ ...entry, vector: encoded[index] })),
          );
        }
        await systems.stop();
      },
    );
  }

  /** A scan takes as long whatever its vectors mean, so the larger stores reuse those of the medium one. */
  #embedderFor(size: number): Embedder {
    const { corpus, cachedEmbedder } = this.#materials;
    if (size <= MEDIUM) return cachedEmbedder;
    return borrowing(
      cachedEmbedder,
      corpus.messages(MEDIUM).map((message) => entryOf(message).content),
    );
  }

  async #prepare(name: string, fill: (folder: string) => Promise<unknown>, base?: string): Promise<string> {
    this.#stamp ??= this.#probe();
    return this.#materials.cache.folder(`stores/${name}`, await this.#stamp, (folder) => {
      if (base) copyFileSync(join(base, STORE_FILE), join(folder, STORE_FILE));
      return fill(folder);
    });
  }

  async #fill(folder: string, size: number, fill: (store: Store) => Promise<unknown>): Promise<void> {
    const { open } = await importProduct(this.#materials.product);
    const store = await open({ path: join(folder, STORE_FILE), embedder: this.#embedderFor(size) });
    await fill(store).finally(() => store.close());
  }

  /** Digests what a sample is indexed as. That changes with the format, the analyser and the embedder alone. */
  async #probe(): Promise<string> {
    const { cache, corpus } = this.#materials;
    const folder = cache.scratch();
    const messages = corpus.messages(LARGE).filter((_, index) => index < 100 || index % PROBE_STEP === 0);
    await this.#fill(folder, messages.length, (store) => store.scope(MAIN_SCOPE).import(messages));
    const database = new DatabaseSync(join(folder, STORE_FILE), { returnArrays: true });
    const tables = INDEX_TABLES.map((table) => database.prepare(`SELECT * FROM ${table}`).all());
    database.close();
    return fingerprint(
      JSON.stringify(tables, (_key, value) =>
        value instanceof Uint8Array ? Buffer.from(value).toJSON() : value,
      ),
    );
  }
}
