import { BethinkError } from "../../core/errors.ts";
import type { Timestamp } from "../../core/memory.ts";
import type { Effort, Recollection } from "../../recall/types.ts";

/** A memory, or a passage of one. */
export interface Item {
  id: string;
  ref: string | null;
  text: string;
}

export interface Retrieved {
  /** Best first. */
  items: Item[];
  context: string;
  notices: string[];
}

export interface RetrievalLimits {
  limit?: number;
  budget?: number;
  now?: Timestamp;
}

/** A system under test. Bethink and the baselines all take this form, so the same code scores them. */
export type Retriever = (query: string, limits: RetrievalLimits) => Promise<Retrieved>;

/** The part of a scope that evaluation reads. */
export interface Recaller {
  recall(query: string, options: RetrievalLimits & { effort: Effort }): Promise<Recollection>;
}

/** Recalls at exactly this effort. It throws if recall falls back, since the scores would be mislabelled. */
export function recallAt(effort: Effort, scope: Recaller): Retriever {
  return async (query, limits) => {
    const recollection = await scope.recall(query, { ...limits, effort });
    if (recollection.effort === effort) return recollection;
    const problem = `Recall fell back from ${effort} to ${recollection.effort} effort, so nothing was scored.`;
    const fix = `Make the model available, or evaluate with --effort ${recollection.effort}.`;
    throw new BethinkError("unavailable", [problem, ...recollection.notices, fix].join("\n"));
  };
}
