import type { Period, Timestamp } from "../memory.ts";
import { offsetOf } from "../time.ts";
import type { Language } from "./languages/catalogue.ts";
import { datePhrasesIn } from "./languages/date-phrases.ts";

/** A time that a text names. */
export interface Mention extends Period {
  /** The words that name it, in English and in lower case. */
  phrase: string;
  /** No year was given ("in June"), so the period is the nearest of many that could be meant. */
  yearly: boolean;
}

export const DAY = 86_400_000;

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");
/** The first month of each season, north of the equator. */
const SEASONS: Record<string, number> = { spring: 2, summer: 5, autumn: 8, fall: 8, winter: 11 };
const COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
const VAGUE_COUNTS: Record<string, number> = { a: 1, an: 1, couple: 2, few: 3, several: 4 };
const STEPS: Record<string, number> = { last: -1, past: -1, this: 0, next: 1 };

const MONTH = `(${MONTHS.join("|")}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)`;
const WEEKDAY = `(${WEEKDAYS.join("|")}|mon|tues?|wed|thu(?:rs)?|fri)`;
const SEASON = `(${Object.keys(SEASONS).join("|")})`;
const COUNT = String.raw`(\d{1,3}|${[...COUNTS, ...Object.keys(VAGUE_COUNTS)].join("|")})(?: of)?`;
const ORDINAL = String.raw`([12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?`;
const YEAR = String.raw`((?:19|20)\d\d)`;
const STEP = "(last|past|this|next)";
const UNIT = "(day|weekend|week|month|year)";

type Resolved = Period & { yearly?: boolean };

/** Rules work on the speaker's wall clock, held as if it were UTC. */
type Rule = [pattern: string, resolve: (groups: string[], today: Date) => Resolved];

/** Where two rules match at one place, the earlier one wins. */
const RULES: Rule[] = [
  [
    String.raw`${YEAR}-(0\d|1[0-2])-([0-3]\d)(?:t[\d:]+z?)?`,
    ([y, m, d]) => days(Date.UTC(+y, +m - 1, +d), 1),
  ],
  [`${ORDINAL} (?:of )?${MONTH}(?:,? ?${YEAR})?`, ([d, m, y], today) => calendarPeriod(today, y, m, d)],
  [String.raw`${MONTH}\.? ${ORDINAL}(?:,? ?${YEAR})?`, ([m, d, y], today) => calendarPeriod(today, y, m, d)],
  [`(?:in )?${MONTH},? (?:of )?${YEAR}`, ([m, y], today) => calendarPeriod(today, y, m)],
  [
    `(?:in|during|of|since|early|late|mid)[ -]${MONTH}(?!,? ?(?:of )?\\d)`,
    ([m], today) => calendarPeriod(today, "", m),
  ],
  [`${SEASON} (?:of )?${YEAR}`, ([season, y]) => months(+y, SEASONS[season], 3)],
  [`(?:in|during|of|since) ${YEAR}(?!-)`, ([y]) => months(+y, 0, 12)],
  ["day before yesterday", (_, today) => unit(today, "day", -2)],
  ["yesterday|last night", (_, today) => unit(today, "day", -1)],
  ["today|tonight|this (?:morning|afternoon|evening)", (_, today) => unit(today, "day", 0)],
  ["tomorrow", (_, today) => unit(today, "day", 1)],
  ["the other day", (_, today) => days(+today - 7 * DAY, 7)],
  [`${COUNT} ${UNIT}s? ago`, ([count, name], today) => unit(today, name, -parseCount(count))],
  [
    `(?:last|past) ${COUNT} ${UNIT}s`,
    ([count, name], today) => ({ since: unit(today, name, -parseCount(count)).since, until: +today + DAY }),
  ],
  [`${STEP} ${UNIT}(?! of| before)`, ([step, name], today) => unit(today, name, STEPS[step])],
  [`(last|past|this|next|on) ${WEEKDAY}`, ([step, name], today) => weekday(today, name, STEPS[step] ?? -1)],
  [`(last|next) ${MONTH}`, ([step, m], today) => recurring(today, indexByPrefix(MONTHS, m), 1, STEPS[step])],
  [`${STEP} ${SEASON}`, ([step, season], today) => recurring(today, SEASONS[season], 3, STEPS[step])],
];

