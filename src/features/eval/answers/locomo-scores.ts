/** The rules of LoCoMo's own scorer, task_eval/evaluation.py in snap-research/locomo. */
import { stemmer } from "stemmer";
import { mean } from "../../../core/statistics.ts";
import { tokenF1 } from "../../ask/scores.ts";

const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;

export function locomoF1(answer: string, gold: string, category: string): number {
  if (category === "open-domain") return tokenF1(answer, gold.split(";")[0], stemWords);
  if (category !== "multi-hop") return tokenF1(answer, gold, stemWords);
  const given = answer.split(",");
  return mean(
    gold.split(",").map((part) => Math.max(...given.map((each) => tokenF1(each, part, stemWords)))),
  );
}

/** Whether the model declined to answer in its own words, instead of in the requested ones. */
export function declines(answer: string): boolean {
  return /no information available|not mentioned/i.test(answer);
}

function stemWords(text: string): string[] {
  const plain = text.toLowerCase().replace(ASCII_PUNCTUATION, "");
  return (
    plain
      .replace(/\b(a|an|the|and)\b/g, " ")
      .match(/\S+/g)
      ?.map(stemmer) ?? []
  );
}
