import { BethinkError, messageOf } from "../core/errors.ts";
import { type Embedder, nameOf, sameEmbedder } from "../models/embedder.ts";
import type { EmbedderIdentity, ScopeProfile, Vectors } from "../store/database.ts";

/**
 * A scope switches to the multilingual embedder when its share of non-English terms exceeds `to`, and
 * switches back when the share falls below `back`.
 */
const SWITCH_SHARES = { to: 0.5, back: 0.2 };
/** One greeting in Spanish must not start a large download. */
const LEAST_EVIDENCE = { passages: 3, foreignTerms: 30 };

/** Gives the embedder once it can be used, or rejects with why it cannot. */
export type EmbedderSource = () => Promise<Embedder>;

export interface EmbedderSources {
  configured: EmbedderSource;
  /** Missing if the user chose the embedder, as that choice is never overridden. */
  multilingual?: {
    load: EmbedderSource;
    /** Its name and the size of its download, for notices. */
    description: string;
    /** False while offline. A scope that already has the multilingual embedder still uses it. */
    maySwitch: boolean;
  };
}

/** Knows which embedder each scope's vectors come from, and moves a scope to the one that suits its language. */
export class EmbedderChoice {
  readonly #vectors: Vectors;
  readonly #sources: EmbedderSources;

  constructor(vectors: Vectors, sources: EmbedderSources) {
    this.#vectors = vectors;
    this.#sources = sources;
  }

  /** Rejects if the embedder that made the scope's vectors is not among those configured. */
  async embedderFor(own: ScopeProfile["embedder"]): Promise<Embedder> {
    const { configured, multilingual } = this.#sources;
    const [embedder, stored] = await Promise.all([
      own && multilingual ? multilingual.load() : configured(),
      own ?? this.#vectors.embedder(),
    ]);
    if (stored && !sameEmbedder(stored, embedder)) throw mismatch(stored, embedder);
    return embedder;
  }

  /**
   * Makes the configured embedder the store's. Old vectors are dropped only after a test embedding succeeds.
   */
  async adopt(): Promise<Embedder> {
    const embedder = await this.#sources.configured();
    await embedder.embed(["ready"], { purpose: "passage" });
    await this.#vectors.adopt(embedder);
    if (this.#sources.multilingual) return embedder;
    for (const { name } of await this.#vectors.profiles(undefined))
      await this.#vectors.adoptInScope(name, undefined);
    return embedder;
  }

  /**
   * Changes a scope's embedder if its language calls for that, which drops its vectors. A scope of more than
   * `mostPassages` passages is not changed. The notice says what was done, or why it was not.
   */
  async suit(profile: ScopeProfile, mostPassages: number): Promise<{ switched: boolean; notice?: string }> {
    const { multilingual } = this.#sources;
    const isMultilingual = profile.embedder !== undefined;
    if (!multilingual || isMostlyForeign(profile) === isMultilingual) return { switched: false };
    const mayNow = multilingual.maySwitch && profile.passages <= mostPassages;
    const finding = `The scope ${JSON.stringify(profile.name)} is mostly not in English`;
    if (!mayNow) {
      const remedy = multilingual.maySwitch ? "`bethink reembed`" : "Going online";
      const notice = `${finding}, but its embedder is. ${remedy} moves it to ${multilingual.description}.`;
      return { switched: false, notice: isMultilingual ? undefined : notice };
    }
    try {
      // A store whose vectors come from an embedder that was chosen earlier is left as it is.
      if (isMultilingual || (await this.#vectors.embedder())) await this.embedderFor(undefined);
      await this.#vectors.adoptInScope(profile.name, isMultilingual ? undefined : await multilingual.load());
    } catch (error) {
      return { switched: false, notice: `${finding}, but keeps its embedder for now. ${messageOf(error)}` };
    }
    const notice = `${finding}, so it now uses ${multilingual.description}. The "embedder" setting overrides this.`;
    return { switched: true, notice: isMultilingual ? undefined : notice };
  }
}

function isMostlyForeign({ embedder, passages, terms, foreignTerms }: ScopeProfile): boolean {
  if (embedder) return foreignTerms >= SWITCH_SHARES.back * terms;
  const hasEvidence = passages >= LEAST_EVIDENCE.passages && foreignTerms >= LEAST_EVIDENCE.foreignTerms;
  return hasEvidence && foreignTerms > SWITCH_SHARES.to * terms;
}

function mismatch(stored: EmbedderIdentity, configured: Embedder): BethinkError {
  const origin =
    nameOf(stored) === nameOf(configured)
      ? `another version of ${nameOf(stored)}`
      : `${nameOf(stored)}, not from ${nameOf(configured)}`;
  return new BethinkError(
    "conflict",
    `The store's vectors come from ${origin}. Use that embedder, or re-embed the store with \`bethink reembed\`.`,
  );
}
