import { pipeline, Readable } from "node:stream";
import { parse } from "csv-parse";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { decodeText } from "../json.ts";
import { splitLines } from "../lines.ts";
import { matchColumn } from "./columns.ts";
import { looksLikeDate } from "./dates.ts";
import type { Item } from "./entry.ts";
import { QuoteMender } from "./quotes.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** How far down the header may be, under a title and notes. */
const HEADER_WITHIN = 20;

interface Header {
  delimiter: string;
  line: number;
  cells: string[];
}

/** The rows of a table under its header, which is the line that names a column of text. `head` is its start. */
export async function* tableItems(
  bytes: AsyncIterable<Buffer>,
  name: string,
  head: string,
): AsyncGenerator<Item> {
  const header = findHeader(head, name);
  const parser = parse({
    delimiter: header.delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    info: true,
    // Latin-1 preserves the bytes, so that a row that is not UTF-8 can be detected.
    encoding: "latin1",
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: LIMITS.recordMegabytes * 2 ** 20,
  });
  const lines = Readable.from(mendedLines(bytes, name, header));
  let names: string[] | undefined;
  try {
    for await (const { record, info } of pipeline(lines, parser, () => undefined)) {
      const place = `${name} line ${info.lines + header.line - 1}`;
      const cells = (record as string[]).map((cell) => decodeText(Buffer.from(cell, "latin1"), place).trim());
      if (cells.every((cell) => cell === "") || cells.join() === names?.join()) continue;
      if (names) yield rowToItem(cells, names, place);
      names ??= cells;
    }
  } catch (cause) {
    if (cause instanceof BethinkError) throw cause;
    throw new BethinkError("invalid", `${name} cannot be read as a table: ${messageOf(cause)}`, { cause });
  }
}

/** The header and the lines below it. */
async function* mendedLines(
  bytes: AsyncIterable<Buffer>,
  name: string,
  header: Header,
): AsyncGenerator<Buffer> {
  const { delimiter, cells: names } = header;
  const dated = names.findIndex((cell) => matchColumn(cell)?.field === "at");
  // A line of prose can have the right number of commas by chance, but seldom of tabs or with a date in place.
  function isRow(line: string): boolean {
    const cells = line.split(delimiter);
    if (dated < 0) return delimiter === "\t" && names.length > 1 && cells.length === names.length;
    return cells.length >= names.length && looksLikeDate(cells[dated].slice(0, 40).trim());
  }
  const mender = new QuoteMender({ delimiter, width: names.length, isRow });
  const join = (lines: Iterable<string>): Buffer => Buffer.from([...lines].join(""), "latin1");
  let count = 0;
  for await (const line of splitLines(bytes, name)) {
    for (const text of `${line.bytes.toString("latin1")}\n`.split(/(?<=\r)(?!\n)/))
      if (++count >= header.line) yield join(mender.push(text));
  }
  yield join(mender.flush());
}

function findHeader(head: string, name: string): Header {
  const lines = head.split(/\r\n|\n|\r/, HEADER_WITHIN);
  const [best] = lines
    .flatMap((text, index) =>
      DELIMITERS.map((delimiter) => ({ delimiter, line: index + 1, cells: text.split(delimiter) })),
    )
    .filter(({ cells }) => cells.some((cell) => matchColumn(cell)?.field === "text"))
    .filter((header) => !isRowOfData(header, lines))
    .map((header) => ({ ...header, score: scoreHeader(header, lines[header.line]) }))
    .sort((a, b) => b.score - a.score);
  if (best) return best;
  throw new BethinkError(
    "invalid",
    `${name} is not JSON, nor a table whose header names a column of text, such as "text", "content" or "message". If it has no header, add one.`,
  );
}

/** A row whose text happens to be "Note" is no header. It has a date where its neighbours do, or a full row above it. */
function isRowOfData({ cells, delimiter, line }: Header, lines: string[]): boolean {
  const [above, below] = [lines[line - 2], lines[line]].map((text = "") => text.split(delimiter));
  const hasDateAt = (row: string[], column: number): boolean =>
    looksLikeDate(row[column]?.replaceAll('"', ""));
  const namesOneField = cells.filter((cell) => matchColumn(cell)).length === 1;
  const isFull = (row: string[]): boolean => row.length === cells.length && row.every((cell) => cell.trim());
  return (
    cells.some((_, column) =>
      [cells, below.length > 1 ? below : above].every((row) => hasDateAt(row, column)),
    ) ||
    (namesOneField && cells.length > 1 && isFull(above))
  );
}

/** A header names several fields. A title or note has one cell, a label with a colon, or an empty line below it. */
function scoreHeader({ cells, delimiter }: Header, below = ""): number {
  const fields = new Set(cells.flatMap((cell) => matchColumn(cell)?.field ?? []));
  const signs = [
    cells.filter((cell) => cell.trim()).length === 1,
    cells.some((cell) => /:"?\s*$/.test(cell)),
    cells.some((cell) => /\d{4}/.test(cell)),
    cells.at(-1)?.trim() === "",
    below.replaceAll(delimiter, "").trim() === "",
  ];
  return fields.size - signs.filter(Boolean).length * 0.75;
}

/** A column with no name, or with an earlier column's name, is named by its position too. */
function rowToItem(cells: string[], names: string[], place: string): Item {
  if (cells.slice(names.length).some((cell) => cell !== "")) {
    return {
      place,
      fault: `It has ${cells.length} cells under ${names.length} columns. Put quotes around its text.`,
    };
  }
  const row = new Map<string, string>();
  for (const [index, name] of names.entries())
    row.set(name === "" || row.has(name) ? `${name} column ${index + 1}`.trim() : name, cells[index] ?? "");
  return { place, value: Object.fromEntries(row) };
}
