/** Finds the names in a text by their capital letters, so it finds none in a script without case. */
import { isStopWord, withoutClitic } from "../../../core/text/english.ts";

const WORD = String.raw`\p{Lu}[\p{L}\p{M}\p{N}]*(?:[-.'’]\p{Lu}[\p{L}\p{N}]*|-\d+)*(?:\+\+|#)?`;
const JOINT = String.raw` (?:(?:of(?: the)?|de|da|van|von|der|bin|\p{Lu}\.) )?`;
/** Words with capitals, and perhaps a version: "Bank of England", "Model 4.5". */
const NAME = new RegExp(
  String.raw`(?<![\p{L}\p{N}_/\\.$@-])${WORD}(?:${JOINT}${WORD}){0,4}(?: \d{1,2}(?:\.\d+)*(?!%|[,.]? ?[a-z]*\d))?(?![\p{L}\p{N}_(/-])`,
  "gu",
);
/** Matches capitalised words that are not subjects, such as months and "Figure". */
const COMMONPLACE =
  /^(?:(?:Jan|Febr)uary|March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Figure|Fig|Table|Section|Chapter|Appendix|Page|Note|See|Returns|Example|Step|Part|Mrs?|Ms|Dr|St|Vol|BCE?|AD|CE|REDACTED)\b|^(?:North|South|East|West|\p{Lu} \d+)$| No$/u;
/** Matches text that follows a name used as a noun, but would not follow an adjective such as "French". */
const ALONE =
  /^(?:[,.;:)!?]|['’]s| \(| (?:is|was|has|had|are|were|and|or|in|on|at|to|for|with|will|can|\p{Ll}{3,}ed)\b|$)/u;
const CONNECTIVE = /(?:ly|ing|ever|more|fore|less|wise|over|Thus|Hence|Instead|Yet)$/;
const PEOPLE = /(?:ish|ese|ian|ican|ean|ern|ic|French|Dutch|Greek|German|Roman)s?$/;

export interface Mention {
  name: string;
  start: number;
}

export function mentionsIn(sentence: string): Mention[] {
  return [...sentence.matchAll(NAME)].flatMap(({ 0: found, index }) => {
    const words = found.split(" ");
    const first = words.findIndex((word) => !isStopWord(withoutClitic(word.toLowerCase().replace("’", "'"))));
    const name = first < 0 ? "" : words.slice(first).join(" ");
    const isName = /^\p{Lu}./u.test(name) && !COMMONPLACE.test(name);
    return isName ? [{ name, start: index + found.length - name.length }] : [];
  });
}

/** Lists the names that are mentioned at least `leastMentions` times, most mentioned first. */
export function subjectsOf(sentences: string[], leastMentions: number): string[] {
  const lowerCase = new Map<string, number>();
  const tallies = new Map<string, { mentions: number; isInside: boolean; isAlone: boolean }>();
  for (const sentence of sentences) {
    for (const word of sentence.match(/(?<!\p{L})\p{Ll}+/gu) ?? [])
      lowerCase.set(word, (lowerCase.get(word) ?? 0) + 1);
    for (const { name, start } of mentionsIn(sentence)) {
      const tally = tallies.get(name) ?? { mentions: 0, isInside: false, isAlone: false };
      tally.mentions++;
      tally.isInside ||= /[\p{L}\d,] $/u.test(sentence.slice(0, start));
      tally.isAlone ||= ALONE.test(sentence.slice(start + name.length));
      tallies.set(name, tally);
    }
  }
  return [...tallies]
    .filter(([name, { mentions, isInside, isAlone }]) => {
      if (mentions < leastMentions) return false;
      if (name.includes(" ")) return isAlone || isInside;
      // A word that is only ever capitalised at the start of a sentence needs more evidence.
      const isProper =
        isInside ||
        (mentions > leastMentions && !lowerCase.has(name.toLowerCase()) && !CONNECTIVE.test(name));
      return isProper && isAlone && !PEOPLE.test(name) && (lowerCase.get(name.toLowerCase()) ?? 0) < mentions;
    })
    .sort(([, a], [, b]) => b.mentions - a.mentions)
    .map(([name]) => name);
}
