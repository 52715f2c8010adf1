import { BethinkError } from "../../core/errors.ts";
import type { RawMessage } from "./entry.ts";

export type DateOrder = "day-first" | "month-first";

const YEAR_LAST = /^\s*(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b/;

/**
 * Rewrites a date such as 03/04/2026 with the year first. It is ambiguous, so this throws without `order`.
 */
export function withYearFirst(message: RawMessage, order: DateOrder | undefined): RawMessage {
  const dates = ["at", "expires"].flatMap((field) => {
    const date = message[field];
    if (typeof date !== "string" || !YEAR_LAST.test(date)) return [];
    if (order) return [[field, date.replace(YEAR_LAST, order === "day-first" ? "$3-$2-$1" : "$3-$1-$2")]];
    const fix = "Give --dates day-first or --dates month-first.";
    throw new BethinkError(
      "invalid",
      `${JSON.stringify(date.slice(0, 40))} does not say which number is the day. ${fix}`,
    );
  });
  return dates.length === 0 ? message : { ...message, ...Object.fromEntries(dates) };
}
