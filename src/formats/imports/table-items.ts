import { pipeline, Readable } from "node:stream";
import { parse } from "csv-parse";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { decodeText } from "../json.ts";
import type { Item } from "./entry.ts";
import { namesText } from "./plain.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** How far down the header may be, under a title and notes. */
const HEADER_WITHIN = 20;

/** The rows of a table under its header, which is the line that names a column of text. `head` is its start. */
export async function* tableItems(
  bytes: AsyncIterable<Buffer>,
  name: string,
  head: string,
): AsyncGenerator<Item> {
  const { delimiter, line } = findHeader(head, name);
  const parser = parse({
    delimiter,
    from_line: line,
    record_delimiter: ["\r\n", "\n", "\r"],
    info: true,
    // Latin-1 preserves the bytes, so that a row that is not UTF-8 can be detected.
    encoding: "latin1",
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: LIMITS.recordMegabytes * 2 ** 20,
  });
  let columns: string[] | undefined;
  try {
    for await (const { record, info } of pipeline(Readable.from(bytes), parser, () => undefined)) {
      const place = `${name} line ${info.lines}`;
      const cells = (record as string[]).map((cell) => decodeText(Buffer.from(cell, "latin1"), place));
      if (cells.every((cell) => cell.trim() === "") || cells.join() === columns?.join()) continue;
      if (columns) yield rowToItem(cells, columns, place);
      columns ??= cells;
    }
  } catch (cause) {
    if (cause instanceof BethinkError) throw cause;
    throw new BethinkError("invalid", `${name} cannot be read as a table: ${messageOf(cause)}`, { cause });
  }
}

function findHeader(head: string, name: string): { delimiter: string; line: number } {
  const candidates = head
    .split(/\r\n|\n|\r/, HEADER_WITHIN)
    .flatMap((text, index) =>
      DELIMITERS.map((delimiter) => ({ delimiter, line: index + 1, cells: text.split(delimiter) })),
    )
    .filter(({ cells }) => cells.some(namesText));
  // Prefer a line with several cells, because a title such as "Notes" or "Message" has only one.
  const header =
    candidates.find(({ cells }) => cells.filter((cell) => cell.trim()).length > 1) ?? candidates.at(0);
  if (header) return header;
  throw new BethinkError(
    "invalid",
    `${name} is not JSON, nor a table whose header names a column of text, such as "text", "content" or "message".`,
  );
}

function rowToItem(cells: string[], columns: string[], place: string): Item {
  if (cells.slice(columns.length).some((cell) => cell.trim() !== "")) {
    return {
      place,
      fault: `It has ${cells.length} cells under ${columns.length} columns. Put quotes around its text.`,
    };
  }
  return {
    place,
    value: Object.fromEntries(columns.map((column, index) => [column.trim(), cells[index]?.trim() ?? ""])),
  };
}
