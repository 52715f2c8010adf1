import type { Estimate } from "../../../core/statistics.ts";
import type { Effort } from "../../../recall/types.ts";
import type { Policy } from "../../ask/judge.ts";
import type { Latency } from "../aggregate.ts";
import type { Selection } from "../select.ts";

/** What the model reads in place of bethink's recall: nothing, BM25's best, or the whole conversation. */
export type Baseline = "none" | "bm25" | "full";

export interface AnswerSettings extends Selection {
  baseline: Baseline | null;
  /** Null for a baseline. */
  effort: Effort | null;
  /** The most tokens of context. Null where the baseline decides. */
  budget: number | null;
  /** At most this many memories are retrieved. */
  topK?: number;
  /** At most this many of them go into the context. */
  contextK?: number;
  /** Other options of recall. */
  set?: Record<string, unknown>;
  /** Null when there is no judge. */
  policy: Policy | null;
  /** The audit whose gold errors were left out. */
  audit?: string;
  models: { answer: string; judge: string | null; embedder: string | null; reranker: string | null };
}

/** What was found for a question. */
export interface Retrieval {
  /** The refs of the best memories, in order. */
  retrieved: string[];
  /** Null when it is the whole conversation, which is too long to repeat for every question. */
  context: string | null;
  contextTokens: number;
  /** How many entries the context has. */
  entries: number;
  /** The share of the evidence among the first ten retrieved. Like `shown`, null if there is no evidence. */
  recall: number | null;
  /** The share of the evidence that can be read in the context. */
  shown: number | null;
  recallMs: number | null;
  notices: string[];
}

export interface Answered extends Retrieval {
  id: string;
  text: string;
  category: string;
  /** Null when the right reply is to abstain. */
  gold: string | null;
  evidence: string[];
  /** The answer with its citations. Empty if the model abstained, and null if it failed. */
  answer: string | null;
  abstained: boolean | null;
  answerMs: number | null;
  f1: number | null;
  verdict: "correct" | "incorrect" | null;
  reason: string | null;
  /** A question with an error is left out of every score. */
  error: string | null;
}

export interface AnswerSummary {
  /** How many questions were asked, including errors and unanswerable ones. */
  questions: number;
  errors: number;
  /** These three are over the questions that have an answer. Each is null where nothing was scored. */
  recall: number | null;
  f1: number | null;
  judge: number | null;
  /** The share of the unanswerable questions on which the model abstained. */
  abstention: number | null;
  /** Every measure, with its interval. */
  estimates: Record<string, Estimate>;
}

export interface AnswerReport {
  dataset: string;
  kind: "answers";
  run: string;
  settings: AnswerSettings;
  overall: AnswerSummary;
  categories: Record<string, AnswerSummary>;
  /** What this run's model calls took, and the mean size of a context. */
  tokens: { input: number; output: number; context: number };
  cost: number | null;
  latency: { recall: Latency | null; answer: Latency | null };
  notices: string[];
  questions: Answered[];
}
