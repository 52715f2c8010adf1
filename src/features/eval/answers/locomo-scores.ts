/** The rules of LoCoMo's own scorer, task_eval/evaluation.py in snap-research/locomo. */
import { stemmer } from "stemmer";
import { mean } from "../../../core/statistics.ts";
import { tokenF1 } from "../../ask/scores.ts";

const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;

export function locomoF1(answer: string, gold: string, category: string): number {
  if (category === "open-domain") return tokenF1(answer, gold.split(";")[0], stemsOf);
  if (category !== "multi-hop") return tokenF1(answer, gold, stemsOf);
  const given = answer.split(",");
  return mean(gold.split(",").map((part) => Math.max(...given.map((each) => tokenF1(each, part, stemsOf)))));
}

/** A model may decline in its own words, in place of those that it was asked for. */
export function declines(answer: string): boolean {
  return /no information available|not mentioned/i.test(answer);
}

function stemsOf(text: string): string[] {
  const plain = text.toLowerCase().replace(ASCII_PUNCTUATION, "");
  return (
    plain
      .replace(/\b(a|an|the|and)\b/g, " ")
      .match(/\S+/g)
      ?.map(stemmer) ?? []
  );
}
