import { BethinkError } from "../core/errors.ts";
import type { OnProgress } from "../core/progress.ts";
import type { EmbedderSource, EmbedderSources } from "../memory/embedder-choice.ts";
import { redactFor } from "../memory/redact.ts";
import { endpointOf, type HostedName, splitEmbedder } from "../models/chat/providers.ts";
import type { Embedder, Reranker } from "../models/embedder.ts";
import type { Entailer, Entailment } from "../models/entailer.ts";
import type { LocalEmbedder, LocalEntailer, LocalModel, LocalReranker } from "../models/local/index.ts";
import { MULTILINGUAL_EMBEDDER, MULTILINGUAL_MEGABYTES } from "../models/local/names.ts";
import { sharedBaseUrl } from "./chat-choice.ts";
import type { Config } from "./config.ts";

const NONE = "none";

export interface ModelOptions {
  /** A model of the caller's own, in place of the configured one. */
  embedder?: Embedder;
  reranker?: Reranker;
  entailer?: Entailer;
  /** Set to borrow the embedders of another open store. */
  embedders?: EmbedderSources;
  /** Told of downloads. */
  onProgress?: OnProgress;
  /** Set by servers, which answer by keywords while a model downloads. Others wait for it. */
  downloadInBackground?: boolean;
  /** Set by a server whose callers may be other people than its operator. */
  servesOthers?: boolean;
  /** Set by a process that ends after one event, as a hook does. */
  shortLived?: boolean;
}

export interface ModelStatus {
  name: string;
  /** Whether it can be used without a download. */
  ready: boolean;
}

interface Handles {
  embedder: LocalEmbedder;
  multilingual: LocalEmbedder;
  reranker: LocalReranker;
  entailer: LocalEntailer;
}

/** The small models of one open store. None is loaded, nor is the code that runs them, until it is used. */
export class Models {
  readonly embedders: EmbedderSources | undefined;
  readonly reranker: Reranker | undefined;
  readonly entailer: Entailer | undefined;
  readonly #config: Config;
  readonly #options: ModelOptions;
  readonly #closing = new AbortController();
  #local: Promise<Handles> | undefined;

