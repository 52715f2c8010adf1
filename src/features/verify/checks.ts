/** What code can tell of a claim by its words, with no model. */
import { keywordsOf, type Word } from "../../core/text/analyse.ts";
import { isStopWord } from "../../core/text/english.ts";
import { isNonLatin } from "../../core/text/script.ts";
import { splitSentences } from "../../core/text/sentences.ts";
import { type Figure, figuresIn } from "./numbers.ts";
import { tellingTerms, termSet } from "./terms.ts";

/** English, then the commonest negations of other languages that are no English words. */
const NEGATION =
  /(?<![\p{L}-])(?:not(?! only| just)|no(?!\.? ?\d)|never|none|neither|nobody|nothing|cannot|without|nicht|keine?[nmrs]?|nie|ne|pas|jamais|nunca|não|niet|geen|inte|ikke|не|нет|ні|δεν|لا|لم|لن|ليست?|לא|אין|नहीं|değil|không|tidak)(?![\p{L}-])|n['’]t\b|[不没沒未]|ない|なかった|ません|않|없|ไม่/giu;
const CAPITAL_WORD = String.raw`(?:\p{L}['’])?\p{Lu}[\p{L}\p{M}]+`;
/** Words with capitals, and what joins them into one name. */
const CAPITALISED = new RegExp(
  `${CAPITAL_WORD}(?:(?:[ -]| (?:of|of the|de|van|von) )${CAPITAL_WORD})*`,
  "gu",
);
/** Matches text after which any word may be capitalised: a colon, an opening quote or Markdown. */
const OPENING = /(?::|["“‘(*_#>|]|^[-\d.]*)\s*$/;
/** What may stand before a sentence's subject: "In 1932, the". */
const BEFORE_SUBJECT = /^(?:[^,]{1,40}, )?(?:the )?$/i;
/** A claim may name its subject where the source only points to it. */
const POINTS_TO_SUBJECT = /\b(?:he|she|it|they|his|her|its|their|I|my|we|our)\b|^(?:the|this)\b/i;
/** Names are compared by this many leading letters, so that "Italian" matches "Italy". */
const NAME_PREFIX = 4;

export interface Findings {
  /** The share of the claim's terms that the evidence has. */
  coverage: number;
  missingWords: string[];
  /** Exact numbers and months of the claim that the evidence lacks. */
  missingFigures: string[];
  /** Names of the claim of which the evidence has no part. */
  missingNames: string[];
  /** Names that neither a pronoun nor a negation can account for, or in whose place the source has another. */
  wrongNames: string[];
  /** The closest sentence's own figures, if it differs from the claim only in its figures. */
  otherFigures: string[];
  /** The closest sentence says the same but for a negation. */
  isNegated: boolean;
  /** Of the claim and the closest sentence, only one has a negation. */
  negationDiffers: boolean;
  isNonLatin: boolean;
}

interface Name {
  name: string;
  /** The last word without a capital before it. */
  follows: string | undefined;
  isSubject: boolean;
}

export function compare(claim: string, sentences: string[]): Findings {
  const evidence = sentences.join("\n");
  const terms = [...new Map(tellingTerms(claim).map((word) => [word.term, word])).values()];
  const found = termSet(evidence);
  const missing = terms.filter(({ term }) => !found.has(term));
  const closest = closestTo(terms, sentences);
  const missingFigures = exactFiguresIn(claim).filter(({ term }) => !found.has(term));
  const isRestated = restates(claim, closest);
  const negationDiffers = isNegative(claim) !== isNegative(closest);
  return {
    coverage: 1 - missing.length / Math.max(1, terms.length),
    missingWords: sourcesOf(missing),
    missingFigures: sourcesOf(missingFigures),
    ...checkNames(claim, closest, found),
    otherFigures: isRestated && missingFigures.length > 0 ? sourcesOf(figuresOnlyIn(closest, claim)) : [],
    isNegated: isRestated && negationDiffers,
    negationDiffers,
    isNonLatin: isNonLatin(claim),
  };
}

function checkNames(
  claim: string,
  closest: string,
  found: Set<string>,
): Pick<Findings, "missingNames" | "wrongNames"> {
  const names = namesIn(claim);
  const points = POINTS_TO_SUBJECT.test(closest);
  const missing = names.filter(({ name, isSubject }) => !mentions(found, name) && !(isSubject && points));
  // A name found elsewhere in the evidence is suspect only after a content word, as "in" precedes many names.
  const wrong = names.filter((each) =>
    missing.includes(each)
      ? !points || isReplaced(each, closest, claim)
      : !isStopWord(each.follows ?? "") && isReplaced(each, closest, claim),
  );
  return {
    missingNames: missing.map(({ name }) => name),
    wrongNames: isNegative(claim) ? [] : wrong.map(({ name }) => name),
  };
}

function closestTo(terms: Word[], sentences: string[]): string {
  const shared = sentences.map(termSet).map((found) => terms.filter(({ term }) => found.has(term)).length);
  return sentences[shared.indexOf(Math.max(...shared))] ?? "";
}

/** Whether two texts have the same keywords, ignoring figures and negations. */
function restates(claim: string, sentence: string): boolean {
  const [ours, theirs] = [claim, sentence].map((text) => {
    const figures = new Set(figuresIn(text).map(({ source }) => source));
    const words = keywordsOf(text.replace(/\w*n['’]t\b/gi, "").replace(NEGATION, "")).filter(
      ({ source }) => !/\d/.test(source) && !figures.has(source),
    );
    return words
      .map(({ term }) => term)
      .sort()
      .join();
  });
  return ours !== "" && ours === theirs;
}

function isNegative(text: string): boolean {
  return text.search(NEGATION) >= 0;
}

function exactFiguresIn(text: string): Figure[] {
  return figuresIn(text).filter(({ isRough }) => !isRough);
}

function figuresOnlyIn(text: string, other: string): Figure[] {
  const known = termSet(other);
  return exactFiguresIn(text).filter(({ term }) => !known.has(term));
}

function namesIn(text: string): Name[] {
  return splitSentences(text).flatMap(({ start, end }) =>
    [...text.slice(start, end).matchAll(CAPITALISED)].flatMap(({ 0: name, index }) => {
      const before = text.slice(start, start + index);
      const isWord = isStopWord(name.toLowerCase()) || (!name.includes(" ") && OPENING.test(before));
      if (isWord || figuresIn(name).length > 0) return [];
      const follows = before.match(/\b[a-z]+\b/g)?.at(-1);
      return { name, follows, isSubject: BEFORE_SUBJECT.test(before) };
    }),
  );
}

/** Whether the sentence has, after the same word, a name that the claim has not. */
function isReplaced({ name, follows }: Name, sentence: string, claim: string): boolean {
  const isRival = (other: Name): boolean =>
    other.follows === follows && !mentions(termSet(claim), other.name);
  return follows !== undefined && !mentions(termSet(sentence), name) && namesIn(sentence).some(isRival);
}

function mentions(found: Set<string>, name: string): boolean {
  const starts = new Set([...found].map((term) => term.slice(0, NAME_PREFIX)));
  return keywordsOf(name).some(({ term }) => starts.has(term.slice(0, NAME_PREFIX)));
}

function sourcesOf(words: Word[]): string[] {
  return [...new Set(words.map(({ source }) => source))];
}
