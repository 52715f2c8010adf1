import type { Span } from "../../core/memory.ts";

export interface Claim {
  claim: string;
  /** The text that the claim is said to rest on, of any length. */
  source: string;
}

export type Verdict = "supported" | "unsupported" | "contradicted";

/** A sentence of the source: `text` is `source.slice(start, end)`. */
export interface Evidence extends Span {
  text: string;
}

export interface Verification {
  verdict: Verdict;
  /** Why, for a person or a model to read. */
  reason: string;
  /** The sentences that the verdict rests on, best first. */
  evidence: Evidence[];
  /** How well the model finds the claim supported, from 0 to 1. Null where no model read it. */
  score: number | null;
  /** The model that read it. */
  model: string | null;
  /** Empty unless the claim needed a model and had none: then the verdict is by words alone, and this says why. */
  notices: string[];
}
