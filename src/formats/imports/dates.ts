/** Turns the dates of one file into spellings that `parseTime` reads. */
import { messageOf } from "../../core/errors.ts";
import { localTimestamp, offsetOf, parseTime } from "../../core/time.ts";
import {
  DATE_ORDERS,
  type DateOrder,
  findReadings,
  likelyOrders,
  narrowOrders,
  type Readings,
  THREE_NUMBERS,
} from "./date-order.ts";
import { type Entry, isFields, type RawMessage } from "./entry.ts";
import { toDigits } from "./local-dates.ts";

const FIELDS = ["at", "expires"];
const NAMED_ZONE = /^(.+) ([A-Z][a-z]+\/[\w/+-]+|US\/\w+)$/;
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
  return [THREE_NUMBERS, written].some((spelling) => spelling.test(String(spellOut(value))));
}

/** Whether a value is a real date, in some order of its numbers. */
export function isDate(value: string): boolean {
  const spelt = String(spellOut(value));
  try {
    return findReadings(spelt).size > 0 || Boolean(parseTime(withOffset(spelt)));
  } catch {
    return false;
  }
}

/** Spells out a date that is a count, a database's object, or in another language. Others are returned unchanged. */
export function spellOut(value: unknown): unknown {
  if (isFields(value)) return spellOut(unwrap(value)) ?? value;
  if (typeof value !== "string" && typeof value !== "number") return value;
  const text = String(value).trim();
  const [, year, month, day, hour, minute, second = "00", zone = ""] = COMPACT.exec(text) ?? [];
  if (year) return `${year}-${month}-${day}${hour ? `T${hour}:${minute}:${second}${zone}` : ""}`;
  const [, seconds, smaller, fraction = ""] = UNIX.exec(text) ?? [];
  if (seconds) return new Date(Number(seconds + `${smaller}${fraction}000`.slice(0, 3))).toISOString();
  if (!SERIAL.test(text)) return toDigits(text) ?? value;
  const days = Number(text.replace(",", ".")) - SERIAL_OF_1970;
  return new Date(Math.round(days * 86_400) * 1000).toISOString().slice(0, Number.isInteger(days) ? 10 : 19);
}

/** The time in a timestamp of MongoDB, or of Firestore and Protocol Buffers. */
function unwrap(object: Record<string, unknown>): unknown {
  const seconds = object._seconds ?? object.seconds;
  const nanoseconds = object._nanoseconds ?? object.nanoseconds ?? object.nanos ?? 0;
  if (seconds === undefined) return object.$date ?? object.$numberLong;
  return new Date(Number(seconds) * 1000 + Number(nanoseconds) / 1e6).toJSON();
}

/**
 * Rewrites dates such as 03/04/2026 with the year first. Unless their order is `given`, records wait until the
 * file's other dates show it. If they never do, those dates are faults.
 */
export async function* withDatesSettled(
  entries: AsyncIterable<Entry>,
  given?: DateOrder,
): AsyncGenerator<Entry> {
  let orders: readonly DateOrder[] = given ? [given] : DATE_ORDERS;
  const waiting: Entry[] = [];
  const unclear: Readings[] = [];
  function* release(): Generator<Entry> {
    if (unclear.length > 0) orders = likelyOrders(orders, unclear.splice(0));
    for (const entry of waiting.splice(0)) yield settle(entry, orders);
  }
  try {
    for await (const entry of entries) {
      const dates = orders.length > 1 && "message" in entry ? readingsIn(entry.message) : [];
      orders = dates.reduce(narrowOrders, orders);
      unclear.push(...dates.filter((date) => choose(date, orders).length > 1));
      waiting.push(entry);
      if (orders.length === 1 || unclear.length === 0 || waiting.length > MOST_WAITING) yield* release();
    }
  } catch (error) {
    yield* release();
    throw error;
  }
  yield* release();
}

function readingsIn(message: RawMessage): Readings[] {
  return FIELDS.map((field) => findReadings(spellOut(message[field])));
}

/** The different dates that these orders give. */
function choose(date: Readings, orders: readonly DateOrder[]): string[] {
  return [...new Set(orders.flatMap((order) => date.get(order) ?? []))];
}

function settle(entry: Entry, orders: readonly DateOrder[]): Entry {
  if (!("message" in entry)) return entry;
  const message: RawMessage = { ...entry.message };
  for (const field of FIELDS.filter((field) => field in message)) {
    try {
      message[field] = rewrite(message[field], orders);
    } catch (error) {
      // The fault quotes the date as the file has it, not as it was rewritten.
      const written = isFields(message[field]) ? message[field] : String(message[field]).slice(0, 80);
      const problem = messageOf(error).replace(/^"(?:[^"\\]|\\.)*" /, "");
      return { place: entry.place, fault: `${JSON.stringify(written)} ${problem}` };
    }
  }
  return { ...entry, message };
}

/** Throws if the value is rewritten and is still no time. Any other value is checked with the rest of its message. */
function rewrite(value: unknown, orders: readonly DateOrder[]): unknown {
  const spelt = spellOut(value);
  if (typeof spelt !== "string") return spelt;
  const date = withOffset(THREE_NUMBERS.test(spelt) ? withYearFirst(spelt, orders) : spelt);
  if (date !== value) parseTime(date);
  return date;
}

function withYearFirst(date: string, orders: readonly DateOrder[]): string {
  const readings = findReadings(date);
  const chosen = choose(readings, orders);
  if (chosen.length === 1) return chosen[0];
  const [possible] = readings.keys();
  if (!possible) throw new Error("is not a real date.");
  if (chosen.length === 0) throw new Error(`is ${possible}, but the file is being read as ${orders[0]}.`);
  const flags = orders.filter((order) => readings.has(order)).map((order) => `--dates ${order}`);
  throw new Error(`does not say which number is the day. Give ${flags.join(" or ")}.`);
}

/** Replaces a zone such as America/New_York with the offset that it has at that time. */
function withOffset(date: string): string {
  const [, local, zone] = (date.length < 100 && NAMED_ZONE.exec(date)) || [];
  if (!zone) return date;
  const clock = Date.parse(parseTime(local));
  const instantNear = (guess: number): number => clock - offsetOf(localTimestamp(guess, zone)) * 60_000;
  try {
    // The first guess may fall on the other side of a change to summer time.
    return localTimestamp(instantNear(instantNear(clock)), zone).replace(".000", "");
  } catch (cause) {
    throw new Error("has an unknown time zone.", { cause });
  }
}
