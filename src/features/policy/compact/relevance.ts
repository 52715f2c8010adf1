/**
 * Features that predict whether a text in the context is needed. They compare it with the notes until the
 * question is known, and then with the question.
 */
import { mean } from "../../../core/statistics.ts";
import { dot } from "../../agent/similarity.ts";
import { overlap, type Statement } from "../episode/statement.ts";
import { highest, mentions, type VectorOf } from "./worth.ts";

export const KINSHIP_FEATURES = 6;
export const RELEVANCE_FEATURES = 13;

/** A message or a retrieved note. `rank` is a note's place in its retrieval, from 0. */
export interface Shown extends Statement {
  rank?: number;
}

export function kinship(shown: Statement, notes: Statement[], vectorOf: VectorOf): number[] {
  const cosines = notes.map(({ text }) => dot(vectorOf(shown.text), vectorOf(text)));
  const names = new Set([...shown.title.details, ...shown.wording.details]);
  return [
    1,
    8 * highest(cosines) - 2.4,
    10 * (notes.length > 0 ? mean(cosines) : 0) - 1.5,
    2 * Number(notes.some((note) => areLinked(shown, note))),
    2 * Math.log1p(highest(notes.map(({ wording }) => overlap(names, wording.details)))) - 1.5,
    Math.log1p(highest(notes.map(({ wording }) => overlap(shown.wording.pairs, wording.pairs)))),
  ];
}

/** The features of each text, in order. */
export function relevance(all: Shown[], question: Statement, vectorOf: VectorOf): number[][] {
  const asked = [...question.wording.terms];
  const holds = ({ wording, title }: Statement, term: string): boolean =>
    wording.terms.has(term) || title.terms.has(term);
  const holders = asked.map((term) => all.filter((shown) => holds(shown, term)).length);
  const cosines = all.map(({ text }) => dot(vectorOf(question.text), vectorOf(text)));
  const covers = all.map(
    (shown) => asked.filter((term) => holds(shown, term)).length / Math.max(1, asked.length),
  );
  const [bestCosine, bestCover] = [highest(cosines), highest(covers)];
  const titled = [...all.entries()].filter(([, { subject }]) => subject !== "");

  return all.map((shown, place) => {
    // A question's second hop often shares no words with it, only a name that the first hop mentions.
    const through = (linked: (other: Statement) => boolean): number =>
      highest(
        titled.map(([at, other]) => (at !== place && linked(other) ? covers[at] / (bestCover || 1) : 0)),
      );
    const rare = asked.reduce((sum, term, at) => sum + (holds(shown, term) ? 1 / holders[at] : 0), 0);
    return [
      1,
      5 * cosines[place] - 2,
      5 * (cosines[place] - bestCosine) + 1,
      4 * (covers[place] - bestCover) + 1,
      2 * Math.log1p(rare) - 1.5,
      1.5 * Math.log1p(overlap(question.wording.pairs, shown.wording.pairs)) - 0.7,
      2 * Number(mentions(question, shown)),
      3 * through((other) => mentions(other, shown)),
      3 * through((other) => mentions(shown, other)),
      2 * through((other) => other.subject === shown.subject),
      2 * Number(shown.rank === undefined),
      1.5 * Math.log1p(shown.rank ?? 0) - 1,
      2 * Math.log(Math.max(8, shown.tokens) / 36),
    ];
  });
}

function areLinked(one: Statement, other: Statement): boolean {
  return (
    (one.subject !== "" && one.subject === other.subject) || mentions(one, other) || mentions(other, one)
  );
}
