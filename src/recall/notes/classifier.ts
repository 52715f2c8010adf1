/**
 * Classifies one sentence or prompt. A linear model scores its words, a small network scores its vector if
 * one was fitted for the embedder, and the two scores are blended.
 */
import type { Topics } from "../../store/notes.ts";
import { type PackedLayer, type PackedNetwork, runLayer, runNetwork, sigmoid, softmax } from "../network.ts";
import { cuesIn } from "./cues.ts";

/** The classifier's outputs. Each is the probability of the statement in its comment. */
export const HEADS = [
  /** A person's sentence will matter in a later conversation. */
  "lasting",
  /** An assistant's sentence will matter later: it gives a cause that was found, or advice that was taken. */
  "finding",
  /** A lasting sentence matters in most conversations, and not only when its topic comes up. */
  "standing",
  /** A lasting sentence changes what held before. */
  "change",
  /** A lasting sentence gives a value that a later one may replace. */
  "replaceable",
  /** A prompt needs something from memory. */
  "need",
  /** A prompt makes sense only with the turns before it. */
  "followUp",
] as const;

export type Head = (typeof HEADS)[number];

export interface Classification extends Record<Head, number> {
  /** Empty without a vector, as words alone say too little of a topic. */
  topics: Topics;
}

/** By feature, a weight in hundredths for each head. Zeros at the end are left out. */
export type WordModel = Record<string, number[]>;

export interface MeaningModel {
  network: PackedNetwork;
  /** For each head: the weight of the word model's logit, that of the network's, and a bias. */
  blend: number[][];
  /** A logit for each topic. Prompts differ from statements as a whole, so they have a bias of their own. */
  topics: { names: string[]; layer: PackedLayer; promptBias: number[] };
}

/** A text as the word model has read it. */
export interface WordScores {
  logits: Float32Array;
  isPrompt: boolean;
}

export const PROMPT_MARKS = ["@prompt"];

const MOST_TOPICS = 5;
const LEAST_TOPIC = 0.02;
const MOST_WORDS = 120;

/**
 * Extracts words, word pairs and five-letter prefixes. Numbers become 0, and apostrophes are dropped because
 * people often omit them.
 */
export function wordFeatures(text: string): string[] {
  const tokens =
    text
      .toLowerCase()
      .replace(/['’]/g, "")
      .replace(/\d+/g, "0")
      .match(/[a-z0\u00df-\u1fff]+|[?!:,？\u3040-\ud7af]/g) ?? [];
  const words = tokens.slice(0, MOST_WORDS);
  const pairs = [...words, "$"].map((word, place) => `${words[place - 1] ?? "^"} ${word}`);
  const beginnings = words.filter((word) => word.length > 5).map((word) => `${word.slice(0, 5)}-`);
  return [...new Set([...words, ...pairs, ...beginnings])];
}

/**
 * Pairs each feature with its value. Marks begin with `@`, describe the sentence's position, length or cues,
 * and always have the value 1.
 */
export function weighFeatures(text: string, marks: string[]): [feature: string, value: number][] {
  const features = wordFeatures(text);
  const value = 1 / Math.sqrt(features.length);
  const length = `@length ${Math.round(2 * Math.log2(Math.min(features.length, 150)))}`;
  return [
    ...features.map((feature): [string, number] => [feature, value]),
    ...["@", length, ...marks, ...cuesIn(text).map((cue) => `@${cue}`)].map((mark): [string, number] => [
      mark,
      1,
    ]),
  ];
}

export function scoreWords(model: WordModel, text: string, marks: string[]): WordScores {
  const logits = new Float32Array(HEADS.length);
  for (const [feature, value] of weighFeatures(text, marks)) {
    const weights = Object.hasOwn(model, feature) ? model[feature] : [];
    for (let head = 0; head < weights.length; head++) logits[head] += (value * weights[head]) / 100;
  }
  return { logits, isPrompt: marks === PROMPT_MARKS };
}

export function probabilityOf(head: Head, { logits }: Pick<WordScores, "logits">): number {
  return sigmoid(logits[HEADS.indexOf(head)]);
}

/** `vector` is the text's, at unit length. It counts only if there is a model for its embedder. */
export function classify(byWords: WordScores, meaning?: MeaningModel, vector?: Float32Array): Classification {
  const logits = meaning && vector ? blendLogits(byWords, meaning, vector) : byWords.logits;
  const heads = Object.fromEntries(HEADS.map((head) => [head, rounded(probabilityOf(head, { logits }))]));
  return {
    ...(heads as Record<Head, number>),
    topics: meaning && vector ? predictTopics(byWords, meaning, vector) : {},
  };
}

function blendLogits(
  { logits }: WordScores,
  { network, blend }: MeaningModel,
  vector: Float32Array,
): Float32Array {
  return runNetwork(network, vector).map((byMeaning, head) => {
    const [words, meaning, bias] = blend[head];
    return words * logits[head] + meaning * byMeaning + bias;
  });
}

function predictTopics({ isPrompt }: WordScores, { topics }: MeaningModel, vector: Float32Array): Topics {
  const logits = [...runLayer(topics.layer, vector)].map(
    (logit, place) => logit + (isPrompt ? topics.promptBias[place] : 0),
  );
  const likeliest = softmax(logits)
    .map((probability, place): [string, number] => [topics.names[place], rounded(probability)])
    .filter(([, probability]) => probability >= LEAST_TOPIC)
    .sort((a, b) => b[1] - a[1]);
  return Object.fromEntries(likeliest.slice(0, MOST_TOPICS));
}

/** From 0 to 1: how far two texts are about the same topics. */
export function topicOverlap(one: Topics, other: Topics): number {
  let overlap = 0;
  for (const topic in one) overlap += Math.sqrt(one[topic] * (other[topic] ?? 0));
  return overlap;
}

function rounded(probability: number): number {
  return Math.round(probability * 1000) / 1000;
}
