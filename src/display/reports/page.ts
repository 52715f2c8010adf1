import { hash } from "node:crypto";
import { html, raw } from "hono/html";
import { cellOf, fieldsOf, type Markup } from "./cells.ts";
import { chartOf } from "./chart.ts";
import { flatSettings } from "./figures.ts";
import { outputFile } from "./file.ts";
import { FILTER, listOf } from "./list.ts";
import { STYLE } from "./style.ts";
import type { Chart, Page, Table } from "./types.ts";

const OPENING =
  '<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="generator" content="bethink">';

/** Checks a path, and gives the function that writes a page to it. Only an earlier page is overwritten. */
export async function pageFile(path: string): Promise<(page: Page) => Promise<void>> {
  const write = await outputFile(path, (start) => start.startsWith(OPENING));
  return (page) => write(renderPage(page));
}

/** Renders a self-contained HTML page, whose security policy allows no script but its own filter. */
export function renderPage(page: Page): string {
  const { title, subtitle, headlines = [], notices = [], sections, settings, list } = page;
  const policy = `default-src 'none'; style-src ${cspHash(STYLE)}; script-src ${cspHash(FILTER)}`;
  return String(html`${raw(OPENING)}
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><style>${raw(STYLE)}</style></head><body><main>
<header><p class="brand">bethink</p><h1>${title}</h1><p class="faint">${subtitle}</p></header>
${notices.map((notice) => html`<p class="notice">${notice}</p>`)}
<div class="headlines">${headlines.map(renderHeadline)}</div>
${sections.map(renderSection)}
<section><h2>Settings</h2><div class="panel settings">${fieldsOf(flatSettings(settings))}</div></section>
${list && html`<section><h2>${list.title}</h2>${listOf(list.rows)}</section><script>${raw(FILTER)}</script>`}
</main></body></html>
`);
}

function cspHash(source: string): string {
  return `'sha256-${hash("sha256", source, "base64")}'`;
}

function renderHeadline({ label, value, note }: NonNullable<Page["headlines"]>[number]): Markup {
  return html`<div class="panel"><span>${label}</span><strong>${cellOf(value)}</strong><small>${note}</small></div>`;
}

function renderSection(section: Chart | Table): Markup {
  return html`<section><h2>${section.title}</h2>
<div class="panel">${"series" in section ? chartOf(section) : renderTable(section)}</div>
${section.note && html`<p class="note">${section.note}</p>`}</section>`;
}

function renderTable({ heads, rows }: Table): Markup {
  const lines = rows.map(
    ([label, ...cells]) =>
      html`<tr><th scope="row">${cellOf(label)}</th>${cells.map((cell) => html`<td>${cellOf(cell)}</td>`)}</tr>`,
  );
  return html`<table><thead><tr>${heads.map((head) => html`<th scope="col">${head}</th>`)}</tr></thead>
<tbody>${lines}</tbody></table>`;
}
