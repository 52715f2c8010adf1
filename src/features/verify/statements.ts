/** Pairs the statements that speak of the same attribute of the same subject. No model is involved. */
import { figuresIn } from "./numbers.ts";
import { isIdentifier, withoutMarkup } from "./spelling.ts";
import { countShared, hasAll, termSet, wordSet } from "./terms.ts";

export interface Statement {
  /** One sentence. */
  text: string;
  /** What the sentence is about if it names nothing itself, such as its page's title. Empty if that is not known. */
  subject: string;
  /** Statements of one group, such as a page, are not compared with each other. */
  group: string;
}

export interface Analysed<Given> {
  given: Given;
  /** The sentence, preceded by its subject if it names none. */
  text: string;
  /** The terms of what the sentence is about. */
  subject: Set<string>;
  /** Its other words, without numbers. */
  words: Set<string>;
  /** All the terms of `text`. */
  terms: Set<string>;
  /** Those, and the terms of the subject that it was given. */
  context: Set<string>;
  figures: Set<string>;
  /** The terms that limit when it holds: "on Windows", "with --keep", "level 9". */
  conditions: Set<string>;
}

export interface Pair<Given> {
  first: Analysed<Given>;
  second: Analysed<Given>;
  overlap: number;
}

/** A statement meets this many others at most, through its rarest words, so that pairing takes linear time. */
const MOST_MET = 200;
const MOST_PARTNERS = 3;
/** The share of the shorter statement's words that the other must have. */
const SAME_ATTRIBUTE = 0.5;
const SUBJECT_WORDS = 6;
const PRONOUN = /^(?:It|Its|They|Their)\b/;
const OPENING_NAME = /^(?:The )?(?!(?:The|An?|In|On|For|With|By|From) )(\p{Lu}[\w.]*(?: \p{Lu}[\w.]*)+)/u;
const HONORIFIC = /^(?:Dr|Prof|Mrs?|Ms)\.? /;
const INNER_NAME = /(?<=\p{Ll} )\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)+/u;
/** Verbs that link a subject to any attribute, and so name none. */
const LIGHT_VERBS = termSet("use need take set give get");
const CONDITION =
  /(?<![\w-])--?[a-z\d][\w=-]*|\b(?:previous(?:ly)?|former(?:ly)?|older|earlier|originally|before|until|if|when|unless|up to|(?:high|low|larg|small)est)\b|(?<=\b(?:level|code|status|version|preset) )\d[\d.]*(?= (?!by\b)\p{L})|(?<=^(?:On|For|With|Under) )[^ ,]+/giu;

/** The pairs worth reading, most alike first. */
export function pairStatements<Given extends Statement>(statements: Given[]): Pair<Given>[] {
  const titles = new Set(statements.map(({ subject }) => subject.toLowerCase()));
  const analysed = statements.map((statement) => analyse(statement, titles));
  const postings = new Map<string, number[]>();
  analysed.forEach(({ subject, words }, place) => {
    for (const key of keysOf(subject, words)) {
      const places = postings.get(key) ?? [];
      places.push(place);
      postings.set(key, places);
    }
  });
  const pairs = new Map<string, Pair<Given>>();
  analysed.forEach((statement, place) => {
    const partners = meet(statement, postings)
      .map((other) => ({ other, overlap: measureOverlap(statement, analysed[other]) }))
      .filter(({ overlap }) => overlap > 0)
      .sort((a, b) => b.overlap - a.overlap);
    for (const { other, overlap } of partners.slice(0, MOST_PARTNERS)) {
      const [first, second] = [Math.min(place, other), Math.max(place, other)];
      pairs.set(`${first} ${second}`, { first: analysed[first], second: analysed[second], overlap });
    }
  });
  return [...pairs.values()].sort((a, b) => b.overlap - a.overlap);
}

