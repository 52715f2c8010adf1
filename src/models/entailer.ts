/** The probabilities that a premise entails or contradicts a hypothesis. The remainder is neutral. */
export interface Entailment {
  entails: number;
  contradicts: number;
}

/** Reads whether one text follows from another. */
export interface Entailer {
  readonly id: string;
  /** Rejects if the model is unavailable. */
  entail(premise: string, hypothesis: string): Promise<Entailment>;
}
