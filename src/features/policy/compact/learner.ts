import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { mean } from "../../../core/statistics.ts";
import { loadTokenCounter } from "../../../core/text/tokens.ts";
import { readJsonFile } from "../../../formats/files.ts";
import type { Embedder } from "../../../models/embedder.ts";
import type { Learner } from "../learner.ts";
import { seededStream } from "../random.ts";
import { FeatureExtractor, type MenuFeatures, WIDTHS } from "./features.ts";
import { KINDS, logProbabilities, Network, networkOf, untrained } from "./network.ts";

/** The number of passes over one batch. The importance ratio corrects for the second being off-policy. */
const PASSES = 2;
/** The hidden layer learns at this share of the rate. At the full rate it fits the noise in the reward. */
const HIDDEN_RATE = 0.1;
const ADAM = { momentum: 0.9, variance: 0.99, epsilon: 1e-8 };

const Checkpoint = z.object({ network: Network, momentum: Network, variance: Network, passes: z.int() });
type Checkpoint = z.output<typeof Checkpoint>;

const fileIn = (folder: string): string => join(folder, "weights.json");

export function readCheckpoint(folder: string): Promise<Checkpoint> {
  return readJsonFile(fileIn(folder), Checkpoint, "a compact policy's checkpoint");
}

export async function compactLearner(
  seed: number,
  embedder: Embedder | undefined,
): Promise<Learner<MenuFeatures>> {
  const extractor = new FeatureExtractor(embedder, await loadTokenCounter());
  const reference = untrained(seededStream(seed, "weights"));
  let state: Checkpoint = {
    network: structuredClone(reference),
    momentum: networkOf(() => 0),
    variance: networkOf(() => 0),
    passes: 0,
  };
  return {
    see: (menu, observation) => extractor.see(menu, observation),
    weigh: (seen) => logProbabilities(state.network, seen),
    async update(steps, { learningRate, kl }) {
      const { gradientOf, startAutograd } = await import("./gradient.ts");
      await startAutograd();
      const judged = steps.map((step) => ({
        ...step,
        reference: logProbabilities(reference, step.seen)[step.chosen],
      }));
      for (let pass = 0; pass < PASSES; pass++) {
        state.passes++;
        for (const kind of KINDS) {
          const ofKind = judged.filter(({ seen }) => seen.kind === kind);
          if (ofKind.length > 0)
            adam(state, kind, gradientOf(state.network[kind], ofKind, kl).gradient, learningRate);
        }
      }
      return mean(judged.map((step) => step.logProbability - step.reference));
    },
    save: (folder) => writeFile(fileIn(folder), JSON.stringify(state), { flush: true }),
    async load(folder) {
      state = await readCheckpoint(folder);
    },
    close: async () => undefined,
  };
}

function adam(state: Checkpoint, kind: keyof Network, gradient: number[], learningRate: number): void {
  const [weights, momentum, variance] = [state.network[kind], state.momentum[kind], state.variance[kind]];
  for (const [place, slope] of gradient.entries()) {
    momentum[place] += (1 - ADAM.momentum) * (slope - momentum[place]);
    variance[place] += (1 - ADAM.variance) * (slope ** 2 - variance[place]);
    const direction = momentum[place] / (1 - ADAM.momentum ** state.passes);
    const size = Math.sqrt(variance[place] / (1 - ADAM.variance ** state.passes));
    const rate = learningRate * (place < WIDTHS[kind] ? 1 : HIDDEN_RATE);
    weights[place] -= (rate * direction) / (size + ADAM.epsilon);
  }
}
