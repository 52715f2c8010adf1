import type { Corpus, Dataset, Message, Question } from "../../formats/datasets/dataset.ts";
import type { Embedder } from "../../models/embedder.ts";
import type { Watch } from "../../runs/run.ts";
import { keywordBaseline, vectorBaseline } from "./baselines.ts";
import { messageEvidence } from "./evidence.ts";
import { pairScorer } from "./measures.ts";
import { type Report, reportOf, type Settings } from "./report.ts";
import { type Recaller, recallAt } from "./retriever.ts";
import { planOf } from "./select.ts";
import { runTrials, type Systems, type Trial, type TrialResult } from "./trial.ts";

export interface ScratchScope extends Recaller {
  import(messages: Message[], watch: Watch): Promise<unknown>;
}

export interface BenchmarkContext extends Watch {
  /** A new, empty scope at each call. */
  scratchScope(): ScratchScope;
  /** When given, the two halves of hybrid search are also scored alone. */
  embedder?: Embedder;
}

/** Imports each corpus into a scope of its own, then puts its questions to bethink and to the baselines. */
export async function evaluateDataset(
  dataset: Dataset,
  settings: Settings,
  bench: BenchmarkContext,
): Promise<Report> {
  const plan = planOf(dataset, settings, (corpus) => buildTrials(corpus, dataset.name === "locomo"));
  const total = plan.flatMap(({ questions }) => questions).length;
  const outcomes: TrialResult[] = [];
  for (const { corpus, questions } of plan) {
    const systems = await prepareSystems(corpus, settings, bench);
    for await (const outcome of runTrials(questions, systems, settings.budgets, bench.signal)) {
      outcomes.push(outcome);
      bench.onProgress?.({ task: "Asking", done: outcomes.length, total, unit: "items" });
    }
  }
  return reportOf(dataset.name, settings, outcomes);
}

/**
 * Builds a corpus's trials. The pair measure scores every question, but the other measures score only those
 * that have an answer and evidence.
 */
function buildTrials({ messages, questions, now }: Corpus, withPairs: boolean): Trial[] {
  const evidenceByRef = new Map(messages.map((message) => [message.ref, messageEvidence(message)]));
  const scorePairs = withPairs ? pairScorer(messages) : undefined;
  const buildTrial = (question: Question): Trial => ({
    ...question,
    now,
    evidence:
      question.answer === null ? [] : question.evidence.flatMap((ref) => evidenceByRef.get(ref) ?? []),
    moreScores: scorePairs && ((ranking) => scorePairs(ranking, question.evidence)),
  });
  return questions.map(buildTrial).filter(({ evidence, moreScores }) => evidence.length > 0 || moreScores);
}

/** A scratch scope that holds a corpus. */
export async function scopeWith({ name, messages }: Corpus, bench: BenchmarkContext): Promise<Recaller> {
  const scope = bench.scratchScope();
  await scope.import(messages, {
    signal: bench.signal,
    onProgress: (progress) => bench.onProgress?.({ ...progress, task: `${name}: ${progress.task}` }),
  });
  return scope;
}

async function prepareSystems(
  corpus: Corpus,
  { effort }: Settings,
  bench: BenchmarkContext,
): Promise<Systems> {
  const { messages } = corpus;
  const scope = await scopeWith(corpus, bench);
  const systems = { bethink: recallAt(effort, scope), bm25: await keywordBaseline(messages) };
  if (!bench.embedder) return systems;
  return {
    ...systems,
    keywords: recallAt("fast", scope),
    vectors: await vectorBaseline(messages, bench.embedder),
  };
}
