import { setImmediate as breathe } from "node:timers/promises";
import { chunksOf } from "../core/batches.ts";
import { BethinkError } from "../core/errors.ts";
import { KeyedQueue } from "../core/keyed-queue.ts";
import type { Progress } from "../core/progress.ts";
import type { Embedder } from "../models/embedder.ts";
import { textToEmbed } from "../recall/passages.ts";
import type { Unembedded, Vectors } from "../store/database.ts";
import { EmbedderChoice, type EmbedderSources } from "./embedder-choice.ts";

const BATCH = 256;
/** The most passages that a recall embeds before it answers: enough for a few writes made offline. */
const CATCH_UP_BATCH = 64;
/** A write or a recall moves a scope of up to this many passages to another embedder, which takes seconds. */
const QUICK_SWITCH_PASSAGES = 2_000;

export type Report = (progress: Progress) => Promise<void>;

/** Keeps a store's vectors in step with its passages. With no sources, it has nothing to do. */
export class Embedding {
  readonly #vectors: Vectors;
  readonly #choice: EmbedderChoice | undefined;
  /** A scope's batches go one at a time, so that no two embed the same passages. */
  readonly #queue = new KeyedQueue();
  #activeFills = 0;

  constructor(vectors: Vectors, sources: EmbedderSources | undefined) {
    this.#vectors = vectors;
    this.#choice = sources && new EmbedderChoice(vectors, sources);
  }

  get enabled(): boolean {
    return this.#choice !== undefined;
  }

  /** The embedder that a scope's vectors come from. Rejects if that is not configured, or cannot be loaded. */
  async embedder(scope: string): Promise<Embedder> {
    const [profile] = await this.#vectors.profiles([scope]);
    return this.#requireChoice().embedderFor(profile?.embedder);
  }

  /** The scopes in groups whose vectors can be compared. There is one group unless their languages differ. */
  async comparable(scopes: string[]): Promise<string[][]> {
    const profiles = await this.#vectors.profiles(scopes);
    const groups = [true, false].map((isOwn) =>
      profiles.filter(({ embedder }) => (embedder !== undefined) === isOwn).map(({ name }) => name),
    );
    return profiles.length > 0 ? groups.filter((group) => group.length > 0) : [scopes];
  }

  adopt(): Promise<Embedder> {
    return this.#requireChoice().adopt();
  }

  /** Gives each of these scopes, or of all, the embedder for its language. Resolves to notices for the user. */
  async suitLanguages(scopes: string[] | undefined, { patient = false } = {}): Promise<string[]> {
    if (!this.#choice) return [];
    const notices: string[] = [];
    for (const profile of await this.#vectors.profiles(scopes)) {
      const { switched, notice } = await this.#choice.suit(
        profile,
        patient ? Infinity : QUICK_SWITCH_PASSAGES,
      );
      if (notice) notices.push(notice);
      if (switched && !patient) await this.fill([profile.name]);
    }
    return notices;
  }

  /** Embeds these passages of a scope, and saves their vectors. */
  async add(scope: string, passages: Unembedded[]): Promise<Float32Array[]> {
    if (!this.enabled || passages.length === 0) return [];
    const embedder = await this.embedder(scope);
    const vectors: Float32Array[] = [];
    for (const batch of chunksOf(passages, BATCH)) {
      const texts = batch.map((passage) => textToEmbed(passage.memory, passage));
      const made = await embedder.embed(texts, { purpose: "passage" });
      await this.#vectors.save(
        scope,
        embedder,
        batch.map(({ passage }, index) => ({ passage, vector: made[index] })),
      );
      vectors.push(...made);
    }
    return vectors;
  }

  /** Embeds every passage that has no vector, in these scopes or in all. Resolves to how many it did. */
  async fill(scopes: string[] | undefined, report?: Report): Promise<number> {
    if (!this.enabled) return 0;
    this.#activeFills++;
    try {
      const total = report ? await this.#vectors.countMissing(scopes) : 0;
      for (let done = 0; ; await breathe()) {
        const count = await this.#fillBatch(scopes, BATCH);
        if (count === 0) return done;
        done += count;
        await report?.({ task: "Embedding", done, total: Math.max(done, total), unit: "items" });
      }
    } finally {
      this.#activeFills--;
    }
  }

  /** Embeds a few missing passages, unless a fill is under way. Resolves to how many are left. */
  async catchUp(scopes: string[], most = CATCH_UP_BATCH): Promise<number> {
    const missing = await this.#vectors.countMissing(scopes);
    if (missing === 0 || this.#activeFills > 0) return missing;
    return Math.max(missing - (await this.#fillBatch(scopes, most)), 0);
  }

  async #fillBatch(scopes: string[] | undefined, size: number): Promise<number> {
    let done = 0;
    for (const scope of await this.#vectors.scopesMissing(scopes)) {
      if (done >= size) break;
      const embed = async (): Promise<unknown[]> =>
        this.add(scope, await this.#vectors.missing(scope, size - done));
      done += (await this.#queue.run(scope, embed)).length;
    }
    return done;
  }

  #requireChoice(): EmbedderChoice {
    if (!this.#choice) throw new BethinkError("unavailable", 'The embedder is set to "none".');
    return this.#choice;
  }
}
