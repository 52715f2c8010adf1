import { type Estimate, estimate, mean } from "../../../core/statistics.ts";
import type { ActorResult } from "../act.ts";

export const CONDITIONS = ["none", "lessons", "examples", "both"] as const;
export type Condition = (typeof CONDITIONS)[number];

/** One attempt at a held-out task. */
export interface Trial extends ActorResult {
  /** A fingerprint of the trial's inputs. A later evaluation reuses a trial that has the same key. */
  key: string;
  taskId: string;
  fold: number;
  condition: Condition;
  /** What memory put into the prompt. */
  briefing: string;
}

export interface FoldLessons {
  key: string;
  heldOut: number;
  trainingAttempts: number;
  /** Null when no condition needed any. */
  lessons: { text: string; votes: number }[] | null;
}

export interface Score {
  condition: Condition;
  /** The share of tasks that succeeded. */
  success: Estimate;
  /** The success rate minus the rate with no memory, paired by task. Null if there is none to compare. */
  gain: Estimate | null;
  /** This field and the next are means per task. */
  steps: number;
  tokens: number;
}

export interface Evaluation {
  environment: string;
  settings: Record<string, string | number | null>;
  scores: Score[];
  folds: FoldLessons[];
  trials: Trial[];
  /** How many of the trials came from earlier runs. */
  reused: number;
  /** Tasks that are in no score, because the model refused them or they overflowed its context. */
  errors: { task: string; error: string }[];
}

export function scoresOf(trials: Trial[]): Score[] {
  const won = ({ outcome }: Trial): number => Number(outcome === "success");
  const under = (wanted: Condition): Trial[] => trials.filter(({ condition }) => condition === wanted);
  const unaided = new Map(under("none").map((trial) => [trial.taskId, won(trial)]));
  return CONDITIONS.filter((condition) => under(condition).length > 0).map((condition) => {
    const own = under(condition);
    const gains = own.map((trial) => won(trial) - (unaided.get(trial.taskId) ?? 0));
    return {
      condition,
      success: estimate(own.map(won)),
      gain: condition === "none" || unaided.size === 0 ? null : estimate(gains),
      steps: mean(own.map(({ steps }) => steps)),
      tokens: mean(own.map(({ tokens }) => tokens)),
    };
  });
}
