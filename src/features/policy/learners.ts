import { compactLearner } from "./compact/learner.ts";
import { checkpointIn, type Manifest, requireEmbedder } from "./folder.ts";
import { languageLearner } from "./language/learner.ts";
import type { Learner } from "./learner.ts";
import type { EpisodeSetup } from "./rollouts.ts";

/** Opens learners, and closes them all at the end. */
export class Learners {
  readonly #setup: EpisodeSetup;
  readonly #trainer: string;
  readonly #open: Learner[] = [];

  constructor(setup: EpisodeSetup, trainer: string) {
    this.#setup = setup;
    this.#trainer = trainer;
  }

  async untrained({ base, seed }: Pick<Manifest, "base" | "seed">): Promise<Learner> {
    const { embedder, steps } = this.#setup;
    const learner =
      base === null
        ? await compactLearner(seed, embedder)
        : languageLearner(this.#trainer, base, seed, steps.signal);
    this.#open.push(learner);
    return learner;
  }

  async saved(folder: string, manifest: Manifest, checkpoint: number): Promise<Learner> {
    if (manifest.base === null) requireEmbedder(manifest.embedder, this.#setup.embedder);
    const learner = await this.untrained(manifest);
    await learner.load(checkpointIn(folder, checkpoint));
    return learner;
  }

  async close(): Promise<void> {
    await Promise.all(this.#open.map((learner) => learner.close()));
  }
}
