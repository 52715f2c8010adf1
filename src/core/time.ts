import { BethinkError } from "./errors.ts";
import type { Period, Timestamp } from "./memory.ts";

const MINUTE = 60_000;
const DAY = 86_400_000;

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);

/** The zone names of RFC 2822, in hours east. Other abbreviations, such as IST, name several zones. */
const ZONES: Record<string, number> = {
  ut: 0,
  utc: 0,
  gmt: 0,
  est: -5,
  edt: -4,
  cst: -6,
  cdt: -5,
  mst: -7,
  mdt: -6,
  pst: -8,
  pdt: -7,
};

const YEAR = String.raw`(?<year>\d{4})`;
const MONTH_NAME = String.raw`(?<month>[a-z]{3,9})\.?`;
const DAY_OF_MONTH = String.raw`(?<day>\d{1,2})(?:st|nd|rd|th)?`;
const WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
const CLOCK = String.raw`(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?(?: ?(?<half>[ap])\.?m\.?)?`;
const ZONE = String.raw`(?:(?:gmt|utc)?(?<sign>[+-])(?<hours>\d\d?)(?::?(?<minutes>\d\d))?|(?<zone>[a-z]{1,3}))(?: \([^()]*\))?`;
const TIME = `(?:(?:t|,? |,? at )${CLOCK}(?: ?${ZONE})?)?`;

// `Date.parse` cannot stand in for these: it reads some in the machine's zone, turns February 30 into
// March 2, takes "room 12" for a date, and drops the offset.
const SPELLINGS = [
  String.raw`${YEAR}[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)${TIME}`,
  `${WEEKDAY}${DAY_OF_MONTH}[ -]${MONTH_NAME},?[ -]${YEAR}${TIME}`,
  `${WEEKDAY}${MONTH_NAME}[ -]${DAY_OF_MONTH},?[ -]${YEAR}${TIME}`,
  String.raw`${YEAR}(?:-(?<month>\d\d))?`,
  `${MONTH_NAME},? ${YEAR}`,
].map((spelling) => new RegExp(`^${spelling}$`));

/** The named groups of a spelling. */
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
  const text = value.trim().toLowerCase().replace(/\s+/g, " ");
  for (const spelling of SPELLINGS) {
    const fields = spelling.exec(text)?.groups;
    if (fields) return fields;
  }
  const yearLast = /^\d\d?[-/.]\d\d?[-/.]\d\d/.test(text);
  throw invalid(
    value,
    yearLast ? "does not say which number is the day and which the month" : "is not a time",
  );
}

function buildTimestamp(fields: Fields, value: string): Timestamp {
  const { year, month = "1", day = "1", minute = "00", second = "00", fraction } = fields;
  const wallClock = `${year}-${pad(parseMonth(month))}-${pad(day)}T${pad(parseHour(fields))}:${minute}:${second}`;
  // The round trip catches what `Date` rolls over. `toJSON` gives null for what it refuses.
  if (!new Date(`${wallClock}Z`).toJSON()?.startsWith(wallClock))
    throw invalid(value, "is not a real date or time");

  const milliseconds = fraction ? `.${fraction.padEnd(3, "0").slice(0, 3)}` : "";
  const timestamp = wallClock + milliseconds + formatZone(fields);
  if (Number.isNaN(Date.parse(timestamp))) throw invalid(value, "has an unknown time zone");
  return timestamp;
}

/** From 1 to 12 for a month's name or the start of one, and 0 for any other word. */
function parseMonth(month: string): number {
  return Number(month) || MONTHS.findIndex((name) => name.startsWith(month)) + 1;
}

function parseHour({ hour = "0", half }: Fields): number {
  if (!half) return Number(hour);
  return Number(hour) > 12 ? Number.NaN : (Number(hour) % 12) + (half === "p" ? 12 : 0);
}

function formatZone({ sign, hours = "0", minutes = "00", zone = "z" }: Fields): string {
  if (sign) return `${sign}${pad(hours)}:${minutes}`;
  return zone === "z" ? "Z" : formatOffset(ZONES[zone] * 60);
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
