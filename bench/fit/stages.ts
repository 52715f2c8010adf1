/** The stages of a fit. Each is fitted on what the stages before it say of data that they never saw. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../src/core/batches.ts";
import { fingerprint } from "../../src/core/digest.ts";
import type { Embedder, Reranker } from "../../src/models/embedder.ts";
import {
  COEFFICIENTS,
  type Coefficients,
  type EmbedderCoefficients,
} from "../../src/recall/coefficients/index.ts";
import { measureCosineRange } from "../../src/recall/cosine-scale.ts";
import type { PackedNetwork } from "../../src/recall/network.ts";
import type { WordModel } from "../../src/recall/notes/classifier.ts";
import { rank } from "../../src/recall/rank.ts";
import { rerankHead } from "../../src/recall/rerank.ts";
import type { Cache } from "../harness/cache.ts";
import { ROOT } from "../harness/product.ts";
import type { Case } from "./cases.ts";
import { fitMeaningModels, fitWordModel, forEachFold } from "./classifiers.ts";
import { FOLDS, type Subject } from "./corpora.ts";
import { LINK_COLUMNS, LINK_NETWORK, type LinkExample, linkExamples, measureLinks } from "./links.ts";
import { fitNetwork, type NetworkExample, type NetworkShape } from "./network.ts";
import type { Trained } from "./ranking.ts";
import {
  calibrationRows,
  NEED_NETWORK,
  needExamples,
  RELEVANCE_NETWORK,
  relevanceExamples,
} from "./relevance.ts";
import type { Sentence } from "./sentences.ts";
import { relink } from "./stores.ts";
import { playHistory, summarise, UNASKED_COLUMNS } from "./unasked.ts";

const CLASSIFIER_SOURCES = [
  "bench/fit/classifiers.ts",
  "bench/fit/network.ts",
  "src/recall/notes/classifier.ts",
  "src/recall/notes/cues.ts",
];

export interface FittedClassifiers {
  words: WordModel;
  embedders: Record<string, EmbedderCoefficients>;
}

/** For each fold of the classifiers, and last for all. They are kept until their sentences or their code change. */
export async function fitClassifiers(
  sentences: Sentence[],
  embedders: Embedder[],
  cache: Cache,
): Promise<FittedClassifiers[]> {
  const stamp = fingerprint([
    sentences,
    CLASSIFIER_SOURCES.map((file) => readFileSync(join(ROOT, file), "utf8")),
  ]);
  const folder = await cache.folder("classifiers", stamp, async (empty) => {
    const words = forEachFold(sentences, fitWordModel);
    const fitted = words.map((model): FittedClassifiers => ({ words: model, embedders: {} }));
    for (const embedder of embedders) {
      const { unrelated, related } = await measureCosineRange(embedder);
      const cosines = { unrelated: Number(unrelated.toFixed(3)), related: Number(related.toFixed(3)) };
      for (const [fold, meaning] of (await fitMeaningModels(sentences, words, embedder)).entries()) {
        fitted[fold].embedders[embedder.id] = { cosines, meaning };
      }
    }
    writeFileSync(join(empty, "fitted.json"), JSON.stringify(fitted));
  });
  return JSON.parse(readFileSync(join(folder, "fitted.json"), "utf8"));
}

export function coefficientsFrom({ words, embedders }: FittedClassifiers): Coefficients {
  return {
    ...COEFFICIENTS,
    words: async () => words,
    calibrate: async (embedder) => ({ ...embedders[embedder.id], embedder }),
  };
}

/** For each fold, fitted on the others; and last, fitted on all. */
export function fitFolds(
  examples: (NetworkExample & { fold: number })[],
  shape: NetworkShape,
): PackedNetwork[] {
  const fitted = examples.filter(({ fold }) => fold < FOLDS);
  return Array.from({ length: FOLDS + 1 }, (_, out) =>
    fitNetwork(
      fitted.filter(({ fold }) => fold !== out),
      shape,
    ),
  );
}

/** Leaves each store linked by a network that never saw it. */
export async function fitLinks(subjects: Subject[]): Promise<{ network: PackedNetwork; table: string[][] }> {
  const labelled: { subject: Subject; examples: LinkExample[] }[] = [];
  for (const subject of subjects) {
    const { history } = subject;
    // PrefEval's chats are by many people, and changes between them are not labelled.
    if (history && history.genre !== "prefeval")
      labelled.push({ subject, examples: await linkExamples(subject, history) });
  }
  const networks = fitFolds(
    labelled.flatMap(({ subject: { fold }, examples }) => examples.map((each) => ({ ...each, fold }))),
    LINK_NETWORK,
  );
  for (const subject of subjects) {
    subject.coefficients.links = networks[subject.fold];
    await relink(subject.store);
  }
  const changed = labelled.filter(({ subject }) => subject.history?.replacedBy.size);
  const rows = [...groupBy(changed, ({ subject }) => subject.set.label)].map(([label, some]) => [
    label,
    ...measureLinks(some).map((figure, column) => figure.toFixed(column === 0 ? 0 : 2)),
  ]);
  return { network: networks[FOLDS], table: [["Data", ...LINK_COLUMNS], ...rows] };
}

/** The reranker reads the head of a ranking whose weights never saw the question. */
export async function rerankCases(cases: Case[], trained: Trained, reranker: Reranker): Promise<Case[]> {
  const results: Case[] = [];
  for (const each of cases) {
    const { field, question, subject } = each;
    const learnt = await rerankHead(
      rank(field, trained[question.fold]),
      field.query,
      subject.store.index,
      reranker,
    );
    results.push({ ...each, field: { ...field, ...learnt } });
  }
  return results;
}

export async function unaskedTable(subjects: Subject[]): Promise<string[][]> {
  const rows: string[][] = [["Data", ...UNASKED_COLUMNS]];
  for (const [label, some] of groupBy(subjects, ({ set }) => set.label)) {
    const outcomes = [];
    for (const subject of some)
      if (subject.history?.prompts.length) outcomes.push(...(await playHistory(subject, subject.history)));
    if (outcomes.length > 0) rows.push([label, ...summarise(outcomes)]);
  }
  return rows;
}

export interface Ranker {
  cases: Case[];
  trained: Trained;
}

/** Fits relevance and need on rankings at both efforts, and gives each store the coefficients that never saw it. */
export function fitRelevance(
  subjects: Subject[],
  fast: Ranker,
  normal: Ranker,
): Pick<Coefficients, "relevance" | "need"> & { table: string[][] } {
  const ofNormal = relevanceExamples(normal.cases, normal.trained);
  const relevance = fitFolds(
    [...ofNormal, ...relevanceExamples(fast.cases, fast.trained, 0.5)],
    RELEVANCE_NETWORK,
  );
  const need = fitFolds(
    [fast, normal].flatMap(({ cases, trained }) => needExamples(cases, trained, relevance)),
    NEED_NETWORK,
  );
  for (const { coefficients, fold } of subjects) {
    const ranking = { ...coefficients.ranking, fast: fast.trained[fold], normal: normal.trained[fold] };
    Object.assign(coefficients, { ranking, relevance: relevance[fold], need: need[fold] });
  }
  const table = [["Relevance", "Items", "Share that were needed"], ...calibrationRows(ofNormal, relevance)];
  return { relevance: relevance[FOLDS], need: need[FOLDS], table };
}
