import { BethinkError, messageOf } from "../../core/errors.ts";
import type { OnProgress } from "../../core/progress.ts";
import { hasWeights, type ModelSource, sourceOf } from "./source.ts";

const RETRY_AFTER_MS = 30_000;

export interface LocalOptions {
  /** Where downloads are kept; the user's cache folder by default. */
  cacheDirectory?: string;
  /** Never download. HF_HUB_OFFLINE does the same. */
  offline?: boolean;
  onProgress?: OnProgress;
  /** Only a few texts will be run, so loading quickly matters more than running quickly. */
  shortLived?: boolean;
}

/**
 * One caller's handle on a model. It finds or downloads the files, loads them once, and explains failures.
 */
export class ModelHandle<Loaded> {
  readonly #name: string;
  readonly #options: LocalOptions;
  readonly #load: (source: ModelSource) => Promise<Loaded>;
  readonly #closing = new AbortController();
  #loading?: Promise<{ source: ModelSource; loaded: Loaded }>;
  #retryAt = Number.POSITIVE_INFINITY;

  constructor(name: string, options: LocalOptions, load: (source: ModelSource) => Promise<Loaded>) {
    this.#name = name;
    this.#options = options;
    this.#load = load;
  }

  async use<Result>(
    work: (source: ModelSource, loaded: Loaded) => Result | Promise<Result>,
  ): Promise<Result> {
    try {
      this.#closing.signal.throwIfAborted();
      const { source, loaded } = await this.#loadOnce();
      return await work(source, loaded);
    } catch (error) {
      throw new BethinkError("unavailable", `The model ${this.#name} is unavailable: ${messageOf(error)}`, {
        cause: error,
      });
    }
  }

  isDownloaded(): boolean {
    return hasWeights(sourceOf(this.#name, this.#options.cacheDirectory));
  }

  close(): void {
    this.#closing.abort(new Error("it was closed"));
  }

  /** A failed load is remembered for a while, so that each write does not wait for it to fail again. */
  #loadOnce(): Promise<{ source: ModelSource; loaded: Loaded }> {
    if (!this.#loading || Date.now() >= this.#retryAt) {
      this.#retryAt = Number.POSITIVE_INFINITY;
      this.#loading = this.#fetchAndLoad();
      this.#loading.catch(() => {
        this.#retryAt = Date.now() + RETRY_AFTER_MS;
      });
    }
    return this.#loading;
  }

  async #fetchAndLoad(): Promise<{ source: ModelSource; loaded: Loaded }> {
    const source = {
      ...sourceOf(this.#name, this.#options.cacheDirectory),
      shortLived: this.#options.shortLived,
    };
    if (source.onHub && !hasWeights(source)) await this.#download(source.folder);
    return { source, loaded: await this.#load(source) };
  }

  async #download(folder: string): Promise<void> {
    const { offline, onProgress } = this.#options;
    if (offline || /^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? "")) {
      throw new Error(
        "it is not downloaded, and offline mode is on. Go online once, or name a folder that holds it.",
      );
    }
    const { download } = await import("./download.ts");
    await download({ name: this.#name, folder, signal: this.#closing.signal, onProgress });
  }
}
