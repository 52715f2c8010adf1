import { BethinkError } from "../core/errors.ts";
import type { OnProgress } from "../core/progress.ts";
import type { Embedder, Reranker } from "../models/embedder.ts";
import type { Entailer } from "../models/entailer.ts";
import { type Choices, namesIn } from "../services/chat-choice.ts";
import { loadConfig, type Settings } from "../services/config.ts";
import { openBackend } from "./backend.ts";
import { Store } from "./store.ts";

export interface OpenOptions
  extends Omit<Settings, "store" | "scope" | "embedder" | "reranker" | "entailer" | keyof Choices>,
    Choices {
  /** The SQLite file, which is made if it is missing. `:memory:` keeps nothing. */
  path?: string;
  /** A Postgres database, or a bethink server, which needs `key`. */
  url?: string;
  /** A Hugging Face model, a folder, "none", or an embedder of your own. */
  embedder?: string | Embedder;
  reranker?: string | Reranker;
  entailer?: string | Entailer;
  /** Told of model downloads. */
  onProgress?: OnProgress;
}

/** Opens a store. What the options leave out comes from the environment, then from the file of settings. */
export async function open(options: OpenOptions = {}): Promise<Store> {
  if (typeof options !== "object" || (options.path !== undefined && options.url !== undefined)) {
    throw new BethinkError("invalid", 'open takes one path or URL, as in open({ path: "memory.db" }).');
  }
  const { path, url, model, roles, embedder, reranker, entailer, onProgress, ...settings } = options;
  const config = loadConfig({
    ...settings,
    ...namesIn({ model, roles }),
    ...((path ?? url) !== undefined && { store: path ?? url }),
    embedder: typeof embedder === "string" ? embedder : undefined,
    reranker: typeof reranker === "string" ? reranker : undefined,
    entailer: typeof entailer === "string" ? entailer : undefined,
  });
  const backend = await openBackend(config, {
    embedder: typeof embedder === "string" ? undefined : embedder,
    reranker: typeof reranker === "string" ? undefined : reranker,
    entailer: typeof entailer === "string" ? undefined : entailer,
    chat: { model, roles, baseUrl: settings.baseUrl },
    onProgress,
  });
  // Only an explicit option starts background work, so that settings cannot make every script spend money.
  if (!settings.background || !backend.services) return new Store(backend);
  const { startBackgroundWork } = await import("./background.ts");
  const stopWork = startBackgroundWork(backend.services, undefined, ({ message }) =>
    process.emitWarning(`Background work failed: ${message}`, "BethinkWarning"),
  );
  return new Store({ ...backend, close: () => stopWork().then(backend.close) });
}
