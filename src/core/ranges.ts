/** Ranges of numbers, dates or text. A value of another type than the bounds is in no range. */
import type { Json, Period } from "./memory.ts";
import { periodOf } from "./time.ts";

export type ValueTest = (value: Json) => boolean;

/** Whether each operator accepts a value that is below (negative), at (zero) or above its bound. None accepts NaN. */
const ACCEPTS: Record<string, (order: number) => boolean> = {
  gt: (order) => order > 0,
  gte: (order) => order >= 0,
  lt: (order) => order < 0,
  lte: (order) => order <= 0,
};
export const RANGE_OPERATORS = Object.keys(ACCEPTS);

/** A short text with a year in it, other than a decimal number. Only such a text is parsed as a date. */
const MAY_BE_DATE = /^(?!\d+\.\d+$)(?=.{4,80}$).*\b\d{4}\b/;
/** A bound of this shape was meant as a date, so it is refused if it is not one. */
const MEANT_AS_DATE = /^\d{4}-\d\d?$|^\d{4}([-/.])\d\d?\1\d\d?(?!\d)|^\d\d?([-/.])\d\d?\2\d{4}(?!\d)/;

interface Bound {
  type: "number" | "date" | "text";
  /** Orders a value against the bound, or gives NaN for one of another type. */
  compare(value: Json): number;
}

/** Takes the bounds by their operators, and throws unless they are all of one type. */
export function parseRange(key: string, given: Record<string, Json>): ValueTest {
  const limits = Object.entries(given).map(([operator, bound]) => ({
    accepts: ACCEPTS[operator],
    bound: parseBound(bound),
  }));
  if (limits.some(({ bound }) => bound === undefined || bound.type !== limits[0].bound?.type))
    throw new Error(`the bounds of ${JSON.stringify(key)} must be all numbers, all dates or all text`);
  return (value) => limits.every(({ accepts, bound }) => bound && accepts(bound.compare(value)));
}

function parseBound(bound: Json): Bound | undefined {
  if (typeof bound === "number")
    return { type: "number", compare: (value) => (typeof value === "number" ? value - bound : Number.NaN) };
  if (typeof bound !== "string") return undefined;
  const period = MEANT_AS_DATE.test(bound) ? periodOf(bound) : readDate(bound);
  if (period) return { type: "date", compare: (value) => compareDate(value, period) };
  return { type: "text", compare: (value) => compareText(value, bound) };
}

/** A stored date counts as its first moment, and equals a bound whose year, month or day holds that moment. */
function compareDate(value: Json, { since, until }: Period): number {
  const time = readDate(value)?.since;
  if (time === undefined) return Number.NaN;
  return time < since ? -1 : Number(time >= until);
}

function compareText(value: Json, bound: string): number {
  if (typeof value !== "string") return Number.NaN;
  return value < bound ? -1 : Number(value > bound);
}

function readDate(value: Json): Period | undefined {
  try {
    return typeof value === "string" && MAY_BE_DATE.test(value) ? periodOf(value) : undefined;
  } catch {
    // A text with a year in it need not be a date.
    return undefined;
  }
}
