import { setImmediate } from "node:timers/promises";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Timestamp } from "../../core/memory.ts";
import type { Question } from "../../formats/datasets/dataset.ts";
import type { GoldEvidence } from "./evidence.ts";
import { contextScores, RANKING_DEPTH, recallScores, type Scores } from "./measures.ts";
import type { Item, Retrieved, Retriever } from "./retriever.ts";

/** A question with what is needed to ask and score it. */
export interface Trial extends Omit<Question, "evidence"> {
  now?: Timestamp;
  /** Empty for a question that is not scored on evidence recall. */
  evidence: GoldEvidence[];
  /** A data set's own measures. */
  moreScores?: (ranking: Item[]) => Scores;
}

/** Bethink, and whatever it is compared with. */
export type Systems = { bethink: Retriever } & Record<string, Retriever>;

/** What one system did with one question. */
export interface Attempt {
  scores: Scores;
  /** The refs, or else the ids, of the first memories. */
  retrieved: string[];
  /** The time that the ranking alone took. */
  milliseconds: number;
  notices: string[];
}

export interface TrialResult extends Question {
  /** By system. Empty after an error, so that all systems are scored on the same questions. */
  attempts: Record<string, Attempt>;
  error: string | null;
}

export async function* runTrials(
  trials: Trial[],
  systems: Systems,
  budgets: number[],
  signal?: AbortSignal,
): AsyncGenerator<TrialResult> {
  for (const trial of trials) {
    // Keyword recall never waits for I/O, so this yields to the event loop to let Ctrl-C through.
    await setImmediate();
    signal?.throwIfAborted();
    yield await runTrial(trial, systems, budgets);
  }
}

/**
 * A failure is recorded as the question's error, unless a model is missing: that would fail every question.
 */
async function runTrial(trial: Trial, systems: Systems, budgets: number[]): Promise<TrialResult> {
  const { id, text, category, answer, evidence } = trial;
  const question = { id, text, category, answer, evidence: evidence.map(({ name }) => name) };
  try {
    const attempts: TrialResult["attempts"] = {};
    for (const [name, retrieve] of Object.entries(systems))
      attempts[name] = await attempt(trial, retrieve, budgets);
    return { ...question, attempts, error: null };
  } catch (error) {
    if (error instanceof BethinkError && error.code === "unavailable") throw error;
    return { ...question, attempts: {}, error: messageOf(error) };
  }
}

async function attempt(trial: Trial, retrieve: Retriever, budgets: number[]): Promise<Attempt> {
  const { text, now, evidence, moreScores } = trial;
  const { items, notices, milliseconds } = await rank(trial, retrieve, RANKING_DEPTH);
  const scores: Scores = {};
  if (evidence.length > 0) {
    Object.assign(scores, recallScores(items, evidence));
    for (const budget of budgets) {
      Object.assign(scores, contextScores(budget, await retrieve(text, { budget, now }), evidence));
    }
  }
  const retrieved = memoriesIn(items).slice(0, RANKING_DEPTH);
  return { scores: { ...scores, ...moreScores?.(items) }, retrieved, milliseconds, notices };
}

/** Long memories come back as several passages, so it may take more items to reach the depth. */
async function rank(
  trial: Trial,
  retrieve: Retriever,
  limit: number,
): Promise<Retrieved & { milliseconds: number }> {
  const start = performance.now();
  const ranking = await retrieve(trial.text, { limit, now: trial.now });
  const milliseconds = performance.now() - start;
  const hasMore = ranking.items.length === limit && limit < LIMITS.items;
  if (!hasMore || memoriesIn(ranking.items).length >= RANKING_DEPTH) return { ...ranking, milliseconds };
  // The longer list is appended, so the first ranks are still those that a short request gets.
  const longer = await rank(trial, retrieve, Math.min(limit * 4, LIMITS.items));
  return { ...ranking, items: [...ranking.items, ...longer.items], milliseconds };
}

/** Lists the distinct memories of these items, each by its ref or else its id. */
export function memoriesIn(items: Item[]): string[] {
  return [...new Map(items.map(({ id, ref }) => [id, ref ?? id])).values()];
}
