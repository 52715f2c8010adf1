import { termsOf } from "./analyse.ts";

const FILLER = new Set(
  termsOf("a an the always please you your should must to is are be do it that make sure"),
);
/**
 * Matches the terms that change a lesson's meaning however long the lesson is: minor terms (which begin with
 * a space), numbers and negations.
 */
const DECISIVE = new RegExp(`^ |\\d|^(?:${termsOf("never without except unless avoid cannot").join("|")})$`);
/** Alike lessons may differ by one extra word for every this many words that they share. */
const WORDS_TO_AN_EXTRA = 7;

/**
 * Returns a test for whether another lesson has the same words in the same order, ignoring endings, filler
 * and a few extra words. A replaced word makes them differ, because "by road" and "by air" would look as
 * close as synonyms do.
 */
export function alikeTo(lesson: string): (other: { text: string }) => boolean {
  const words = extractWords(lesson);
  return ({ text }) => areAlike(extractWords(text), words);
}

function areAlike(a: string[], b: string[]): boolean {
  const [shorter, longer] = [a, b].sort((x, y) => x.length - y.length);
  const extras: string[] = [];
  let shared = 0;
  for (const word of longer) {
    if (word === shorter[shared]) shared++;
    else extras.push(word);
  }
  return (
    shared === shorter.length &&
    extras.length <= shared / WORDS_TO_AN_EXTRA &&
    !extras.some((word) => DECISIVE.test(word))
  );
}

function extractWords(lesson: string): string[] {
  return termsOf(lesson).filter((term) => !FILLER.has(term));
}
