import type { EmbedOptions } from "../embedder.ts";
import type { Entailment } from "../entailer.ts";
import type { ModelSource } from "./source.ts";

export type Runtime = "native" | "wasm";

export interface LoadedModel {
  runtime: Runtime;
  englishOnly: boolean;
}

export interface LoadedEmbedder extends LoadedModel {
  /** The same on every machine and runtime; different for different weights or settings. */
  id: string;
  dimensions: number;
}

/** What the worker does for the main thread. */
export interface Operations {
  nativeRuntimeFailure(): Promise<string | undefined>;
  loadEmbedder(source: ModelSource): Promise<LoadedEmbedder>;
  loadReranker(source: ModelSource): Promise<LoadedModel>;
  loadEntailer(source: ModelSource): Promise<{ runtime: Runtime }>;
  embed(source: ModelSource, texts: string[], purpose: EmbedOptions["purpose"]): Promise<Float32Array[]>;
  score(source: ModelSource, query: string, texts: string[]): Promise<number[]>;
  entail(source: ModelSource, premise: string, hypothesis: string): Promise<Entailment>;
}

export interface Request {
  id: number;
  operation: keyof Operations;
  parameters: unknown[];
}

export type Reply = { id: number; result: unknown } | { id: number; error: string };
