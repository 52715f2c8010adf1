/** Model-free scores of a short answer against the gold answer. Remove the answer's citations first. */

/** Punctuation goes, but for what changes a meaning: a decimal point, a minus sign, and the # of C#. */
const PUNCTUATION = /(?!(?<=\d)\.\d|(?<![\p{L}\p{N}])-\d|(?<=\p{L})#)[\p{P}\p{Sc}`]/gu;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/gu;
const ARTICLES = new Set(["a", "an", "the"]);

/** Whether the two differ in nothing but letter case, punctuation, spacing and articles, as in SQuAD. */
export function exactMatch(answer: string, gold: string): boolean {
  const words = splitWords(answer).join(" ");
  return words !== "" && words === splitWords(gold).join(" ");
}

/** The harmonic mean of the share of the answer's words that the gold has, and the reverse. Repeats count. */
export function tokenF1(
  answer: string,
  gold: string,
  split: (text: string) => string[] = splitWords,
): number {
  const given = split(answer);
  const wanted = split(gold);
  const unmatched = new Map<string, number>();
  for (const word of wanted) unmatched.set(word, (unmatched.get(word) ?? 0) + 1);
  let shared = 0;
  for (const word of given) {
    const left = unmatched.get(word) ?? 0;
    if (left > 0) shared++;
    unmatched.set(word, left - 1);
  }
  return shared === 0 ? 0 : (2 * shared) / (given.length + wanted.length);
}

/** In a script that has no spaces, each character is a word. */
function splitWords(text: string): string[] {
  const plain = text.normalize("NFKC").toLowerCase().replace(PUNCTUATION, "").replace(UNSPACED, " $& ");
  const words = plain.match(/\S+/g) ?? [];
  const withoutArticles = words.filter((word) => !ARTICLES.has(word));
  // "A" may be the whole answer.
  return withoutArticles.length > 0 ? withoutArticles : words;
}
