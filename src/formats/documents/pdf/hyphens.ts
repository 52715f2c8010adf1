import { spaceBetween } from "../characters.ts";

const WORD = /\p{L}+(?:-\p{L}+)*-?/gu;
/** Prefixes that keep their hyphen, unless the document spells the word without one. */
const HYPHENATED = /^(self|well|non|cross|half|high|low|long|short|so|two|three|four|five)$/;

/** Affixes that are also words by themselves, and so would be mistaken for halves of a compound. */
const AFFIX =
  /^(under|over|with|some|there|where|inter|counter)-\p{Ll}|-(ship|less|able|like|wise|hood|ever)s?$/u;

/** Gives a line as it reads when another follows it: with a space, with a hyphen, or with neither. */
export type LineEnding = (line: string, next: string) => string;

/**
 * Decides whether to keep a hyphen at a line's end by how the document spells the word elsewhere. This works
 * in any language.
 */
export function lineEndings(lines: string[]): LineEnding {
  const counts = countWords(lines);
  const count = (word: string) => counts.get(word.toLowerCase()) ?? 0;

  function keepsHyphen(head: string, tail: string, isChained: boolean): boolean {
    const [joined, hyphenated] = [count(head + tail), count(`${head}-${tail}`)];
    if (joined !== hyphenated) return hyphenated > joined;
    if (isChained) return true;
    if (AFFIX.test(`${head}-${tail}`.toLowerCase())) return false;
    if (/\p{Ll}$/u.test(head) !== /^\p{Ll}/u.test(tail) || head.length < 2) return true;
    const [isHeadWord, isTailWord] = [head, tail].map((half) => half.length > 3 && count(half) > 0);
    const areWords = isHeadWord ? isTailWord || tail.length > 6 : isTailWord && head.length > 6;
    return areWords || HYPHENATED.test(head.toLowerCase());
  }

  return (line, next) => {
    const ending = line.slice(-60);
    if (
      /(https?:|www\.)\S*$/.test(ending) &&
      /[/:_=-]$|\.$/.test(ending) &&
      /^[a-z\d/~]\S*[/._]\w/.test(next)
    )
      return line;
    if (!/\S[-–—/]$/.test(ending)) return line + spaceBetween(line, next);
    const [head, tail] = [/(\p{L}+)-$/u.exec(ending)?.[1], /^\p{L}+/u.exec(next)?.[0]];
    if (!head || !tail) return line;
    // As in "pre- and post-war".
    if (/^(and|or) /.test(next) && count(head + tail) === 0) return `${line} `;
    // A typesetter cuts a compound such as "signal-to-noise" only at its own hyphens.
    const isChained = ending.endsWith(`-${head}-`) && count(tail) > 0;
    return keepsHyphen(head, tail, isChained) ? line : line.slice(0, -1);
  };
}

/** Counts words and hyphenated pairs, leaving out the halves of those that a line break cut. */
function countWords(lines: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  const add = (word: string) => counts.set(word, (counts.get(word) ?? 0) + 1);
  lines.forEach((line, index) => {
    const words = line.toLowerCase().match(WORD) ?? [];
    for (const word of words.slice(lines[index - 1]?.endsWith("-") ? 1 : 0)) {
      const parts = word.split("-").slice(0, word.endsWith("-") ? -2 : undefined);
      parts.forEach(add);
      for (let at = 1; at < parts.length; at++) add(`${parts[at - 1]}-${parts[at]}`);
    }
  });
  return counts;
}
