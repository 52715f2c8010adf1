import Turndown from "turndown";
import { fenced, tableHead, tableRow } from "./blocks.ts";
import { tidy } from "./characters.ts";
import { all, type Element } from "./dom.ts";

type Rule = (content: string, element: Element) => string;

/** Links, images and emphasis give their text alone: marks inside a sentence would get into quotations. */
const RULES: Record<string, Rule> = {
  "a em i strong b": (content) => content,
  img: () => "",
  hr: () => "\n\n",
  "details summary legend": (content) => `\n\n${content}\n\n`,
  br: () => "\n",
  "del s strike": (content) => `~~${content}~~`,
  // Without the caret, 10⁶ would read as 106.
  sup: (content) => (/^(st|nd|rd|th|[®™])$/.test(content) ? content : `^${content}`),
  "h1 h2 h3 h4 h5 h6": heading,
  li: listItem,
  pre: code,
  table,
};

const turndown = new Turndown();
turndown.escape = (text) => text;
for (const [tags, rule] of Object.entries(RULES)) {
  const names = tags.toUpperCase().split(" ");
  turndown.addRule(tags, { filter: (node) => names.includes(node.nodeName), replacement: rule as never });
}

export function toMarkdown(root: Element): string {
  for (const link of all(root, "a[href*='#']")) if (isNavigationMark(link)) link.remove();
  for (const inner of all(root, "code code")) inner.replaceWith(inner.textContent);
  for (const lineBreak of all(root, "pre br")) lineBreak.replaceWith("\n");
  for (const list of all(root, "ol")) numberItems(list);
  return tidy(turndown.turndown(root as never))
    .replace(/(?<![ \t])[ \t]+$/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

/** Whether a link is a footnote's number, a footnote's link back, or a heading's permalink. */
function isNavigationMark(link: Element): boolean {
  const text = link.textContent.trim();
  const isRaised = link.closest("sup, .footnote-reference, [role=doc-noteref]") || link.querySelector("sup");
  return isRaised ? /^\[?[\w ]{1,8}\]?$/.test(text) : /^[¶§#↑↩^🔗]\ufe0e?$/u.test(text);
}

function heading(content: string, element: Element): string {
  return `\n\n${"#".repeat(Number(element.nodeName[1]))} ${content.replace(/\s+/g, " ").trim()}\n\n`;
}

function numberItems(list: Element): void {
  let next = Number(list.getAttribute("start") ?? 1);
  for (const item of Array.from(list.children)) {
    next = Number(item.getAttribute("value") ?? next);
    item.setAttribute("value", String(next++));
  }
}

function listItem(content: string, item: Element): string {
  const marker = item.parentNode.nodeName === "OL" ? `${item.getAttribute("value")}. ` : "- ";
  return `${marker}${content.trim().replaceAll("\n", `\n${" ".repeat(marker.length)}`)}\n`;
}

function code(_: string, pre: Element): string {
  const language = /language-([\w+-]+)/.exec(`${pre.className} ${pre.querySelector("code")?.className}`)?.[1];
  return `\n\n${fenced(pre.textContent.replace(/^\n+/, "").trimEnd(), language)}\n\n`;
}

/** A table that only lays out a page is read as the blocks inside it. */
function table(content: string, element: Element): string {
  const rows = element.querySelector("table, pre, h1, h2, h3") ? [] : buildGrid(element);
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  if (rows.length < 2 || width < 2) return `\n\n${content}\n\n`;
  const [head, ...body] = rows.map((row) => Array.from({ length: width }, (_, column) => row[column] ?? ""));
  const caption = element.querySelector("caption")?.textContent.trim() ?? "";
  return `\n\n${caption}\n\n${[tableHead(head), ...body.map(tableRow)].join("\n")}\n\n`;
}

/** A cell that spans rows is repeated in each, so that every value stays under its heading. */
function buildGrid(element: Element): string[][] {
  const rows = all(element, "tr");
  const grid: string[][] = rows.map(() => []);
  rows.forEach((row, top) => {
    let left = 0;
    for (const cell of Array.from(row.children)) {
      while (grid[top][left] !== undefined) left++;
      const text = turndown.turndown(cell as never);
      const columns = spanOf(cell, "colspan");
      for (const spanned of grid.slice(top, top + spanOf(cell, "rowspan")))
        for (let column = 0; column < columns; column++) spanned[left + column] = column === 0 ? text : "";
    }
  });
  return grid.filter((row) => row.some((text) => text !== ""));
}

function spanOf(cell: Element, attribute: string): number {
  return Math.min(Math.max(Number(cell.getAttribute(attribute)) || 1, 1), 50);
}
