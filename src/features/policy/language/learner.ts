import * as z from "zod/mini";
import { CLIP } from "../grpo.ts";
import type { Learner } from "../learner.ts";
import { type Choice, choiceOf } from "./prompts.ts";
import { Done, TrainerProcess } from "./worker.ts";

const Scores = z.object({ logProbabilities: z.array(z.number()) });
const Update = z.object({ kl: z.number() });

/** A language model under a LoRA adapter. The worker holds the weights, and nothing else. */
export function languageLearner(
  trainer: string,
  base: string,
  seed: number,
  signal?: AbortSignal,
): Learner<Choice> {
  const worker = new TrainerProcess(trainer, [`--model=${base}`, `--seed=${seed}`], signal);
  // A group's rollouts repeat many prompts, so scores are cached until the weights change.
  const scored = new Map<string, Promise<z.output<typeof Scores>>>();
  return {
    see: choiceOf,
    async weigh(choice) {
      const scores = scored.get(choice.prompt) ?? worker.ask({ method: "score", ...choice }, Scores);
      scored.set(choice.prompt, scores);
      return (await scores).logProbabilities;
    },
    async update(steps, rates) {
      scored.clear();
      const flat = steps.map(({ seen, ...step }) => ({ ...seen, ...step }));
      return (await worker.ask({ method: "update", steps: flat, clip: CLIP, ...rates }, Update)).kl;
    },
    async save(folder) {
      await worker.ask({ method: "save", folder }, Done);
    },
    async load(folder) {
      scored.clear();
      await worker.ask({ method: "load", folder }, Done);
    },
    close: () => worker.close(),
  };
}
