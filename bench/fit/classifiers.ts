/** Fits the word model, and for one embedder the network and the blend of the two. */
import { groupBy } from "../../src/core/batches.ts";
import { mean, sample, seededRandom } from "../../src/core/statistics.ts";
import type { Embedder } from "../../src/models/embedder.ts";
import { runNetwork } from "../../src/recall/network.ts";
import {
  HEADS,
  type MeaningModel,
  PROMPT_MARKS,
  scoreWords,
  type WordModel,
  weighFeatures,
} from "../../src/recall/notes/classifier.ts";
import { dot, unit } from "../../src/store/quantise.ts";
import { errorsOf, fitNetwork, type NetworkShape, packLayer } from "./network.ts";
import { CLASSIFIER_FOLDS, type Sentence } from "./sentences.ts";

/** A feature must occur in this many sentences. */
const LEAST_COUNT = 4;
const WORDS = { epochs: 12, rate: 0.35, ridge: 0.07 };
/** A feature with no weight as large as this is dropped, which keeps the model small and quick to load. */
const LEAST_WEIGHT = 1.1;
const NETWORK: NetworkShape = { hidden: 48, epochs: 6, decay: 0.6, inputScale: 8 };
/** What a cosine with a topic's centre is multiplied by to give its logit. */
const TOPIC_SHARPNESS = 16;

/** One model for each fold, fitted on the others, and last one that is fitted on all. */
export function forEachFold<Model>(sentences: Sentence[], fit: (some: Sentence[]) => Model): Model[] {
  return Array.from({ length: CLASSIFIER_FOLDS + 1 }, (_, fold) =>
    fit(sentences.filter((each) => each.fold !== fold)),
  );
}

/** Logistic regression by AdaGrad. */
export function fitWordModel(sentences: Sentence[]): WordModel {
  const rows = new Map<string, { weights: Float32Array; squares: Float32Array; count: number }>();
  const examples = sentences.map((sentence) => ({
    sentence,
    features: weighFeatures(sentence.text, sentence.marks).map(([feature, value]) => {
      const row = rows.get(feature) ?? {
        weights: new Float32Array(HEADS.length),
        squares: new Float32Array(HEADS.length).fill(0.02),
        count: 0,
      };
      rows.set(feature, row);
      row.count++;
      return { row, value };
    }),
  }));
  const random = seededRandom();
  for (let epoch = 0; epoch < WORDS.epochs; epoch++) {
    for (const { sentence, features: all } of sample(examples, examples.length, random)) {
      const features = all.filter(({ row }) => row.count >= LEAST_COUNT);
      const logits = new Float32Array(HEADS.length);
      for (const { row, value } of features)
        for (let head = 0; head < logits.length; head++) logits[head] += value * row.weights[head];
      const errors = errorsOf(logits, sentence);
      for (const {
        row: { weights, squares, count },
        value,
      } of features) {
        for (let head = 0; head < errors.length; head++) {
          if (errors[head] === 0) continue;
          const gradient = errors[head] * value + (WORDS.ridge / count) * weights[head];
          squares[head] += gradient * gradient;
          weights[head] -= (WORDS.rate * gradient) / Math.sqrt(squares[head]);
        }
      }
    }
  }
  const kept = [...rows].filter(
    ([feature, { weights }]) =>
      feature.startsWith("@") || weights.some((weight) => Math.abs(weight) >= LEAST_WEIGHT),
  );
  return Object.fromEntries(
    kept.map(([feature, { weights }]) => [feature, inHundredths(weights)] as const).sort(),
  );
}

function inHundredths(weights: Float32Array): number[] {
  const rounded = [...weights].map((weight) => (Math.abs(weight) < 0.1 ? 0 : Math.round(100 * weight)));
  return rounded.slice(0, rounded.findLastIndex((weight) => weight !== 0) + 1);
}

