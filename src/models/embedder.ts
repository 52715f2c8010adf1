/** Turns texts into vectors that are compared by cosine. */
export interface Embedder {
  /** Vectors made under different ids are never compared. */
  readonly id: string;
  /** The name that is shown to people in place of the id. */
  readonly name?: string;
  readonly dimensions: number;
  /** If set, ranking gives this embedder little weight for queries in non-Latin scripts. */
  readonly englishOnly?: boolean;
  /** One vector for each text, in order. Rejects if the model is unavailable. */
  embed(texts: string[], options?: EmbedOptions): Promise<Float32Array[]>;
}

export interface EmbedOptions {
  /** A query has someone waiting for it, so it goes ahead of passages. */
  purpose: "query" | "passage";
}

/** Reads a query together with each text: slower than comparing vectors, and more exact. */
export interface Reranker {
  readonly id: string;
  readonly englishOnly?: boolean;
  /** One score for each text, in order; higher is more relevant. Rejects if the model is unavailable. */
  score(query: string, texts: string[]): Promise<number[]>;
}

type Identity = Pick<Embedder, "id" | "name" | "dimensions">;

export function sameEmbedder(one: Identity | undefined, other: Identity): boolean {
  return one?.id === other.id && one.dimensions === other.dimensions;
}

export function nameOf({ id, name }: Identity): string {
  return name ?? id;
}
