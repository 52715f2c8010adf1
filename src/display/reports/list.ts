import { html } from "hono/html";
import { fieldsOf, type Markup } from "./cells.ts";
import type { Row } from "./types.ts";

/** The page's only script. It filters rows by hiding them, and never writes markup. */
export const FILTER = `
const filters = document.querySelector("search");
const words = filters.querySelector("input");
const choices = [...filters.querySelectorAll("select")];
const rows = [...document.querySelectorAll(".row")].map((element) => ({
  element,
  facets: JSON.parse(element.dataset.facets),
  text: [...element.querySelectorAll(".gist > *, dd")].map((part) => part.textContent).join(" ").toLowerCase(),
}));
function filter() {
  const wanted = words.value.toLowerCase().split(/\\s+/);
  for (const { element, facets, text } of rows) {
    const chosen = choices.every(({ name, value, selectedIndex }) => selectedIndex === 0 || facets[name] === value);
    element.hidden = !chosen || !wanted.every((word) => text.includes(word));
  }
  filters.querySelector("output").value = rows.filter(({ element }) => !element.hidden).length + " of " + rows.length;
}
filters.addEventListener("input", filter);
addEventListener("pageshow", filter);
`;

export function listOf(rows: Row[]): Markup {
  const names = new Set(rows.flatMap((row) => Object.keys(facetsOf(row))));
  return html`<search><input type="search" placeholder="Search" aria-label="Search">
${[...names].map((name) => renderFilter(name, rows))}<output></output></search>
<div class="panel rows">${rows.map(renderRow)}</div>`;
}

function facetsOf({ status, facets }: Row): Record<string, string> {
  return { status: status.label, ...facets };
}

function renderFilter(name: string, rows: Row[]): Markup {
  const values = [...new Set(rows.flatMap((row) => facetsOf(row)[name] ?? []))].sort();
  const options = values.map((value) => html`<option value="${value}">${value}</option>`);
  return html`<select name="${name}" aria-label="${name}"><option>Any ${name}</option>${options}</select>`;
}

function renderRow(row: Row): Markup {
  const { title, subtitle, status, facets = {}, details, texts = {} } = row;
  const folded = Object.entries(texts).map(
    ([name, text]) =>
      text && html`<details><summary>${name}</summary><pre dir="auto">${text}</pre></details>`,
  );
  return html`<details class="row" data-facets="${JSON.stringify(facetsOf(row))}"><summary>
<span class="status ${status.tone}">${status.label}</span>
<span class="gist"><span dir="auto">${title}</span><span class="faint" dir="auto">${subtitle}</span></span>
<small>${Object.values(facets).join(" · ")}</small></summary>
<div>${fieldsOf(details)}${folded}</div></details>`;
}
