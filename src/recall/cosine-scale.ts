/** Embedders differ in their range of cosines, so each is measured on a few pairs of sentences, and rescaled. */
import { mean } from "../core/statistics.ts";
import type { Embedder } from "../models/embedder.ts";
import { dot, unit } from "../store/quantise.ts";

/** The usual cosine of a question with an unrelated statement, and with its answer. */
export interface CosineRange {
  unrelated: number;
  related: number;
}

/** The minimum range. A narrower measurement is treated as noise from so few pairs. */
const NARROWEST = 0.08;

const PAIRS = [
  ["Which database do we use?", "We keep all orders in a Postgres database."],
  ["Where do I live?", "I live in a small flat near the harbour."],
  ["When is the team meeting?", "The weekly team meeting moved to Thursday morning."],
  ["Can I eat prawns?", "Shellfish gives me a rash, so I never eat it."],
  ["How are releases deployed?", "Pushing a tag deploys the release to production."],
  ["What is my dog called?", "Our dog is a spaniel named Juniper."],
  ["Who approves invoices?", "Invoices above 500 need the finance lead's approval."],
  ["Why was the build slow?", "The build was slow because the cache was never restored."],
];

export async function measureCosineRange(embedder: Embedder): Promise<CosineRange> {
  const embed = async (side: number, purpose: "query" | "passage"): Promise<Float32Array[]> =>
    (
      await embedder.embed(
        PAIRS.map((pair) => pair[side]),
        { purpose },
      )
    ).map(unit);
  const [questions, answers] = [await embed(0, "query"), await embed(1, "passage")];
  const cosines = (areRelated: boolean): number[] =>
    questions.flatMap((question, row) =>
      answers.filter((_, column) => (row === column) === areRelated).map((answer) => dot(question, answer)),
    );
  const unrelated = mean(cosines(false));
  return { unrelated, related: Math.max(mean(cosines(true)), unrelated + NARROWEST) };
}

/** About 0 for unrelated texts and 1 for a question and its answer. A missing cosine, NaN, becomes 0. */
export function rescale(cosine: number, { unrelated, related }: CosineRange): number {
  return Math.min((cosine - unrelated) / (related - unrelated), 2) || 0;
}
