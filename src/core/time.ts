import type * as Chrono from "chrono-node/en";
import { BethinkError } from "./errors.ts";
import type { Period, Timestamp } from "./memory.ts";

const MINUTE = 60_000;
const DAY = 86_400_000;

const CLOCK = String.raw`(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?`;
const OFFSET = String.raw`z|(?<sign>[+-])(?<hours>\d\d)(?::?(?<minutes>\d\d))?`;
const ISO_8601 = new RegExp(
  String.raw`^(?<year>\d{4})(?:[-/.](?<month>\d\d?)(?:[-/.](?<day>\d\d?)(?:[t ]${CLOCK} ?(?:${OFFSET})?)?)?)?$`,
  "i",
);
const NUMBERS_WITH_YEAR_LAST = /^(?:\p{L}+,? )?\d\d?([-/.])\d\d?\1\d\d/u;
const MONTH_AND_YEAR = /^[a-z]{3,9}\.?,? \d{4}$/i;
/** Each of these abbreviations names several zones that are in wide use. */
const AMBIGUOUS_ZONE = /\b(IST|AST|AMT|GST|SST)$/i;

let chrono: typeof Chrono | undefined;

/** A time's parts, as the named groups of `ISO_8601`. */
type Fields = Partial<Record<string, string>>;

/**
 * A time as people write it, as a `Timestamp` in the offset that it was given in. With no offset it is UTC.
 * Throws when the value is impossible or could mean two days.
 */
export function parseTime(value: string): Timestamp {
  return buildTimestamp(parseFields(value), value);
}

/** The stretch that a value names: a whole year, month or day, or the one millisecond of an instant. */
export function periodOf(value: string): Period {
  const fields = parseFields(value);
  const since = Date.parse(buildTimestamp(fields, value));
  if (fields.hour) return { since, until: since + 1 };
  if (fields.day) return { since, until: since + DAY };
  const start = new Date(since);
  return { since, until: start.setUTCMonth(start.getUTCMonth() + (fields.month ? 1 : 12)) };
}

/** An instant, in the offset that a time zone such as Asia/Tokyo has then. Without one, it is this machine's. */
export function localTimestamp(ms: number, timeZone?: string): Timestamp {
  const offset =
    timeZone === undefined ? -Math.round(new Date(ms).getTimezoneOffset()) : offsetIn(timeZone, ms);
  return new Date(ms + offset * MINUTE).toISOString().replace("Z", formatOffset(offset));
}

/** Throws a RangeError if the zone is unknown. */
function offsetIn(timeZone: string, ms: number): number {
  return offsetOf(new Date(ms).toLocaleString("en-US", { timeZone, timeZoneName: "longOffset" }));
}

/** Minutes east of UTC. */
export function offsetOf(at: Timestamp): number {
  const [, sign, hours, minutes] = /([+-])(\d\d):(\d\d)$/.exec(at) ?? [];
  const size = sign ? Number(hours) * 60 + Number(minutes) : 0;
  return sign === "-" ? 0 - size : size;
}

function parseFields(value: string): Fields {
  const text = value.trim().replace(/\s+/g, " ");
  const fields = ISO_8601.exec(text)?.groups;
  if (fields) return fields;
  if (NUMBERS_WITH_YEAR_LAST.test(text))
    throw invalid(value, "does not say which number is the day and which the month");
  if (AMBIGUOUS_ZONE.test(text)) throw invalid(value, "has an unknown time zone");
  const hasNoDay = MONTH_AND_YEAR.test(text);
  // JavaScript prints a zone's name in brackets after its offset.
  const written = parseWritten(hasNoDay ? `1 ${text}` : text.replace(/(?<=\d) \([^()]*\)$/, ""));
  if (written === undefined)
    throw invalid(value, /\d{4}/.test(text) ? "is not a real date or time" : "is not a time");
  return hasNoDay ? { ...written, day: undefined } : written;
}

/**
 * Reads a whole text as one absolute time. `Date.parse` cannot stand in for chrono: it uses the machine's zone,
 * turns February 30 into March 2, takes "room 12" for a date, and drops the offset.
 */
function parseWritten(text: string): Fields | undefined {
  // chrono is slow to load, and most times are in ISO 8601.
  chrono ??= process.getBuiltinModule("node:module").createRequire(import.meta.url)(
    "chrono-node/en",
  ) as typeof Chrono;
  const [found] = chrono.strict.parse(text);
  if (found?.text !== text || found.end || found.tags().has("result/relativeDate")) return undefined;
  const { start } = found;
  const part = (name: Chrono.Component, digits = 2): string | undefined =>
    start.isCertain(name) ? String(start.get(name)).padStart(digits, "0") : undefined;
  const [year, month, day] = [part("year", 4), part("month"), part("day")];
  if (!year || !month || !day) return undefined;
  const offset = formatOffset(Number(part("timezoneOffset", 0) ?? 0));
  const clock = {
    hour: part("hour"),
    minute: part("minute"),
    second: part("second"),
    fraction: part("millisecond", 3),
  };
  return { year, month, day, ...clock, ...new RegExp(OFFSET, "i").exec(offset)?.groups };
}

function buildTimestamp(fields: Fields, value: string): Timestamp {
  const { year, month = "1", day = "1", hour = "0", minute = "00", second = "00", fraction } = fields;
  const wallClock = `${year}-${pad(month)}-${pad(day)}T${pad(hour)}:${minute}:${second}`;
  // The round trip catches what `Date` rolls over. `toJSON` gives null for what it refuses.
  if (!new Date(`${wallClock}Z`).toJSON()?.startsWith(wallClock))
    throw invalid(value, "is not a real date or time");

  const milliseconds = fraction ? `.${fraction.padEnd(3, "0").slice(0, 3)}` : "";
  const timestamp = wallClock + milliseconds + formatZone(fields);
  if (Number.isNaN(Date.parse(timestamp))) throw invalid(value, "has an unknown time zone");
  return timestamp;
}

function formatZone({ sign, hours, minutes = "00" }: Fields): string {
  return sign ? `${sign}${hours}:${minutes}` : "Z";
}

function formatOffset(minutes: number): string {
  if (minutes === 0) return "Z";
  const size = Math.abs(minutes);
  return `${minutes < 0 ? "-" : "+"}${pad(Math.floor(size / 60))}:${pad(size % 60)}`;
}

function pad(number: number | string): string {
  return String(number).padStart(2, "0");
}

function invalid(value: string, problem: string): BethinkError {
  const shown = JSON.stringify(value.slice(0, 80));
  return new BethinkError(
    "invalid",
    `${shown} ${problem}. Write it like 2026-05-08 or 2026-05-08T13:56:00+09:00.`,
  );
}
