import type { Period } from "../core/memory.ts";
import { DAY, type Mention } from "../core/text/dates.ts";
import type { Candidate, CandidateSet, Strength } from "./candidates.ts";
import { isMachine } from "./speakers.ts";
import { has } from "./traits.ts";

/** One reason to rank a passage higher. It is never negative, and neither is its weight. */
export type Signal = (candidate: Candidate, candidateSet: CandidateSet) => number | boolean;

const YEAR = 365.25 * DAY;
/** In tokens. */
const SHORT_REPLY = 120;

/** `bench/fit` measures what each group is worth, and docs/ranking.md describes each signal. */
export const GROUPS = {
  keywords: {
    keywords: ({ keywords }) => keywords / 10,
    "share of keywords": shareOfKeywords,
    "states rare keywords": ({ entry, coverage }) => (has(entry, "onlyAsks") ? 0 : coverage),
    // One shared word is often chance. Most of a query's words together are not.
    "states most keywords": ({ entry, coverage, hits }) =>
      has(entry, "onlyAsks") || hits.filter((hit) => hit > 0).length < 2
        ? 0
        : Math.max(2 * coverage - 0.7, 0),
    "raises the topic": ({ raised }, { best }) => raised / best.keywords,
  },
  meaning: {
    meaning: ({ meaning }) => Math.max(meaning + 2, 0),
    // A question is closest of all to the same question asked before, which answers nothing.
    "a close statement": ({ entry, closeness }) => (has(entry, "onlyAsks") ? 0 : Math.max(closeness, 0)),
  },
  neighbours: {
    "keywords nearby": ({ window }, { best }) => window / best.window,
    "keywords just before": (each, { best }) => keywordGain(each, each.previous) / best.keywords,
    "keywords two before": (each, { best }) => keywordGain(each, each.beforePrevious) / best.keywords,
    "keywords just after": (each, { best }) => keywordGain(each, each.next) / best.keywords,
    "replies to a match": ({ entry, previous }) =>
      previous && isMachine(entry.speaker) && !isMachine(previous.entry.speaker)
        ? meaningAboveAverage(previous)
        : 0,
    "answers a like question": ({ previous }) =>
      previous && has(previous.entry, "asks") ? meaningAboveAverage(previous) : 0,
    "meaning two before": ({ beforePrevious }) => meaningAboveAverage(beforePrevious),
    "meaning just after": ({ next }) => meaningAboveAverage(next),
  },
  thread: {
    "keywords in thread": ({ thread }, { best }) => thread.keywords / best.keywords,
    "meaning in thread": ({ thread }) => meaningAboveAverage(thread),
    "opens a thread": ({ entry }) => entry.position === 0,
  },
  speaker: {
    "named speaker": ({ byNamed }) => byNamed,
    // An assistant writes a lot and echoes the user, so the user's words get a bonus scaled by their match.
    "a match in the user's words": (each, candidateSet) =>
      byUser(each, candidateSet) * matchStrength(each, candidateSet, 0.8),
    "the user on themselves": (each, candidateSet) =>
      candidateSet.query.isInFirstPerson
        ? byUser(each, candidateSet) * matchStrength(each, candidateSet, 0.5)
        : 0,
    "no long reply": ({ entry }) =>
      !isMachine(entry.speaker) || (entry.start === 0 && entry.tokens < SHORT_REPLY),
  },
  time: {
    "said at that time": ({ entry: { time } }, { query }) =>
      query.dates.some((date) => overlaps(date, { since: time, until: time + 1 })),
    "said within a week": ({ entry: { time } }, { query }) =>
      query.dates.some((date) => overlaps(date, { since: time - 7 * DAY, until: time + 1 })),
    "speaks of that time": ({ entry: { about } }, { query }) =>
      about !== null &&
      query.dates.some(
        (date) => overlaps(date, about) && lengthOf(about) <= Math.max(lengthOf(date), 31 * DAY),
      ),
  },
  "kind of answer": {
    "gives a date": ({ entry }, { query }) => query.asksWhen && entry.about !== null,
    "gives a time": ({ entry }, { query }) => query.asksWhen && has(entry, "time"),
    "gives a number": ({ entry }, { query }) => query.asksHowMany && has(entry, "number"),
    "gives a name": ({ entry }, { query }) => query.asksForName && has(entry, "name"),
  },
  // These tell news from small talk. A note with no speaker was written on purpose, so it counts as news.
  wording: {
    "tells news": ({ entry }) => entry.speaker === null || has(entry, "narrates"),
    "not about the listener": ({ entry }) =>
      entry.speaker === null || has(entry, "firstPerson") || !has(entry, "secondPerson"),
    "not a question": ({ entry }) => !has(entry, "endsAsking"),
    "says more": ({ entry }) => Math.log1p(Math.min(entry.length, 60)),
  },
  notes: {
    "the user's lasting words": (each) => (isMachine(each.entry.speaker) ? 0 : lasting(each)),
    "lasts, and the query is about now": (each, { query }) =>
      query.isAboutThePast || isMachine(each.entry.speaker) ? 0 : lasting(each),
    "an assistant's finding": (each) => (isMachine(each.entry.speaker) ? lasting(each) : 0),
    "a note is closer than its passage": (each) =>
      Math.max((each.notes[0]?.meaning ?? 0) - each.meaning, 0) * Math.sqrt(lasting(each)),
    "a close, lasting note": (each) => Math.max(each.notes[0]?.closeness ?? 0, 0) * lasting(each),
    "a note that changes something": (each) => (each.notes[0]?.change ?? 0) * lasting(each),
  },
  topic: {
    "a note on the topic": ({ notes }) => notes[0]?.onTopic ?? 0,
    "a lasting note on the topic": (each) => (each.notes[0]?.onTopic ?? 0) * lasting(each),
  },
  "second hop": {
    "linked by a name": ({ entry }, { links, size }) =>
      Math.min((links.get(entry.passage) ?? 0) / Math.log(2 + size), 2),
  },
  reranker: {
    reranker: ({ entry }, { verdicts }) => Math.max((verdicts.get(entry.passage) ?? -1) + 1, 0),
  },
} satisfies Record<string, Record<string, Signal>>;

