import { columns } from "../../core/text/columns.ts";
import { cellText } from "./figures.ts";
import type { Page, Table } from "./types.ts";

/** A page's title, tables and notices, for a terminal. */
export function renderText({ title, subtitle, sections, notices = [] }: Page): string {
  const tables = sections.filter((section) => "rows" in section).map(tableText);
  return [[title, subtitle], ...tables, notices]
    .map((lines) => lines.filter(Boolean).join("\n"))
    .filter(Boolean)
    .join("\n\n");
}

function tableText({ title, heads, rows, note }: Table): (string | undefined)[] {
  return [...columns([[title, ...heads.slice(1)], ...rows.map((row) => row.map(cellText))], 1), note];
}
