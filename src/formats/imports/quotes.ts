/**
 * A quote at the start of a cell holds it open until the next quote, across lines. People and tab-separated exports
 * also begin cells with quotes that are only text, and a parser then merges rows. This tells the two apart.
 */
import { LIMITS } from "../../core/limits.ts";

const UP_TO_CLOSING_QUOTE = /^[^"]*(?:""[^"]*)*"(?!")/;

export interface TableShape {
  delimiter: string;
  /** How many columns the header has. */
  width: number;
  /** Whether a line, read by itself, is plainly a row of the table. */
  isRow(line: string): boolean;
}

/** A cell whose closing quote is not on its line. */
interface OpenCell {
  line: string;
  offset: number;
  column: number;
  /** The lines that have been read since. */
  later: string[];
  size: number;
}

/** Passes lines on, with their endings. A cell with a stray opening quote is rewritten as a quoted cell that holds that quote. */
export class QuoteMender {
  readonly #shape: TableShape;
  /** Matches a quoted cell that goes on after a `\"`, as it can only where a backslash escapes quotes. */
  readonly #escapedQuote: RegExp;
  #hasBackslashEscapes = false;
  #open: OpenCell | undefined;

  constructor(shape: TableShape) {
    this.#shape = shape;
    const { delimiter } = shape;
    this.#escapedQuote = new RegExp(String.raw`(?:^|[${delimiter}]) *"[^"]*\\"(?:[^"\r\n${delimiter}])`);
  }

  /** Takes one line, and gives the lines that are now settled. */
  *push(line: string): Generator<string> {
    this.#hasBackslashEscapes ||= line.includes('\\"') && this.#escapedQuote.test(line);
    yield* this.#take(
      this.#hasBackslashEscapes
        ? line.replace(/\\(["\\])/g, (_pair, escaped) => (escaped === '"' ? '""' : escaped))
        : line,
    );
  }

  *#take(line: string): Generator<string> {
    const open = this.#open;
    if (!open) return yield* this.#scan(line, 0, 0);
    const end = UP_TO_CLOSING_QUOTE.exec(line)?.[0].length;
    open.size += line.length;
    if (end === undefined && open.size <= LIMITS.recordMegabytes * 2 ** 20) {
      open.later.push(line);
    } else if (end !== undefined && this.#closes(open, line, end)) {
      yield* [open.line, ...open.later];
      yield* this.#scanAfter(line, end, open.column);
    } else {
      yield* this.flush();
      yield* this.#take(line);
    }
  }

  /** Gives the lines that are held, taking the quote of each open cell for text. */
  *flush(): Generator<string> {
    const { delimiter, width } = this.#shape;
    while (this.#open) {
      const { line, offset, column, later } = this.#open;
      const pieces = line
        .slice(offset)
        .replace(/\r?\n$|\r$/, "")
        .split(delimiter);
      const cell = pieces.slice(0, Math.max(1, pieces.length - (width - 1 - column))).join(delimiter);
      const mended = `${line.slice(0, offset)}"${cell.replaceAll('"', '""')}"`;
      yield* this.#scanAfter(mended + line.slice(offset + cell.length), mended.length, column);
      for (const each of later) yield* this.#take(each);
    }
  }

  /** A closing quote ends its cell, and the lines that it would join are not all rows. */
  #closes(open: OpenCell, line: string, end: number): boolean {
    const { delimiter, isRow } = this.#shape;
    const endsCell = line.slice(end).split(delimiter, 1)[0].trim() === "";
    return endsCell && ![open.line, ...open.later, line].every((each) => each.trim() === "" || isRow(each));
  }

  /** Goes on with the cell after the one that `offset` is in. */
  *#scanAfter(line: string, offset: number, column: number): Generator<string> {
    const next = line.indexOf(this.#shape.delimiter, offset);
    yield* this.#scan(line, next < 0 ? line.length : next + 1, column + 1);
  }

  /** Gives the line, unless a cell from `start` on is left open. */
  *#scan(given: string, start: number, firstColumn: number): Generator<string> {
    let line = given;
    this.#open = undefined;
    for (let offset = start, column = firstColumn; offset < line.length; column++) {
      // A parser takes a quote for text if a space comes before it.
      const spaces = /^ +(?=")/.exec(line.slice(offset))?.[0].length;
      if (spaces) line = line.slice(0, offset) + line.slice(offset + spaces);
      const quoted = line[offset] === '"' ? UP_TO_CLOSING_QUOTE.exec(line.slice(offset + 1))?.[0].length : 0;
      if (quoted === undefined) {
        this.#open = { line, offset, column, later: [], size: 0 };
        return;
      }
      offset = line.indexOf(this.#shape.delimiter, offset + quoted) + 1 || line.length;
    }
    yield line;
  }
}