const ANY_RULE = new RegExp(String.raw`\b(?:${RULES.map(([pattern]) => pattern).join("|")})\b`, "g");
/** Every rule needs one of these. Most texts have none, and a short command is spared compiling the rules. */
const HINT = new RegExp(
  String.raw`${YEAR}|day|night|morrow|morning|afternoon|evening|week|month|year|\b(?:${MONTH}|${WEEKDAY}|${SEASON})\b`,
);
const WHOLE_RULES = RULES.map(([pattern]) => new RegExp(`^(?:${pattern})$`));

/**
 * The times that a text names, in order: in the first of `languages` that finds any, or else in English. Relative
 * ones count from `said`, in its own offset.
 */
export function datesIn(text: string, said: Timestamp, languages: Language[] = []): Mention[] {
  for (const language of languages) {
    const phrases = datePhrasesIn(text, language);
    if (phrases.length > 0) return datesIn(phrases.join("; "), said);
  }
  const lowered = text.toLowerCase();
  if (!HINT.test(lowered)) return [];
  const today = new Date(said.slice(0, 10));
  const offset = offsetOf(said) * 60_000;
  return (lowered.match(ANY_RULE) ?? []).map((phrase) => {
    const rule = WHOLE_RULES.findIndex((pattern) => pattern.test(phrase));
    const groups = WHOLE_RULES[rule].exec(phrase)?.slice(1) ?? [];
    const { since, until, yearly = false } = RULES[rule][1](groups, today);
    return { phrase, since: since - offset, until: until - offset, yearly };
  });
}

function calendarPeriod(today: Date, year: string | undefined, monthName: string, day?: string): Resolved {
  const month = indexByPrefix(MONTHS, monthName);
  const inYear = year ? +year : today.getUTCFullYear() + Math.round((today.getUTCMonth() - month - 2) / 12);
  const period = day ? days(Date.UTC(inYear, month, +day), 1) : months(inYear, month, 1);
  return { ...period, yearly: !year };
}

/** The calendar day, week, weekend, month or year that is `steps` away from this one. */
function unit(today: Date, name: string, steps: number): Period {
  if (name === "day") return days(+today + steps * DAY, 1);
  if (name === "month") return months(today.getUTCFullYear(), today.getUTCMonth() + steps, 1);
  if (name === "year") return months(today.getUTCFullYear() + steps, 0, 12);
  const monday = +today + (7 * steps - dayOfWeek(today)) * DAY;
  return name === "week" ? days(monday, 7) : days(monday + 5 * DAY, 2);
}

function weekday(today: Date, name: string, step: number): Period {
  const ahead = indexByPrefix(WEEKDAYS, name) - dayOfWeek(today);
  const isOnTheWrongSide = step !== 0 && ahead * step <= 0;
  return days(+today + (isOnTheWrongSide ? ahead + 7 * step : ahead) * DAY, 1);
}

/** The last, present or next time that some months of the year come round. */
function recurring(today: Date, first: number, length: number, step: number): Period {
  const monthsIn = today.getUTCMonth() - first;
  const years = [
    Math.floor((monthsIn - length) / 12),
    Math.round(monthsIn / 12),
    Math.floor(monthsIn / 12) + 1,
  ];
  return months(today.getUTCFullYear() + years[step + 1], first, length);
}

function days(since: number, count: number): Period {
  return { since, until: since + count * DAY };
}

function months(year: number, first: number, count: number): Period {
  return { since: Date.UTC(year, first), until: Date.UTC(year, first + count) };
}

function dayOfWeek(date: Date): number {
  return (date.getUTCDay() + 6) % 7;
}

function indexByPrefix(names: string[], start: string): number {
  return names.findIndex((name) => name.startsWith(start));
}

function parseCount(word: string): number {
  return VAGUE_COUNTS[word] ?? (COUNTS.includes(word) ? COUNTS.indexOf(word) : +word);
}