function analyse<Given extends Statement>(given: Given, titles: Set<string>): Analysed<Given> {
  const sentence = withoutMarkup(given.text);
  const named = findSubject(sentence, titles);
  const subject = termSet(named ?? given.subject);
  const text = named ? sentence : nameSubject(sentence, given.subject);
  return {
    given,
    text,
    subject,
    words: new Set([...wordSet(sentence)].filter((term) => !subject.has(term) && !LIGHT_VERBS.has(term))),
    terms: termSet(text),
    context: termSet(`${given.subject} ${sentence}`),
    figures: new Set(figuresIn(sentence).flatMap(({ term }) => (subject.has(term) ? [] : term))),
    conditions: new Set(
      (sentence.match(CONDITION) ?? []).map((each) => each.toLowerCase()).filter((each) => !titles.has(each)),
    ),
  };
}

/** The name that opens a sentence, or else a one-word title or a setting among its first words, or else a full name. */
function findSubject(sentence: string, titles: Set<string>): string | undefined {
  if (PRONOUN.test(sentence)) return undefined;
  const opening = OPENING_NAME.exec(sentence.replace(HONORIFIC, ""))?.[1];
  if (opening) return opening;
  const words = sentence.split(/\s+/, SUBJECT_WORDS).map((word) => word.replace(/^\W+|(?:['’]s)?\W*$/g, ""));
  if (/^\p{Ll}/u.test(sentence) || isIdentifier(words[0])) return words[0];
  const isName = (word: string): boolean => titles.has(word.toLowerCase()) || /^\p{Ll}+[\p{Lu}_]/u.test(word);
  return words.find(isName) ?? INNER_NAME.exec(sentence)?.[0];
}

function nameSubject(sentence: string, subject: string): string {
  const named = sentence.replace(/^(?:It|They)\b/, () => subject);
  return named === sentence ? `${subject}: ${sentence}` : named;
}

/** Words alone, and with the subject, since a word that is common overall is rare for one subject. */
function keysOf(subject: Set<string>, words: Set<string>): string[] {
  const [name] = subject;
  return [...words].flatMap((word) => [word, `${name} ${word}`]);
}

function meet({ subject, words }: Analysed<unknown>, postings: Map<string, number[]>): number[] {
  const lists = keysOf(subject, words).map((key) => postings.get(key) ?? []);
  const met = new Set<number>();
  for (const places of lists.sort((a, b) => a.length - b.length)) {
    for (const place of places.slice(0, MOST_MET - met.size)) met.add(place);
  }
  return [...met];
}

/** How much of their wording two statements share, or 0 if both can hold whatever a model says of them. */
function measureOverlap(a: Analysed<Statement>, b: Analysed<Statement>): number {
  if (a.given.group === b.given.group || a.text === b.text) return 0;
  if (a.subject.size === 0 || b.subject.size === 0) return 0;
  if (!(sharesSubject(a, b) || sharesSubject(b, a)) || !haveSameConditions(a, b)) return 0;
  const shared = countShared(a.words, b.words);
  // Where the numbers differ, another word names another quantity: "compresses at" and "decompresses at".
  const needed = countOtherFigures(a, b) > 0 ? 1 : SAME_ATTRIBUTE;
  const isSameAttribute = shared > 0 && shared >= needed * Math.min(a.words.size, b.words.size);
  return isSameAttribute ? shared / Math.max(a.words.size, b.words.size) : 0;
}

/** Only one of the two may rely on its title, or a page on gzip and one on xz that cite each other would clash. */
function sharesSubject(a: Analysed<unknown>, b: Analysed<unknown>): boolean {
  return hasAll(a.terms, b.subject) && hasAll(b.context, a.subject);
}

/** Two numbers that differ are usually a condition and its result: "-6 takes 8 MiB" and "-9 takes 64 MiB". */
function haveSameConditions(a: Analysed<unknown>, b: Analysed<unknown>): boolean {
  return (
    countOtherFigures(a, b) <= 1 && hasAll(a.conditions, b.conditions) && hasAll(b.conditions, a.conditions)
  );
}

function countOtherFigures(a: Analysed<unknown>, b: Analysed<unknown>): number {
  return Math.min(a.figures.size, b.figures.size) - countShared(a.figures, b.figures);
}
