import { html } from "hono/html";
import { cellText, figure, intervalOf } from "./figures.ts";
import type { Cell } from "./types.ts";

/** Markup in which every value has been escaped. */
export type Markup = ReturnType<typeof html>;

export function cellOf(cell: Cell): Markup {
  if (cell === null) return html`<span class="faint">–</span>`;
  if (typeof cell !== "object") return html`${cellText(cell)}`;
  return html`${figure(cell.mean)} <small title="95% interval, from ${cell.count} values">${intervalOf(cell)}</small>`;
}

/** Names with their values, but for those that have none. */
export function fieldsOf(fields: Record<string, Cell | undefined>): Markup {
  const given = Object.entries(fields).filter(([, value]) => (value ?? "") !== "");
  return html`<dl>${given.map(([name, value = null]) => html`<dt>${name}</dt><dd dir="auto">${cellOf(value)}</dd>`)}</dl>`;
}
