import { LIMITS } from "../core/limits.ts";
import type { Timestamp } from "../core/memory.ts";
import { keywordsOf, stemsOf, stopWordsIn, type Word } from "../core/text/analyse.ts";
import { datesIn, type Mention } from "../core/text/dates.ts";
import type { Language } from "../core/text/languages/catalogue.ts";
import { detectLanguages, languagesByCode } from "../core/text/languages/detect.ts";
import { isNonLatin } from "../core/text/script.ts";
import { isSmallTalk } from "./small-talk.ts";
import { isQuestion } from "./traits.ts";

/** Half are taken from each end of a query that has more. */
const MOST_KEYWORDS = 128;
const MOST_DATES = 2;
const OF_ASSISTANT =
  /\b(?:(?:did|have|had) (?:you|u)|(?:you|u) (?:\w+ed|said|told|gave|wrote|found)|assistant|summar\w+|recap)\b/i;
const ABOUT_THE_PAST =
  /\b(?:did|didn['’]?t|was|were|had|used to|ever|before|previous(?:ly)?|former(?:ly)?|original(?:ly)?|earlier|old|first|history)\b/i;
/** A date that counts from today. A memory that says "yesterday" means some other day. */
const RELATIVE_DATE = /day$|night|morrow|morning|afternoon|evening|ago$|^(?:last|past|this|next) /;
const LATEST =
  /\b(?:(?:the )?(?:very )?(?:last|latest|most recent|previous) (?:thing|topic|subject|conversation|chat|session|message|question)s?|(?:left|leave) off|where were we|(?<=\b(?:about|discuss(?:ed|ing)?|doing|working on) )(?:last(?: time)?|most recently|just now)(?=\W*$))/i;
/** Stems that refer to a conversation without naming its subject. */
const TALKING =
  /^(?:talk|discuss|chat|speak|sai|tell|ask|mention|cover|work|happen|go|thing|conversat|remind|recap|summar|summaris|pleas)$/;

/** "What did we talk about", in other languages. */
const TALKING_IN_OTHER_LANGUAGES =
  /(?:worüber|über was|was) haben wir|(?:ge|be)sprochen|geredet|(?:de|sobre) qué (?:hablamos|hemos hablado)|de quoi (?:avons-nous|a-t-on|on a) (?:parlé|discuté)|(?:sobre o|do) que (?:falamos|conversamos)|di (?:che )?cosa abbiamo parlato|(?:о ч[её]м|что) мы|(?:раз)?гов[ао]ри(?:ва)?ли|обсуждали|は?何(?:について|を)話し(?:ましたか|たっけ|た)|我们|[聊谈说]了些?什么/gi;

export interface Keyword extends Word {
  /** The keyword's stems in the scopes' other languages, which match as its term does. */
  stems: string[];
}

/** What ranking understands of a query. */
export interface Query {
  text: string;
  /** The text less its relative dates, which are matched by time and not by their words. */
  subject: string;
  keywords: Keyword[];
  dates: Mention[];
  /** In milliseconds. */
  now: number;
  /** A few words, such as a name or an identifier, which the caller expects to find as they are. */
  isLookup: boolean;
  /** Mostly in a script that English-only models cannot read. */
  isNonLatin: boolean;
  /** A greeting, thanks or agreement, and nothing else. */
  isSmallTalk: boolean;
  isQuestion: boolean;
  /** The query names a time and no subject: "what did we talk about yesterday?". */
  isOnlyAboutTime: boolean;
  /** The query asks for what was said last. */
  asksForLatest: boolean;
  /** The query asks how things were, and not how they are. */
  isAboutThePast: boolean;
  isInFirstPerson: boolean;
  asksWhen: boolean;
  asksForName: boolean;
  asksHowMany: boolean;
  /** The query asks about the assistant's words too: "what did you suggest?", "summarise our plan". */
  includesAssistant: boolean;
}

/** What is asked about a pasted document comes before it or after it, so a long query loses its middle. */
function bothEnds(query: string): string {
  const half = LIMITS.query / 2;
  return query.length <= LIMITS.query ? query : `${query.slice(0, half)}\n${query.slice(-half)}`;
}

/** `scopeLanguages` are the tags of the languages beside English that the searched scopes hold. */
export async function parseQuery(
  query: string,
  now: Timestamp,
  scopeLanguages: string[] = [],
): Promise<Query> {
  const text = bothEnds(query.trim());
  const [detected, inScopes] = [await detectLanguages(text), await languagesByCode(scopeLanguages)];
  const languages = [...new Set([...inScopes, ...detected])];
  const dates = datesIn(text, now, languages).slice(0, MOST_DATES);
  const asksForLatest = LATEST.test(text);
  const subject = withoutRelativeDates(text.replace(LATEST, ""), dates);
  const own = detected.find((language) => inScopes.includes(language)) ?? detected.at(0);
  const namesTime = asksForLatest || dates.length > 0;
  const keywords = keywordsIn(subject, own, languages).filter(
    ({ source }) => !namesTime || languages.length === 0 || datesIn(source, now, languages).length === 0,
  );
  const isOnlyAboutTime =
    namesTime &&
    (keywords.every(({ term }) => TALKING.test(term) || term.startsWith(" ")) ||
      asksWhatWasSaid(text, now, languages));
  return {
    text,
    subject: isOnlyAboutTime ? text : subject,
    keywords: isOnlyAboutTime ? [] : keywords,
    dates,
    now: Date.parse(now),
    isLookup: text.split(/\s+/).length <= 3 && !namesTime,
    isNonLatin: isNonLatin(text),
    isSmallTalk: isSmallTalk(text),
    isQuestion: isQuestion(text),
    isOnlyAboutTime,
    asksForLatest,
    isAboutThePast: ABOUT_THE_PAST.test(text) || dates.some(({ until }) => until <= Date.parse(now)),
    isInFirstPerson: /\b(?:i|my|me)\b/i.test(text),
    asksForName: /\b(?:where|who|which|names?)\b/i.test(text),
    asksWhen: /^when\b|\bhow long\b|\b(?:what|which) (?:day|date|month|year)\b/i.test(text),
    asksHowMany: /\bhow (?:many|much|long|old|often)\b/i.test(text),
    includesAssistant: OF_ASSISTANT.test(text),
  };
}

/** Whether the text is "what did we talk about" in another language, followed only by a date. */
function asksWhatWasSaid(text: string, now: Timestamp, languages: Language[]): boolean {
  const rest = text.replace(TALKING_IN_OTHER_LANGUAGES, " ");
  const isInDate = ({ source }: Word): boolean =>
    datesIn(rest.replace(source, ""), now, languages).length === 0;
  return rest !== text && keywordsIn(rest, languages.at(-1), languages).every(isInDate);
}

/** Removes relative dates, but keeps weekdays, which can mean every such day: "who is on call on Friday?". */
function withoutRelativeDates(text: string, dates: Mention[]): string {
  return dates
    .filter(
      ({ phrase }) =>
        RELATIVE_DATE.test(phrase) && !/(?:mon|tues|wednes|thurs|fri|satur|sun)day/.test(phrase),
    )
    .reduce((rest, { phrase }) => rest.replace(new RegExp(phrase, "i"), ""), text);
}

function keywordsIn(text: string, own: Language | undefined, languages: Language[]): Keyword[] {
  const all = keywordsOf(text).filter(
    (_, place, { length }) => Math.min(place, length - 1 - place) < MOST_KEYWORDS / 2,
  );
  const stopWords = own ? stopWordsIn(text, own) : [];
  const contentWords = all.filter(({ source }) => !stopWords.includes(source));
  const stems = languages.flatMap((language) => stemsOf(text, language));
  return (contentWords.length > 0 ? contentWords : all).map((word) => ({
    ...word,
    stems: [...new Set(stems.filter(({ source }) => source === word.source).map(({ term }) => term))],
  }));
}

/** Weights a model's scores from 0 to 1. An English-only model can barely read other scripts. */
export function trustIn(model: { englishOnly?: boolean } | undefined, query: Query): number {
  return model?.englishOnly && query.isNonLatin ? 0.1 : 1;
}
