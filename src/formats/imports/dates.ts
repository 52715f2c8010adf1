/** Turns the dates of one file into spellings that `parseTime` reads. */
import type { Entry, RawMessage } from "./entry.ts";

export type DateOrder = "day-first" | "month-first";

const FIELDS = ["at", "expires"];
const YEAR_LAST = /^\s*(?:\p{L}+\.?,? )?(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)/u;
const COMPACT =
  /^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)(?:[T_ -]?([0-2]\d)([0-5]\d)([0-5]\d)?(Z|[+-]\d+)?)?$/;
/** Seconds, milliseconds, microseconds or nanoseconds since 1970, which have 9 or 10 digits and then 3 more each. */
const UNIX = /^(\d{9,10})((?:\d{3}){0,3})(?:\.(\d+))?$/;
/** Spreadsheets count days, and 1 January 1970 is day 25,569. */
const SERIAL = /^[2-7]\d{4}(?:[.,]\d+)?$/;
const SERIAL_OF_1970 = 25_569;
/** How many records may wait for a date that shows the file's order. */
const MOST_WAITING = 200_000;

/** Whether a value is spelt like a date, so that a column with a less usual name can be trusted to hold one. */
export function looksLikeDate(value: unknown): boolean {
  const written = /^\s*\d{4}[-/.]\d\d?[-/.]\d|^(?=.{0,20}\p{L}{3}).{0,30}\d\D.{0,30}\d\d/u;
  return [YEAR_LAST, COMPACT, UNIX, SERIAL, written].some((spelling) => spelling.test(String(value)));
}

/** Spells out a date that is only digits. Any other value is returned unchanged. */
export function spellOut(value: unknown): unknown {
  if (typeof value !== "string" && typeof value !== "number") return value;
  const text = String(value).trim();
  const [, year, month, day, hour, minute, second = "00", zone = ""] = COMPACT.exec(text) ?? [];
  if (year) return `${year}-${month}-${day}${hour ? `T${hour}:${minute}:${second}${zone}` : ""}`;
  const [, seconds, smaller, fraction = ""] = UNIX.exec(text) ?? [];
  if (seconds) return new Date(Number(seconds + `${smaller}${fraction}000`.slice(0, 3))).toISOString();
  if (!SERIAL.test(text)) return value;
  const days = Number(text.replace(",", ".")) - SERIAL_OF_1970;
  return new Date(Math.round(days * 86_400) * 1000).toISOString().slice(0, Number.isInteger(days) ? 10 : 19);
}

/**
 * Rewrites dates such as 03/04/2026 with the year first. Unless `given`, the order is that of the first date that
 * can be read in only one way, and records wait for it. If none comes, their dates are faults.
 */
export async function* withDatesSettled(
  entries: AsyncIterable<Entry>,
  given?: DateOrder,
): AsyncGenerator<Entry> {
  let order = given;
  const waiting: Entry[] = [];
  try {
    for await (const entry of entries) {
      const shown =
        order || !("message" in entry) ? [] : FIELDS.map((field) => orderShownBy(entry.message[field]));
      order ??= shown.find((each) => each === "day-first" || each === "month-first");
      waiting.push(entry);
      const mustWait = !order && (waiting.length > 1 || shown.includes("either"));
      if (!mustWait || waiting.length > MOST_WAITING)
        for (const each of waiting.splice(0)) yield settle(each, order);
    }
  } catch (error) {
    for (const each of waiting) yield settle(each, order);
    throw error;
  }
  for (const each of waiting) yield settle(each, order);
}

/** Undefined if the order makes no difference to the value. */
function orderShownBy(value: unknown): DateOrder | "either" | undefined {
  const [, first, , second] = (typeof value === "string" && YEAR_LAST.exec(value)?.map(Number)) || [];
  if (first === second || Math.min(first, second) > 12) return undefined;
  return first > 12 ? "day-first" : second > 12 ? "month-first" : "either";
}

function settle(entry: Entry, order: DateOrder | undefined): Entry {
  if (!("message" in entry)) return entry;
  const message: RawMessage = { ...entry.message };
  for (const field of FIELDS.filter((field) => field in message)) {
    const shown = orderShownBy(message[field]);
    const date = JSON.stringify(String(message[field]).slice(0, 40));
    if (shown === "either" && !order) {
      const fix = "Give --dates day-first or --dates month-first.";
      return { place: entry.place, fault: `${date} does not say which number is the day. ${fix}` };
    }
    if (shown && shown !== "either" && shown !== order)
      return { place: entry.place, fault: `${date} is ${shown}, but the file is being read as ${order}.` };
    message[field] = withYearFirst(spellOut(message[field]), order);
  }
  return { ...entry, message };
}

/** As in POSIX, a year from 69 to 99 is in the 1900s. */
function withYearFirst(value: unknown, order: DateOrder | undefined): unknown {
  if (typeof value !== "string") return value;
  return value.replace(YEAR_LAST, (_date, first, _separator, second, year: string) => {
    const century = year.length === 4 ? "" : Number(year) < 69 ? "20" : "19";
    const numbers: string[] = order === "day-first" ? [second, first] : [first, second];
    return [century + year, ...numbers.map((number) => number.padStart(2, "0"))].join("-");
  });
}