/** One model for each of `words`, which `forEachFold` made. The blend is fitted on what the folds say of unseen sentences. */
export async function fitMeaningModels(
  sentences: Sentence[],
  words: WordModel[],
  embedder: Embedder,
): Promise<MeaningModel[]> {
  const readable = sentences.filter(
    ({ toEmbed, isEnglish }) => toEmbed !== undefined && (isEnglish || !embedder.englishOnly),
  );
  const embedded = await embedder.embed(
    readable.map(({ toEmbed = "" }) => toEmbed),
    { purpose: "passage" },
  );
  const vectors = new Map(readable.map((sentence, place) => [sentence, embedded[place]]));
  const networks = forEachFold(readable, (some) =>
    fitNetwork(
      some.map((sentence) => ({ ...sentence, inputs: vectors.get(sentence) ?? [] })),
      NETWORK,
    ),
  );
  // The multilingual embedder is for other languages, where the word model knows far less.
  const typical = readable.filter(
    ({ isEnglish, marks }) => isEnglish === Boolean(embedder.englishOnly) && marks[0] !== "@alone",
  );
  const unseen = typical.map((sentence) => ({
    labels: sentence.labels,
    byWords: scoreWords(words[sentence.fold], sentence.text, sentence.marks).logits,
    byMeaning: runNetwork(networks[sentence.fold], vectors.get(sentence) ?? []),
  }));
  const blend = HEADS.map((head, place) => {
    const known = unseen.filter(({ labels }) => labels[place] !== undefined);
    const weights = fitLogistic(
      known.map(({ labels, byWords, byMeaning }) => [
        labels[place] ?? 0,
        byWords[place],
        byMeaning[place],
        1,
      ]),
    );
    // The network saw only some of the sentences that are no findings, and the product sees all.
    return head === "finding" ? [weights[0], weights[1], Number((weights[2] - 1).toFixed(2))] : weights;
  });
  const topics = fitTopics([...vectors].filter(([{ topic }]) => topic !== undefined));
  return networks.map((network) => ({ network, blend, topics }));
}

/** A topic is the centre of its sentences' vectors, once what all statements, or all prompts, have in common is taken out. */
function fitTopics(examples: [Sentence, Float32Array][]): MeaningModel["topics"] {
  const centreOf = (vectors: Float32Array[]): Float32Array =>
    vectors[0].map((_, at) => mean(vectors.map((vector) => vector[at])));
  const [ofStatements, ofPrompts] = [false, true].map((isPrompt) =>
    centreOf(
      examples.filter(([{ marks }]) => (marks === PROMPT_MARKS) === isPrompt).map(([, vector]) => vector),
    ),
  );
  const byTopic = groupBy(examples, ([{ topic = "" }]) => topic);
  const rows = [...byTopic.values()].map((group) => {
    const centred = group.map(([{ marks }, vector]) =>
      vector.map((value, at) => value - (marks === PROMPT_MARKS ? ofPrompts : ofStatements)[at]),
    );
    return unit(centreOf(centred)).map((value) => value * TOPIC_SHARPNESS);
  });
  return {
    names: [...byTopic.keys()],
    layer: packLayer(
      rows,
      rows.map((row) => -dot(row, ofStatements)),
    ),
    promptBias: rows.map((row) => Number((dot(row, ofStatements) - dot(row, ofPrompts)).toFixed(2))),
  };
}

/** Each row is a label and then its inputs. */
function fitLogistic(rows: number[][]): number[] {
  const weights = rows[0].slice(1).map(() => 0);
  for (let step = 0; step < 600; step++) {
    const gradient = weights.map(() => 0);
    for (const row of rows) {
      const logit = weights.reduce((sum, weight, column) => sum + weight * row[column + 1], 0);
      const error = 1 / (1 + Math.exp(-logit)) - row[0];
      for (const column of weights.keys()) gradient[column] += (error * row[column + 1]) / rows.length;
    }
    for (const column of weights.keys()) weights[column] -= 0.4 * gradient[column];
  }
  return weights.map((weight) => Number(weight.toFixed(2)));
}
