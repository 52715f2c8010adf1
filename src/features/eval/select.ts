import { BethinkError } from "../../core/errors.ts";
import { sample } from "../../core/statistics.ts";
import type { Corpus, Dataset } from "../../formats/datasets/dataset.ts";
import { LOCOMO_CATEGORIES } from "../../formats/datasets/locomo.ts";

export interface Selection {
  /** Names of corpora, or their places counted from 1. */
  conversations?: string[];
  categories?: string[];
  /** At most this many questions, drawn evenly and the same each time. */
  limit?: number;
}

/** The corpora that have a question left after selection, each with those that `questionsOf` made for it. */
export function planOf<Asked extends { category: string }>(
  { name, corpora }: Dataset,
  selection: Selection,
  questionsOf: (corpus: Corpus) => Asked[],
): { corpus: Corpus; questions: Asked[] }[] {
  const categories = name === "locomo" ? selection.categories?.map(locomoCategory) : selection.categories;
  const all = selectCorpora(corpora, selection).map((corpus) => ({ corpus, questions: questionsOf(corpus) }));
  const offered = all.flatMap(({ questions }) => questions);
  const chosen = new Set(selectQuestions(offered, { ...selection, categories }));
  return all
    .map(({ corpus, questions }) => ({ corpus, questions: questions.filter((each) => chosen.has(each)) }))
    .filter(({ questions }) => questions.length > 0);
}

/** LoCoMo's categories are better known by their numbers. */
function locomoCategory(nameOrNumber: string): string {
  return LOCOMO_CATEGORIES[Number(nameOrNumber) - 1] ?? nameOrNumber;
}

/** A name takes precedence over a position, because some data sets name their corpora by number. */
function selectCorpora(corpora: Corpus[], { conversations }: Selection): Corpus[] {
  if (!conversations) return corpora;
  const chosen = conversations.map((wanted) => {
    const corpus = corpora.find(({ name }) => name === wanted) ?? corpora[Number(wanted) - 1];
    if (!corpus)
      throw unknown(
        "conversation",
        wanted,
        corpora.map(({ name }) => name),
      );
    return corpus;
  });
  return corpora.filter((corpus) => chosen.includes(corpus));
}

/** Filters the questions by category and samples up to `limit` of them, keeping their order. */
export function selectQuestions<Asked extends { category: string }>(
  questions: Asked[],
  { categories, limit = questions.length }: Selection,
): Asked[] {
  if (questions.length === 0)
    throw new BethinkError("invalid", "The file has no question that can be scored.");
  const known = [...new Set(questions.map(({ category }) => category))].sort();
  const unknownCategory = categories?.find((category) => !known.includes(category));
  if (unknownCategory !== undefined) throw unknown("category", unknownCategory, known);
  const drawn = new Set(
    sample(
      questions.filter(({ category }) => (categories ?? known).includes(category)),
      limit,
    ),
  );
  return questions.filter((question) => drawn.has(question));
}

function unknown(kind: string, wanted: string, known: string[]): BethinkError {
  return new BethinkError(
    "invalid",
    `There is no ${kind} "${wanted}" to score. Choose from ${known.join(", ")}.`,
  );
}
