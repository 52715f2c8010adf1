/** Finds the tables and lists of a source. A list is taken as a table of two columns: each item's label, and its text. */
import { groupWhile } from "../../core/batches.ts";
import { keywordsOf } from "../../core/text/analyse.ts";
import { respell } from "./spelling.ts";
import { termSet } from "./terms.ts";
import type { Evidence } from "./types.ts";

const TABLE_RULE = /^\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?$/;
const CELL_BORDER = /(?<!\\)\|/;
const LIST_MARK = /^(?:[-*+•]|\d{1,3}[.)])\s+/;
const LABEL = /^(.{1,60}?)(?::| [-–—]) /;

export interface Cell {
  text: string;
  terms: Set<string>;
}

export interface Row {
  /** The sentences of the source that it is made of. */
  sentences: Evidence[];
  cells: Cell[];
}

export interface Grid {
  /** A list has none. */
  head?: Row;
  rows: Row[];
  /** True for a list whose items have no labels, so that their first words stand in. */
  isProse: boolean;
}

/** A line of a table, or an item of a list with its further lines. */
interface Line {
  sentences: Evidence[];
  text: string;
  indent: number;
}

export function findGrids(source: string, sentences: Evidence[]): Grid[] {
  const breaksBetween = (a: Evidence, b: Evidence): number =>
    source.slice(a.end, b.start).split("\n").length - 1;
  const continues = (own: Evidence[], next: Evidence): boolean => {
    const breaks = breaksBetween(own[own.length - 1], next);
    const isIndented = /[ \t]/.test(source[next.start - 1]) && !LIST_MARK.test(next.text);
    return breaks === 0 || (breaks === 1 && isIndented && LIST_MARK.test(own[0].text));
  };
  const lines = groupWhile(sentences, continues).map((own): Line => {
    const { start } = own[0];
    const indent = start - source.lastIndexOf("\n", start) - 1;
    return { sentences: own, text: source.slice(start, own[own.length - 1].end), indent };
  });
  const blocks = groupWhile(lines, (block, next) => {
    const last = block[block.length - 1];
    const isAdjacent = breaksBetween(last.sentences[last.sentences.length - 1], next.sentences[0]) === 1;
    return formOf(last) === formOf(next) && (isAdjacent || formOf(next) === "list");
  });
  return blocks.flatMap((block) => {
    const form = formOf(block[0]);
    if (form === "table" && TABLE_RULE.test(block.at(1)?.text ?? "")) return readTable(block);
    return form === "list" ? readLists(block) : [];
  });
}

function formOf({ text }: Line): "list" | "table" | "prose" {
  if (TABLE_RULE.test(text)) return "table";
  return LIST_MARK.test(text) ? "list" : CELL_BORDER.test(text) ? "table" : "prose";
}

function readTable([first, rule, ...rest]: Line[]): Grid {
  const split = ({ text }: Line): string[] => text.replace(/^\||(?<!\\)\|$/g, "").split(CELL_BORDER);
  const head = toRow([...first.sentences, ...rule.sentences], split(first));
  const rows = rest.map((line) => {
    const texts = split(line);
    return toRow(
      line.sentences,
      head.cells.map((_, column) => texts[column] ?? ""),
    );
  });
  return { head, rows, isProse: false };
}

/** A list, and after it the lists inside its items. An item that has such a list is its label. */
function readLists(lines: Line[]): Grid[] {
  if (lines.length < 2) return [];
  const items = groupWhile(lines, ([parent], next) => next.indent > parent.indent);
  const wordsOf = ({ text }: Line): string => respell(text).replace(LIST_MARK, "");
  const labels = items.map(([own, child]) => LABEL.exec(wordsOf(own))?.[1] ?? (child && wordsOf(own)));
  const isProse = !labels.every(Boolean);
  const rows = items.map((item, place) => {
    const text = item.map(wordsOf).join("; ");
    const label = isProse ? keywordsOf(text).at(0)?.source : labels[place];
    return toRow(
      item.flatMap(({ sentences }) => sentences),
      [label ?? "", text],
    );
  });
  return [
    ...(rows.length > 1 ? [{ rows, isProse }] : []),
    ...items.flatMap((item) => readLists(item.slice(1))),
  ];
}

function toRow(sentences: Evidence[], texts: string[]): Row {
  const cells = texts.map((text) => respell(text).trim()).map((text) => ({ text, terms: termSet(text) }));
  return { sentences, cells };
}
