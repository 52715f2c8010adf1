import { isStopWord, stem, withoutClitic } from "./english.ts";
import type { Language } from "./languages/catalogue.ts";

/** A term, and the piece of text that it was made from. */
export interface Word {
  term: string;
  source: string;
}

/** The prefix of terms that carry little meaning: stop words and punctuation. No other term has a space. */
const MINOR = " ";

/** Everything below works on one chunk at a time, so the bound keeps analysis linear on any input. */
const CHUNK = /\S{1,256}/gu;
const PLAIN_WORD = /^([A-Z]?[a-z]+)[.,!?:;]*$/;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}`;
const patterns = {
  ascii: patternsFor("A-Za-z0-9", "a-z", "A-Z"),
  unicode: undefined as Patterns | undefined,
};

interface Patterns {
  /** A word, or words joined by symbols: `--force`, `src/app.ts`, `C++`. */
  compound: RegExp;
  word: RegExp;
  /** The places inside a word where case changes, or letters meet digits. */
  hump: RegExp;
}

function patternsFor(letter: string, lower: string, upper: string): Patterns {
  const word = `[${letter}]+(?:'[${letter}]+)*`;
  return {
    compound: new RegExp(String.raw`(?:--?|[._@#$])?${word}(?:[-_./\\:@&]{1,3}${word})*(?:\+\+|#)?`, "gu"),
    word: new RegExp(word, "gu"),
    hump: new RegExp(
      String.raw`(?<=[${lower}])(?=[${upper}])|(?<=[${upper}])(?=[${upper}][${lower}]{2})|(?<=\d)(?=\D)|(?<=\D)(?=\d)`,
      "u",
    ),
  };
}

/** The terms that a text is indexed under, one for each occurrence. */
export function termsOf(text: string): string[] {
  return analyse(text).map((word) => word.term);
}

/** The distinct words to search for. Stop words and punctuation count only when the query has nothing else. */
export function keywordsOf(query: string): Word[] {
  const words = [...new Map(analyse(query).map((word) => [word.term, word])).values()];
  const significant = words.filter((word) => !word.term.startsWith(MINOR));
  return significant.length > 0 ? significant : words;
}

/**
 * The stems of a text's words in a language other than English, one for each occurrence. They are indexed beside
 * the terms of `termsOf`, so a stem that equals its word's term is left out.
 */
export function stemsOf(text: string, { stem, stopWords }: Language): Word[] {
  if (!stem) return [];
  return (text.normalize().match(/[\p{L}\p{M}]{3,64}/gu) ?? []).flatMap((word) => {
    const lowered = word.toLowerCase();
    if (stopWords.has(lowered)) return [];
    const [term, source] = [fold(stem(lowered)), fold(word)];
    return term === "" || term === wordTerms(source)[0].term ? [] : [{ term, source }];
  });
}

/** The stop words of a language in a text, spelled as `Word.source` is. */
export function stopWordsIn(text: string, { stopWords }: Language): string[] {
  const words = text.normalize().match(/[\p{L}\p{M}]+/gu) ?? [];
  return words.filter((word) => stopWords.has(word.toLowerCase())).map(fold);
}

function analyse(text: string): Word[] {
  return (text.match(CHUNK) ?? []).flatMap((chunk) => {
    const plain = PLAIN_WORD.exec(chunk);
    if (plain) return wordTerms(plain[1]);
    const words = /^[!-~]+$/.test(chunk) ? spacedTerms(chunk, patterns.ascii) : unicodeTerms(fold(chunk));
    return words.length > 0 ? words : [{ term: MINOR + chunk, source: chunk }];
  });
}

/** Drops accents, vowel points and invisible characters, and unifies widths, ligatures and apostrophes. */
function fold(chunk: string): string {
  return chunk
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u0652]|[\ufe00-\ufe0f]|[\u00ad\u200b-\u200f]/g, "")
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[‐‑]/g, "-")
    .replace(/[ßøØłŁđĐıæÆœŒ]/g, (letter) => UNDECOMPOSED[letter.toLowerCase()])
    .normalize("NFC");
}

const UNDECOMPOSED: Record<string, string> = { ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe" };

function unicodeTerms(chunk: string): Word[] {
  // Unicode classes take milliseconds to compile, which a cold start with an ASCII query is spared.
  patterns.unicode ??= patternsFor(String.raw`\p{L}\p{N}\p{M}`, String.raw`\p{Ll}`, String.raw`\p{Lu}`);
  const spaced = patterns.unicode;
  const pieces = chunk.split(new RegExp(String.raw`([${UNSPACED}]+|\p{RI}{2}|[\p{So}\p{ExtPict}])`, "u"));
  return pieces.flatMap((piece, place) =>
    place % 2 === 0 ? spacedTerms(piece, spaced) : unigramsAndBigrams(piece),
  );
}

/** Each character and each pair: scripts without spaces have words of one or two characters. */
function unigramsAndBigrams(run: string): Word[] {
  const characters = [...run];
  const pairs = characters.slice(1).map((character, place) => characters[place] + character);
  return [...characters, ...pairs].map(verbatim);
}

/** Each identifier whole, then the file name that ends a path, then its words. */
function spacedTerms(text: string, { compound, word, hump }: Patterns): Word[] {
  return (text.match(compound) ?? []).flatMap((whole) => {
    const words: string[] = whole.match(word) ?? [];
    const fileName = /[/\\]([^/\\]+\.\w+)$/.exec(whole)?.slice(1) ?? [];
    const identifiers = words[0] === whole ? [] : [whole, ...fileName];
    const parts = words.flatMap((each) => {
      const humps = each.includes("'") ? [each] : each.split(hump);
      return humps.length > 1 ? [each, ...humps] : humps;
    });
    return [...identifiers.map(verbatim), ...parts.flatMap(wordTerms)];
  });
}

function wordTerms(source: string): Word[] {
  const word = withoutClitic(source.toLowerCase());
  if (!isStopWord(word)) return [{ term: stem(word), source }];
  const minor = { term: MINOR + word, source };
  const isAcronym = /^[A-Z]{2,3}$/.test(source);
  return isAcronym ? [minor, { term: word.toUpperCase(), source }] : [minor];
}

function verbatim(source: string): Word {
  return { term: source.toLowerCase(), source };
}
