/**
 * Dates in other languages. `Intl` knows how each language says "last week", "3 days ago" and "3 May 2024", so those
 * wordings are turned into patterns, and what matches is restated in English for the rules of `dates.ts`.
 */
import type { Language } from "./catalogue.ts";

const UNITS = ["day", "week", "month", "year"] as const;
/** Between them, these counts take every plural form. */
const COUNTS = [1, 2, 5, 11, 21];
/** A script that puts no spaces between words. */
const UNSPACED = /[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]/;
/** Each character of a script without spaces is a token, so that a phrase is found inside a longer run. */
const TOKEN = new RegExp(String.raw`\d+|${UNSPACED.source}|(?:(?!${UNSPACED.source})[\p{L}\p{M}])+`, "gu");
/** A date is formatted with this day and year, which are then replaced by groups. */
const [DAY, YEAR] = [28, 2001];
const CALENDAR_FORMS: [fields: Intl.DateTimeFormatOptions, english: string][] = [
  [{ day: "numeric", year: "numeric" }, "$<day> MONTH $<year>"],
  [{ day: "numeric" }, "$<day> MONTH"],
  [{ year: "numeric" }, "MONTH $<year>"],
  [{}, "in MONTH"],
];

interface Wording {
  /** The source of a regular expression over the output of `stems`. */
  pattern: string;
  /** A replacement string, which may use the pattern's groups. */
  english: string;
  /** A word that the text must hold unstemmed, so that the name Julia is not read as the month "julio". */
  literal?: string;
}

const compiled = new Map<string, (Wording & { expression: RegExp })[]>();

/** The dates that a text in this language names, as English phrases in the order of the text. */
export function datePhrasesIn(text: string, language: Language): string[] {
  let rest = stems(text, language);
  const found: { place: number; phrase: string }[] = [];
  for (const { expression, english, literal = "" } of wordingsFor(language)) {
    const match = expression.exec(rest);
    if (!match || !text.toLowerCase().includes(literal)) continue;
    found.push({ place: match.index, phrase: match[0].replace(expression, english) });
    rest = rest.replace(expression, (words) => " ".repeat(words.length));
  }
  return found.sort((a, b) => a.place - b.place).map(({ phrase }) => phrase);
}

/** Longest first, so that "the day before yesterday" is not taken for "yesterday". */
function wordingsFor(language: Language): (Wording & { expression: RegExp })[] {
  const wordings =
    compiled.get(language.code) ??
    [...relativeWordings(language), ...calendarWordings(language)]
      .sort((a, b) => b.pattern.length - a.pattern.length)
      .map((wording) => ({ ...wording, expression: new RegExp(wording.pattern) }));
  compiled.set(language.code, wordings);
  return wordings;
}

function* relativeWordings(language: Language): Generator<Wording> {
  const named = new Intl.RelativeTimeFormat(language.code, { numeric: "auto" });
  const counted = new Intl.RelativeTimeFormat(language.code);
  const inEnglish = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
  for (const unit of UNITS) {
    for (const steps of [-2, -1, 0, 1]) {
      // "La semana pasada" is also said without its article.
      const phrase = named.format(steps, unit).replace(/^(?:la|le|el) /, "");
      if (!/\d/.test(phrase))
        yield { pattern: stems(phrase, language), english: inEnglish.format(steps, unit) };
    }
    for (const count of COUNTS) {
      const pattern = stems(counted.format(-count, unit), language).replace(/\d+/, String.raw`(\d{1,3})`);
      if (pattern.includes("(")) yield { pattern, english: `$1 ${unit}s ago` };
    }
  }
}

function* calendarWordings(language: Language): Generator<Wording> {
  const formatter = (code: string, fields: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
    new Intl.DateTimeFormat(`${code}-u-ca-gregory-nu-latn`, { month: "long", timeZone: "UTC", ...fields });
  const inEnglish = formatter("en", {});
  for (const [fields, english] of CALENDAR_FORMS) {
    const { format } = formatter(language.code, fields);
    for (let month = 0; month < 12; month++) {
      const time = Date.UTC(YEAR, month, DAY);
      // Russian ends a date with an abbreviation of "year", which people leave out.
      const words = format(time).replace(/\s\p{L}\.$/u, "");
      yield {
        pattern: stems(words, language)
          .replace(`${YEAR}`, String.raw`(?<year>\d{4})`)
          .replace(`${DAY}`, String.raw`(?<day>\d\d?)`),
        english: english.replace("MONTH", inEnglish.format(time)),
        literal: language.script || /\d/.test(words) ? undefined : words.toLowerCase(),
      };
    }
  }
}

/** Stems let "letzten Woche" match "letzte Woche". Each has a space before and after it. */
function stems(text: string, { stem = (word) => word }: Language): string {
  const tokens = text.normalize("NFKC").toLowerCase().match(TOKEN) ?? [];
  return ` ${tokens.map((token) => (token.length > 3 ? stem(token) : token)).join(" ")} `;
}