export const SIGNALS: Record<string, Signal> = Object.assign({}, ...Object.values(GROUPS));

/**
 * Scores from 0 to 1 whether a passage was said at the time that the query names. If the query asks for the
 * latest, the score falls with the number of later candidates.
 */
export function isAtTheTimeAsked({ entry }: Candidate, { query, candidates }: CandidateSet): number {
  if (!query.asksForLatest) {
    return Number(
      query.isOnlyAboutTime &&
        query.dates.some((date) => overlaps(date, { since: entry.time, until: entry.time + 1 })),
    );
  }
  const later = candidates.filter(
    (other) => (other.entry.time - entry.time || other.entry.passage - entry.passage) > 0,
  );
  // The last message is often thanks or a short reply, so the last few count almost alike.
  return 1 / (1 + (later.length / 4) ** 2) / (isSmallTalkLength(entry) ? 2 : 1);
}

function isSmallTalkLength({ length }: Candidate["entry"]): boolean {
  return length <= 3;
}

function shareOfKeywords({ hits }: Candidate): number {
  return hits.filter((hit) => hit > 0).length / Math.max(hits.length, 1);
}

/** What another passage's keywords add to this one's. */
function keywordGain({ hits }: Candidate, other: Candidate | undefined): number {
  return other?.hits.reduce((sum, hit, term) => sum + Math.max(hit - hits[term], 0), 0) ?? 0;
}

function lasting({ notes }: Candidate): number {
  return notes[0]?.lasting ?? 0;
}

function byUser({ entry }: Candidate, { query }: CandidateSet): number {
  return Number(!query.includesAssistant && !isMachine(entry.speaker));
}

/** Scores a match from 0 to 1, reaching 1 at the closeness `full`. Without vectors, uses keyword coverage. */
function matchStrength({ closeness, coverage }: Candidate, { trust }: CandidateSet, full: number): number {
  return Math.min(Math.max(trust === 1 ? closeness : 2 * coverage, 0) / full, 1);
}

function meaningAboveAverage(strength: Strength | undefined): number {
  return Math.max(strength?.meaning ?? 0, 0);
}

function overlaps(date: Mention, period: Period): boolean {
  const years = date.yearly ? Math.round((period.since - date.since) / YEAR) : 0;
  const inThatYear = (time: number): number =>
    new Date(time).setUTCFullYear(new Date(time).getUTCFullYear() + years);
  return period.since < inThatYear(date.until) && period.until > inThatYear(date.since);
}

function lengthOf({ since, until }: Period): number {
  return until - since;
}
