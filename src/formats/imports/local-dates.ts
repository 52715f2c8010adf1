/** Reads dates in other languages than English. Their words come from `Intl`. */

const LOCALES =
  `en ar bg bn ca cs da de el es es-MX et fa fi fr he hi hr hu id it ja ko lt lv ms nb nl pl pt pt-PT
  ro ru sk sl sr sv sw ta tr uk ur vi zh zh-TW`.split(/\s+/);
/** Words that people put around a time, and `Intl` does not. */
const MORE_FILLERS = "uhr uur h u kl klo a las la ore à às 分 秒 분 초".split(" ");

const NUMERIC = String.raw`(?<separator>[-/.年년]) ?(?<middle>\d\d?)[-/.月월] ?`;
const CLOCK = String.raw`(?<hour>\d\d?)[:.h時时点시] ?(?<minute>\d\d?)(?:[:.分분] ?(?<second>\d\d?))?`;
const ZONE = String.raw`(?<zone> (?:[A-Z]{1,3}T|UTC|(?:UTC|GMT)?[+-][\d:]+|[A-Z]\w+/[\w/+-]+))`;
const DATE = new RegExp(
  String.raw`^(?<lead>\D*)(?<first>\d{1,4})(?:${NUMERIC}|(?<name>\D+))(?<last>\d{1,4})[日일]?` +
    String.raw`(?:(?<before>\D+)${CLOCK})?(?<after>\D*?)${ZONE}?$`,
  "u",
);
const ISO_8601 = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?$/;
const LONGEST = 80;

interface Vocabulary {
  /** The months, from 1, that a word names. It may name another in each language. */
  months: Map<string, Set<number>>;
  /** The hours that a phrase such as "p. m.", "abends" or "下午" covers. */
  periods: Map<string, Set<number>>;
  /** Weekdays, and words such as "de" and "um". */
  fillers: Set<string>;
}

let vocabulary: Vocabulary | undefined;

/**
 * Rewrites a date in ASCII digits, with a 24-hour clock. The numbers of a date such as 03/04/26 keep their order.
 * Returns undefined unless every word is known and has one meaning.
 */
export function toDigits(written: string): string | undefined {
  if (written.length > LONGEST || ISO_8601.test(written)) return undefined;
  const parts = DATE.exec(toAscii(written))?.groups;
  if (!parts) return undefined;
  const [date, clock] = [readDate(parts), readClock(parts)];
  return date === undefined || clock === undefined ? undefined : date + clock + (parts.zone ?? "");
}

function readDate({
  lead,
  first,
  separator,
  middle,
  name,
  last,
}: Record<string, string>): string | undefined {
  if (!wordsIn(lead).every(isFiller)) return undefined;
  if (/[年년]/.test(separator)) return `${first.padStart(4, "20")}-${middle}-${last}`;
  if (middle) return [first, middle, last].join("-");
  const words = wordsIn(name);
  const named = words.find((word) => known().months.has(word));
  const months = [...(known().months.get(named ?? "") ?? [])];
  if (months.length !== 1 || !words.every((word) => word === named || isFiller(word))) return undefined;
  if (first.length === 4) return `${first}-${months[0]}-${last}`;
  return last.length % 2 === 0 ? `${fullYear(last)}-${months[0]}-${first}` : undefined;
}

/** As in chrono, a year from 51 to 99 is in the 1900s. */
export function fullYear(year: string): string {
  return year.padStart(4, Number(year) <= 50 ? "20" : "19");
}

function readClock({
  before = "",
  hour,
  minute,
  second = "0",
  after,
}: Record<string, string>): string | undefined {
  const [early, late] = [before, after].map(splitPeriod);
  if (![...early.rest, ...late.rest].every(isFiller)) return undefined;
  const period = late.hours ?? early.hours;
  if (!hour) return "";
  const hours = period && Number(hour) <= 12 ? hoursWithin(period, Number(hour)) : [hour];
  if (hours.length !== 1) return undefined;
  return ` ${[hours[0], minute, second].map((number) => String(number).padStart(2, "0")).join(":")}`;
}

/** Takes out the first run of words that names a period of the day. */
function splitPeriod(text: string): { rest: string[]; hours?: Set<number> } {
  const words = wordsIn(text);
  for (const start of words.keys()) {
    for (let end = words.length; end > start; end--) {
      const hours = known().periods.get(words.slice(start, end).join(""));
      if (hours) return { rest: [...words.slice(0, start), ...words.slice(end)], hours };
    }
  }
  return { rest: words };
}

/** Of the two hours that a 12-hour clock may mean, the one that is nearer to the period, or both if they tie. */
function hoursWithin(period: Set<number>, shown: number): number[] {
  const distance = (hour: number): number =>
    Math.min(...[...period].map((each) => 12 - Math.abs(12 - Math.abs(each - hour))));
  const both = [shown % 12, (shown % 12) + 12];
  return both.filter((hour) => distance(hour) === Math.min(...both.map(distance)));
}

function toAscii(text: string): string {
  // Each script's digits are ten code points in a row. In the scripts of LOCALES, zero ends in hexadecimal 0 or 6.
  const digit = (code: number): number => (code >= 0x900 && code < 0xe00 ? code - 6 : code) % 16;
  return text
    .normalize("NFKC")
    .replace(/\p{Bidi_Control}/gu, "")
    .replace(/(?![0-9])\p{Nd}/gu, (character) => String(digit(character.charCodeAt(0))))
    .trim();
}

function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{M}]+/gu) ?? [];
}

function isFiller(word: string): boolean {
  return known().fillers.has(word);
}

function known(): Vocabulary {
  vocabulary ??= buildVocabulary();
  return vocabulary;
}

function buildVocabulary(): Vocabulary {
  const built: Vocabulary = { months: new Map(), periods: new Map(), fillers: new Set(MORE_FILLERS) };
  const samples: Intl.DateTimeFormatOptions[] = [
    { dateStyle: "full", timeStyle: "short", hourCycle: "h12" },
    {
      weekday: "short",
      day: "numeric",
      month: "short",
      hour: "numeric",
      hourCycle: "h12",
      dayPeriod: "short",
    },
  ];
  for (const locale of LOCALES) {
    for (const sample of samples) {
      const format = new Intl.DateTimeFormat(locale, { ...sample, timeZone: "UTC", calendar: "gregory" });
      // These 24 times fall in every hour and month, and on every weekday.
      for (let hour = 0; hour < 24; hour++) {
        for (const { type, value } of format.formatToParts(Date.UTC(2001, hour % 12, hour + 1, hour, 30))) {
          const words = wordsIn(value.normalize("NFKC"));
          if (type === "dayPeriod") addTo(built.periods, words.join(""), hour);
          else if (type !== "month") for (const word of words) built.fillers.add(word);
          else if (words.length > 0 && !/\d/.test(value))
            addTo(built.months, words.at(-1) as string, (hour % 12) + 1);
        }
      }
    }
  }
  // Korean has one word for "afternoon" and "p. m.", and some versions of ICU give only the first sense.
  for (const hours of built.periods.values()) {
    const half = hours.has(15) ? 12 : 0;
    if (hours.has(9) !== hours.has(15)) for (let hour = half; hour < half + 12; hour++) hours.add(hour);
  }
  return built;
}

function addTo(meanings: Map<string, Set<number>>, word: string, meaning: number): void {
  meanings.set(word, (meanings.get(word) ?? new Set<number>()).add(meaning));
}
