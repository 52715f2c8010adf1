import type { Embedder, Reranker } from "../embedder.ts";
import type { Entailer } from "../entailer.ts";
import { type LocalOptions, ModelHandle } from "./handle.ts";
import type { LoadedEmbedder, LoadedModel, Runtime } from "./protocol.ts";
import { inWorker } from "./thread.ts";

export { DEFAULT_EMBEDDER, DEFAULT_RERANKER } from "./names.ts";
export type { LoadedEmbedder, LocalOptions, Runtime };

/** A model that runs on this machine. Every failure is a BethinkError with the code "unavailable". */
export interface LocalModel<Loaded> {
  /** Downloads the model if need be, and loads it. The first use does this by itself. */
  load(): Promise<Loaded>;
  /** Whether `load` can do without the network. */
  isDownloaded(): boolean;
  /** Stops a download and refuses new work. The loaded model stays, for the rest of the process to use. */
  close(): void;
}

/** Its vectors have length 1. Texts are passages unless said to be queries. */
export type LocalEmbedder = LocalModel<LoadedEmbedder> & Pick<Embedder, "embed">;

/** Its scores are logits. */
export type LocalReranker = LocalModel<LoadedModel> & Reranker;

export type LocalEntailer = LocalModel<{ runtime: Runtime }> & Entailer;

/** `model` is a Hugging Face name or a folder. Does no I/O until used. */
export function localEmbedder(model: string, options: LocalOptions = {}): LocalEmbedder {
  const handle = new ModelHandle(model, options, (source) => inWorker("loadEmbedder", source));
  return {
    ...lifecycleMethods(handle),
    embed: (texts, { purpose } = { purpose: "passage" }) =>
      handle.use((source) => inWorker("embed", source, texts, purpose)),
  };
}

/** `model` is a Hugging Face name or a folder. Does no I/O until used. */
export function localReranker(model: string, options: LocalOptions = {}): LocalReranker {
  const handle = new ModelHandle(model, options, (source) => inWorker("loadReranker", source));
  return {
    ...lifecycleMethods(handle),
    id: model,
    score: (query, texts) => handle.use((source) => inWorker("score", source, query, texts)),
  };
}

/** `model` is a Hugging Face name or a folder. Does no I/O until used. */
export function localEntailer(model: string, options: LocalOptions = {}): LocalEntailer {
  const handle = new ModelHandle(model, options, (source) => inWorker("loadEntailer", source));
  return {
    ...lifecycleMethods(handle),
    id: model,
    entail: (premise, hypothesis) => handle.use((source) => inWorker("entail", source, premise, hypothesis)),
  };
}

/** Why onnxruntime-node does not load, if it does not. It loads in only one thread, so the model thread is asked. */
export function nativeRuntimeFailure(): Promise<string | undefined> {
  return inWorker("nativeRuntimeFailure");
}

function lifecycleMethods<Loaded>(handle: ModelHandle<Loaded>): LocalModel<Loaded> {
  return {
    load: () => handle.use((_source, loaded) => loaded),
    isDownloaded: () => handle.isDownloaded(),
    close: () => handle.close(),
  };
}
