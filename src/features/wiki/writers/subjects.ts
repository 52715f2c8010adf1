/** Finds what some sources are about, by English grammar and with no model. */
import { groupBy } from "../../../core/batches.ts";
import { isStopWord } from "../../../core/text/english.ts";
import { identityOf } from "../vault/layout.ts";
import { type Mention, mentionsIn, subjectsOf } from "./names.ts";
import type { Quote } from "./quotes.ts";

const SEVERAL = 3;
/** In a manual these open sentences too, as the values of settings. */
const SETTING_VALUE = /^(?:none|true|false|null|undefined|auto|default|always|never)$/;

const VERB = String.raw`(?:is|was|has|had|does|did|can(?:not)?|will|may|must|should|wrote|made|took|led|won|became|began|\p{Ll}{2,}(?:ed|[^su]s))\b`;
/** What follows a name that acts or is described: "gzip reads", "Ada (1815) also wrote", "Ada, who", "Ada's". */
const ACTS = new RegExp(
  String.raw`^(?:['’]s |, (?:who|which)\b|(?: \([^()]*\))? (?:\p{Ll}+ly |also |now )?${VERB})`,
  "u",
);
/** What a clause's subject follows. An article does not count, since "the API" is no name. */
const CLAUSE_START = /(?:^|[,;:.] |\b(?:and|but|while|that|when|if|because|since|so|as) )$/i;
const LOWER_CASE_WORD = /(?<![\p{L}\p{N}_/\\.$@-])\p{Ll}[\p{Ll}\d]+(?![\p{L}\p{N}_(/-]|\.\p{L})/gu;

export interface Subject {
  name: string;
  /** The identities of the names that it goes by. */
  forms: Set<string>;
  /** Whether enough passages are about it for a page of its own. */
  isNotable: boolean;
}

/** Every word of a sentence that may be a name: capitalised ones, and those in lower case, such as a program's. */
export function possibleMentions(sentence: string): Mention[] {
  const capitalised = mentionsIn(sentence);
  const isOutside = ({ start }: Mention): boolean =>
    !capitalised.some((other) => start > other.start && start < other.start + other.name.length);
  const words = [...sentence.matchAll(LOWER_CASE_WORD)].map(({ 0: name, index: start }) => ({ name, start }));
  return [...capitalised, ...words.filter(isOutside)].sort((a, b) => a.start - b.start);
}

/** `known` are the names of the wiki's pages, which count as names wherever they appear as they are spelled. */
export function findSubjects(prose: Quote[], known: string[]): Subject[] {
  const sentences = prose.map(({ text }) => text);
  const capitalised = subjectsOf(sentences, 1);
  const names = new Set([...capitalised, ...lowerCaseNames(sentences)].map(identityOf));
  // A person's first or last name counts even where it only ever opens a sentence.
  const spelled = new Set([...known, ...findFullNames([...capitalised, ...known], sentences).keys()]);
  const uses = prose.flatMap((quote) =>
    possibleMentions(quote.text)
      .filter(({ name }) => spelled.has(name) || names.has(identityOf(name)))
      .map((mention) => ({ ...mention, quote })),
  );
  const fullNames = findFullNames([...uses.map(({ name }) => name), ...known], sentences);
  return [...groupBy(uses, ({ name }) => identityOf(fullNames.get(name) ?? name)).values()].map((own) => {
    const name = fullNames.get(own[0].name) ?? usualSpelling(own);
    const isPhrase = name.includes(" ");
    const about = own.filter((use) => isAbout(use.quote.text, use, isPhrase));
    const countPassages = (some: typeof own): number => new Set(some.map(({ quote }) => quote.passage)).size;
    // A single word is more often a unit or a common term, so more passages must be about it.
    const isNotable = isPhrase
      ? countPassages(about) >= 2 || (about.length > 0 && countPassages(own) >= SEVERAL)
      : countPassages(about) >= SEVERAL;
    return { name, forms: new Set([name, ...own.map((use) => use.name)].map(identityOf)), isNotable };
  });
}

/** Whether the name is the subject of a clause, or its agent. */
export function isAbout(sentence: string, { name, start }: Mention, isPhrase: boolean): boolean {
  const [before, after] = [sentence.slice(0, start), sentence.slice(start + name.length)];
  if (!isPhrase) return CLAUSE_START.test(before) && ACTS.test(after);
  return ACTS.test(after) || before.endsWith(" by ");
}

/** A word that keeps its lower case at the start of a sentence is the name of a program or a format. */
function lowerCaseNames(sentences: string[]): string[] {
  const opening = new RegExp(String.raw`(?:^|\p{Ll}{3}[.!?] )(\p{Ll}[\p{Ll}\d]+)(?= ${VERB})`, "gu");
  const words = sentences.flatMap((sentence) => [...sentence.matchAll(opening)].map(([, word]) => word));
  const text = sentences.join("\n");
  const count = (pattern: string): number => text.match(new RegExp(pattern, "g"))?.length ?? 0;
  // A common noun may open a line of a listing too, but elsewhere it mostly has an article.
  const isCommon = (word: string): boolean =>
    2 * count(`\\b(?:[Aa]n?|[Tt]he) ${word}\\b`) > count(`\\b${word}\\b`);
  return [...new Set(words)].filter(
    (word) => !isStopWord(word) && !SETTING_VALUE.test(word) && !isCommon(word),
  );
}

/** Maps a part of a name to the whole, as "Lasse" to "Lasse Collin", if only one name has that part. */
function findFullNames(mentions: string[], sentences: string[]): Map<string, string> {
  const counts = groupBy(mentions, (name) => name);
  const countOf = (name: string): number => counts.get(name)?.length ?? 0;
  const commonWords = new Set(sentences.flatMap((sentence) => sentence.match(LOWER_CASE_WORD) ?? []));
  const parts = [...counts.keys()].flatMap((whole) => {
    const words = whole.split(" ");
    // "Harbour Bridge" has an ordinary word in it, so it is not the same as "Harbour".
    const isPerson = words.every(
      (word) => /^\p{Lu}(?:\p{Ll}+|\.)$/u.test(word) && !commonWords.has(word.toLowerCase()),
    );
    return isPerson && words.length > 1
      ? [words[0], words[words.length - 1]].map((part) => ({ part, whole }))
      : [];
  });
  const fullNames = new Map<string, string>();
  for (const [part, [{ whole }, rival]] of groupBy(parts, (each) => each.part)) {
    // A first word that is much the commoner names something of its own, as "Warsaw" does beside "Warsaw Spire".
    if (!rival && (whole.endsWith(part) || countOf(part) <= 3 * countOf(whole))) fullNames.set(part, whole);
  }
  for (const name of counts.keys()) if (counts.has(`${name}s`)) fullNames.set(name, `${name}s`);
  return fullNames;
}

/** The commonest spelling. The start of a sentence does not show how a name is spelled, unless it is in lower case. */
function usualSpelling(uses: Mention[]): string {
  const telling = uses.filter(({ name, start }) => start > 0 || /^\p{Ll}/u.test(name));
  const spellings = [...groupBy(telling.length > 0 ? telling : uses, ({ name }) => name)];
  return spellings.reduce((best, each) => (each[1].length > best[1].length ? each : best))[0];
}
