/**
 * Decides whether a lesson or an attempt bears on a task. Recall's relevance is not enough: it was fitted on
 * questions, and among a few lessons any shared word looks rare.
 */
import { keywordsOf, termsOf } from "../../core/text/analyse.ts";
import type { Match } from "../../recall/types.ts";

/** Words that a task on any subject may have, and the labels of a stored attempt. */
const GENERIC = new Set(
  termsOf(`add change check create find fix get give go help keep let look make need new put read remove run see set show
    start stop take tell try update use want work write first next last good right thing way time issue problem trouble
    task step outcome reflection success failure halted`),
);
/** Comparing words with one another is quadratic, and a task may be a long text. */
const MOST_WORDS = 100;
const FEWEST_SHARED_WORDS = 2;
/** One shared word in another sense, as in "turn the page", can bring two short texts to about 0.6. */
const CLOSE_IN_MEANING = 0.7;

/** A match bears on a task if it is close in meaning, or holds two words of its subject, or the only one. */
export function bearsOn(task: string): (match: Match) => boolean {
  const subjectWords = countSubjectWords(keywordsOf(task).map(({ source }) => source));
  const needed = subjectWords === 1 ? 1 : FEWEST_SHARED_WORDS;
  return ({ words, closeness }) => closeness >= CLOSE_IN_MEANING || countSubjectWords(words) >= needed;
}

/** An identifier and its parts count as one word, as do a Chinese word and its characters. */
function countSubjectWords(words: string[]): number {
  const specific = words
    .slice(0, MOST_WORDS)
    .filter((word) => !keywordsOf(word).every(({ term }) => GENERIC.has(term)));
  return specific.filter((word) => !specific.some((other) => other !== word && other.includes(word))).length;
}
