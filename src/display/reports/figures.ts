import type { Estimate } from "../../core/statistics.ts";
import { grouped } from "../../core/text/phrases.ts";
import type { Cell } from "./types.ts";

export function cellText(cell: Cell): string {
  if (cell === null) return "-";
  if (typeof cell === "string") return cell;
  if (typeof cell === "number") return Number.isInteger(cell) ? grouped(cell) : figure(cell);
  return `${figure(cell.mean)} (${intervalOf(cell)})`;
}

export function figure(value: number): string {
  return value.toFixed(Math.abs(value) < 10 ? 3 : 1);
}

export function intervalOf({ low, high }: Estimate): string {
  return `${figure(low)}${low < 0 ? " to " : "-"}${figure(high)}`;
}

/** Flattens settings to text, skipping null and undefined. Nested ones get dotted names: `models.answer`. */
export function flatSettings(settings: object, prefix = ""): Record<string, string> {
  const entries = Object.entries(settings).flatMap(([name, value]): [string, string][] => {
    if (value === undefined || value === null) return [];
    if (Array.isArray(value)) return [[prefix + name, value.join(", ")]];
    if (typeof value !== "object") return [[prefix + name, String(value)]];
    return Object.entries(flatSettings(value, `${prefix}${name}.`));
  });
  return Object.fromEntries(entries);
}
