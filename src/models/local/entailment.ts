import type { Entailment } from "../entailer.ts";
import type { ModelConfig } from "./layout.ts";

/** The index of each class in a model's logits. A model with two classes has none for contradiction. */
interface Labels {
  entails: number;
  contradicts: number | undefined;
}

/** Finds the classes by name, because their order differs between models. */
export function labelsOf({ id2label = {} }: ModelConfig): Labels {
  const findLabel = (name: RegExp): number | undefined =>
    Object.keys(id2label)
      .map(Number)
      .find((place) => name.test(id2label[place]));
  const entails = findLabel(/^(entail|support)/i);
  if (entails === undefined) throw new Error('its config.json has no "entailment" in id2label');
  return { entails, contradicts: findLabel(/^(contradict|refute)/i) };
}

export function entailmentOf(logits: Float32Array, { entails, contradicts }: Labels): Entailment {
  const probabilityOf = (place: number): number =>
    1 / logits.reduce((sum, logit) => sum + Math.exp(logit - logits[place]), 0);
  return {
    entails: probabilityOf(entails),
    contradicts: contradicts === undefined ? 0 : probabilityOf(contradicts),
  };
}
