/** Works out from a file's dates which number of a date such as 03/04/26 is the day, and which the year. */
import { fullYear } from "./local-dates.ts";

export const DATE_ORDERS = ["day-first", "month-first", "year-first"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** A date in each order that it can be read in, rewritten with its full year first. */
export type Readings = Map<DateOrder, string>;

export const THREE_NUMBERS = /^\s*(?:\p{L}+\.?,? )?(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?!\d)/u;

/** Empty unless the value begins with such a date. What follows the date is kept. */
export function findReadings(value: unknown): Readings {
  const [date, first, , second, third] = (typeof value === "string" && THREE_NUMBERS.exec(value)) || [];
  if (!date) return new Map();
  const arranged: Record<DateOrder, string[]> = {
    "day-first": [third, second, first],
    "month-first": [third, first, second],
    "year-first": [first, second, third],
  };
  return new Map(
    DATE_ORDERS.flatMap((order): [DateOrder, string][] => {
      const [year, month, day] = arranged[order];
      const reading = `${fullYear(year)}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
      const isPossible = year.length > 1 && day.length < 3 && !Number.isNaN(Date.parse(`${reading}T00:00Z`));
      return isPossible ? [[order, reading + String(value).slice(date.length)]] : [];
    }),
  );
}

/** The orders that a date leaves open. One that fits none of them is at fault itself, and rules nothing out. */
export function narrowOrders(orders: readonly DateOrder[], date: Readings): readonly DateOrder[] {
  const fitting = orders.filter((order) => date.has(order));
  return fitting.length > 0 ? fitting : orders;
}

/**
 * Nearly every date such as 14/03/26 could have its year first, though few do. So that order stays open only if it
 * puts the dates closer together than the others do, or as close together and nearer to today.
 */
export function likelyOrders(orders: readonly DateOrder[], dates: Readings[]): readonly DateOrder[] {
  const others = orders.filter((order) => order !== "year-first");
  if (others.length === orders.length) return orders;
  const yearFirst = measure("year-first", dates);
  const isLikely = others
    .map((order) => measure(order, dates))
    .every(({ span, age }) => yearFirst.span < span || (yearFirst.span === span && yearFirst.age < age));
  return isLikely ? orders : others;
}

/** How far apart the dates are, and how long ago the last was. Records are seldom dated in the future. */
function measure(order: DateOrder, dates: Readings[]): { span: number; age: number } {
  const days = dates.flatMap((date) => date.get(order)?.slice(0, 10) ?? []).sort();
  const [first, last] = [Date.parse(days[0]), Date.parse(days[days.length - 1])];
  const age = Date.now() + 86_400_000 - last;
  return { span: last - first, age: age < 0 ? Number.POSITIVE_INFINITY : age };
}
