/** What `npm run bench:fit` fitted. docs/ranking.md says on what. */
import type { Embedder } from "../../models/embedder.ts";
import { type CosineRange, measureCosineRange } from "../cosine-scale.ts";
import type { PackedNetwork } from "../network.ts";
import type { MeaningModel, WordModel } from "../notes/classifier.ts";
import type { WeightsBySetting } from "../settings.ts";
import type { Effort } from "../types.ts";
import NETWORKS from "./networks.json" with { type: "json" };
import WEIGHTS from "./weights.json" with { type: "json" };

export interface EmbedderCoefficients {
  cosines: CosineRange;
  /** Missing for an embedder that nothing was fitted for. Its texts are classified by their words alone. */
  meaning?: MeaningModel;
}

/** An embedder, with what is needed to make sense of its vectors. */
export type CalibratedEmbedder = EmbedderCoefficients & { embedder: Embedder };

export interface Coefficients {
  words(): Promise<WordModel>;
  calibrate(embedder: Embedder): Promise<CalibratedEmbedder>;
  links: PackedNetwork;
  ranking: Record<Effort, WeightsBySetting>;
  relevance: PackedNetwork;
  need: PackedNetwork;
}

const measured = new Map<string, Promise<CosineRange>>();

export const COEFFICIENTS: Coefficients = {
  words: async () => (await import("./classifiers.ts")).WORDS.features,
  async calibrate(embedder) {
    const known: Record<string, EmbedderCoefficients> = (await import("./classifiers.ts")).EMBEDDERS;
    const fitted = known[embedder.id];
    if (fitted) return { ...fitted, embedder };
    const key = `${embedder.id} ${embedder.dimensions}`;
    const cosines = measured.get(key) ?? measureCosineRange(embedder);
    measured.set(key, cosines);
    cosines.catch(() => measured.delete(key));
    return { cosines: await cosines, embedder };
  },
  ranking: WEIGHTS,
  ...NETWORKS,
};
