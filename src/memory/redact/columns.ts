/** Finds secrets in tables: under a heading, beside a name, or in a column of an SQL INSERT. */
import type { Span } from "../../core/memory.ts";
import type { Kind, Label } from "./labels.ts";
import { matchAt, spanOfGroup } from "./match.ts";
import { isSecret, type Syntax } from "./values.ts";

const HEADING_END = /["*`]{0,2} {0,40}(?<delimiter>[|,;\t]|(?=\r?\n))/y;
const REST_OF_LINE = /[^\n]{0,400}/y;
/** In a sentence or a list of variables a comma has a space after it, and in a heading it has none. */
const CSV_HEADING = /^"?\w[\w .-]{0,40}"?(?:[,;\t]"?\w[\w .-]{0,40}"?){1,40}\r?$/;
const NEXT_CELL = /["*`]{0,2} {0,40}\|(?<cell>[^|\n]{1,400})/dy;
const ROW = /\n[^\n]{1,1000}/y;
const INSERTED = /["`]?(?:, ?["`]?\w{1,40}["`]?){0,20}\)\s{1,20}VALUES\s{0,20}(?=\()/iy;
const TUPLE = /,?\s{0,20}\((?<items>(?:'[^'\n]{0,400}'|\(\)|[^'()]){1,400})\)/dy;

/** Makes a finder for one text. It takes no row of a table for a heading, and so reads each table only once. */
export function createColumnFinder(): (text: string, label: Label, before: string) => Span[] {
  const body = { start: 0, end: 0 };
  return (text, label, before) =>
    label.start >= body.start && label.start < body.end
      ? findBeside(text, label)
      : findInColumn(text, label, before, body);
}

function findInColumn(text: string, label: Label, before: string, body: Span): Span[] {
  const inserted = matchAt(INSERTED, text, label.end);
  if (inserted) {
    const column = before.slice(before.lastIndexOf("(")).split(",").length - 1;
    return findInTuples(text, label.end + inserted[0].length, column, label.kind);
  }
  const heading = matchAt(HEADING_END, text, label.end);
  const delimiter = heading && (heading.groups?.delimiter || /[|,;\t](?=[^|,;\t]{0,12}$)/.exec(before)?.[0]);
  if (!delimiter) return [];
  const rest = matchAt(REST_OF_LINE, text, label.end)?.[0] ?? "";
  if (delimiter !== "|" && !CSV_HEADING.test(before + label.name + rest)) return [];
  const column = before.split(delimiter).length - 1;
  const width = column + rest.split(delimiter).length;
  const spans: Span[] = [];
  let position = label.end + rest.length;
  const isHeading = delimiter !== "|" || /^\n[|\s:]{0,9}-{2}/.test(text.slice(position, position + 16));
  for (let row = isHeading && matchAt(ROW, text, position); row; row = matchAt(ROW, text, position)) {
    const cells = cellsOf(row[0], position, delimiter);
    if (cells.length === width) spans.push(...judgeCell(text, cells[column], label.kind, "setting"));
    else if (!/^[\s|+:-]+$/.test(row[0])) break;
    position += row[0].length;
  }
  Object.assign(body, { start: label.end + rest.length, end: position });
  return isHeading ? spans : findBeside(text, label);
}

function findBeside(text: string, { end, kind }: Label): Span[] {
  const beside = matchAt(NEXT_CELL, text, end);
  return beside ? judgeCell(text, spanOfGroup(beside, "cell"), kind, "prose") : [];
}

function findInTuples(text: string, from: number, column: number, kind: Kind): Span[] {
  const spans: Span[] = [];
  for (
    let tuple = matchAt(TUPLE, text, from);
    tuple;
    tuple = matchAt(TUPLE, text, tuple.index + tuple[0].length)
  ) {
    const item = [...(tuple.groups?.items ?? "").matchAll(/(?:'[^']*'|[^,'])+/g)].at(column);
    if (!item?.[0].includes("'")) continue;
    const start = (tuple.indices?.groups?.items[0] ?? 0) + item.index;
    spans.push(...judgeCell(text, { start, end: start + item[0].length }, kind, "literal"));
  }
  return spans;
}

function cellsOf(row: string, offset: number, delimiter: string): Span[] {
  let start = offset;
  return row.split(delimiter).map(({ length }) => {
    start += length + 1;
    return { start: start - length - 1, end: start - 1 };
  });
}

function judgeCell(text: string, cell: Span, kind: Kind, syntax: Syntax): Span[] {
  const content = text.slice(cell.start, cell.end);
  const value = content.trim().replace(/^(["'`])(.*)\1$/, "$2");
  const start = cell.start + content.indexOf(value);
  return !/\s/.test(value) && isSecret(kind, value, syntax) ? [{ start, end: start + value.length }] : [];
}