  constructor(config: Config, options: ModelOptions) {
    this.#config = config;
    this.#options = options;
    const own = options.embedder && checked(options.embedder, config, "queries");
    const hosted = splitEmbedder(config.embedder);
    if (own) this.embedders = { configured: async () => own };
    else
      this.embedders = options.embedders ?? (hosted ? this.#hostedEmbedders(hosted) : this.#localEmbedders());
    if (options.reranker) this.reranker = withRedactedQuery(options.reranker, config);
    else if (config.reranker !== NONE) this.reranker = this.#localReranker();
    if (options.entailer) this.entailer = options.entailer;
    else if (config.entailer !== NONE) {
      this.entailer = {
        id: config.entailer,
        entail: (premise, hypothesis) => this.#entailLocally(premise, hypothesis),
      };
    }
  }

  /** The configured embedder, whatever a scope may use in its place. */
  get embedder(): EmbedderSource | undefined {
    return this.embedders?.configured;
  }

  /** Whether the embedder is a provider's, chosen by name. */
  get embedderIsHosted(): boolean {
    return !this.#options.embedder && splitEmbedder(this.#config.embedder) !== undefined;
  }

  async status(role: "embedder" | "reranker" | "entailer"): Promise<ModelStatus | null> {
    const own = this.#options[role];
    if (own) return { name: ("name" in own && own.name) || own.id, ready: true };
    if (role === "embedder" && this.embedderIsHosted) return { name: this.#config.embedder, ready: true };
    return this[role]
      ? { name: this.#config[role], ready: (await this.#handles())[role].isDownloaded() }
      : null;
  }

  /** Loads the configured embedder and waits for it, even if `downloadInBackground` is set. */
  async whenEmbedderLoaded(): Promise<void> {
    if (this.embedderIsHosted) await this.embedder?.();
    else if (this.embedder && !this.#options.embedder) await (await this.#handles()).embedder.load();
  }

  async close(): Promise<void> {
    this.#closing.abort(new BethinkError("unavailable", "The store was closed."));
    for (const model of Object.values((await this.#local) ?? {})) model.close();
  }

  #hostedEmbedders(hosted: HostedName): EmbedderSources {
    const config = this.#config;
    let load: EmbedderSource | undefined;
    let embedder: Embedder | undefined;
    const configured = async (): Promise<Embedder> => {
      const { hostedEmbedder } = await import("../models/hosted-embedder.ts");
      load ??= hostedEmbedder({
        ...hosted,
        endpoint: endpointOf(
          config.embedder,
          config.embedderBaseUrl ?? sharedBaseUrl(hosted.provider, config),
        ),
        dimensions: config.embedderDimensions,
        timeoutMs: config.timeout * 1000,
        hidesDetails: this.#options.servesOthers,
        signal: this.#closing.signal,
      });
      embedder ??= checked(await load(), config, "all");
      return embedder;
    };
    return { configured };
  }

  #localEmbedders(): EmbedderSources | undefined {
    const { embedder, embedderIsChosen, offline } = this.#config;
    if (embedder === NONE) return undefined;
    const multilingual = {
      load: () => this.#localEmbedder("multilingual", MULTILINGUAL_EMBEDDER),
      description: `the embedder ${MULTILINGUAL_EMBEDDER}, a download of ${MULTILINGUAL_MEGABYTES} MB`,
      maySwitch: !offline,
    };
    return {
      configured: () => this.#localEmbedder("embedder", embedder),
      multilingual: embedderIsChosen ? undefined : multilingual,
    };
  }

  async #localEmbedder(role: "embedder" | "multilingual", name: string): Promise<Embedder> {
    const model = (await this.#handles())[role];
    const { id, dimensions, englishOnly } = await this.#load(model, name);
    return { id, name, dimensions, englishOnly, embed: model.embed };
  }

  /** Returns a reranker that loads on first use. Its `englishOnly` is accurate only after that. */
  #localReranker(): Reranker {
    const lazy = {
      id: this.#config.reranker,
      englishOnly: false,
      score: async (query: string, texts: string[]): Promise<number[]> => {
        const { reranker } = await this.#handles();
        lazy.englishOnly = (await this.#load(reranker, lazy.id)).englishOnly;
        return reranker.score(query, texts);
      },
    };
    return lazy;
  }

  async #entailLocally(premise: string, hypothesis: string): Promise<Entailment> {
    const { entailer } = await this.#handles();
    await this.#load(entailer, this.#config.entailer);
    return entailer.entail(premise, hypothesis);
  }

  #load<Loaded>(model: LocalModel<Loaded>, name: string): Promise<Loaded> {
    const loading = model.load();
    if (!this.#options.downloadInBackground || model.isDownloaded()) return loading;
    // The race reports a download that has already failed, without waiting for one still in progress.
    const downloading = new BethinkError("unavailable", `The model ${name} is still downloading.`);
    return Promise.race([loading, new Promise<never>((_, reject) => setImmediate(reject, downloading))]);
  }

  #handles(): Promise<Handles> {
    const { embedder, reranker, entailer, models: cacheDirectory, offline } = this.#config;
    const { onProgress, shortLived } = this.#options;
    const options = { cacheDirectory, offline, onProgress, shortLived };
    this.#local ??= import("../models/local/index.ts").then(
      ({ localEmbedder, localReranker, localEntailer }) => ({
        embedder: localEmbedder(embedder, options),
        multilingual: localEmbedder(MULTILINGUAL_EMBEDDER, options),
        reranker: localReranker(reranker, options),
        entailer: localEntailer(entailer, options),
      }),
    );
    return this.#local;
  }
}

/** A caller's own model may be a remote service. Passages were redacted when they were stored, but queries were not. */
function redactQueries(queries: string[], { redact }: Config): Promise<string[]> {
  return redactFor({ redacts: redact }, queries);
}

function withRedactedQuery(reranker: Reranker, config: Config): Reranker {
  return {
    id: reranker.id,
    get englishOnly() {
      return reranker.englishOnly;
    },
    score: async (query, texts) => reranker.score((await redactQueries([query], config))[0], texts),
  };
}

/**
 * Wraps a caller's or a provider's embedder to validate its vectors, since a bad one would silently spoil later
 * recalls. `redacts` says which texts are redacted before it is sent them.
 */
function checked(embedder: Embedder, config: Config, redacts: "queries" | "all"): Embedder {
  const { id, dimensions, englishOnly } = embedder;
  if (!id || !Number.isInteger(dimensions) || dimensions < 1 || typeof embedder.embed !== "function") {
    throw new BethinkError("invalid", "An embedder is a model's name, or { id, dimensions, embed(texts) }.");
  }
  const isSound = (vector: Float32Array): boolean =>
    vector?.length === dimensions && vector.every(Number.isFinite);
  return {
    id,
    name: embedder.name,
    dimensions,
    englishOnly,
    async embed(texts, options) {
      const sent =
        redacts === "all" || options?.purpose === "query" ? await redactQueries(texts, config) : texts;
      const vectors = await embedder.embed(sent, options);
      if (vectors?.length === texts.length && vectors.every(isSound)) return vectors;
      throw new BethinkError(
        "invalid",
        `The embedder ${id} must give ${dimensions} finite numbers for each text.`,
      );
    },
  };
}
