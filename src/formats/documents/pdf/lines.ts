import { commonest, type TextRun } from "./extract.ts";
import { codeFonts, spell } from "./fonts.ts";
import { isRaised, noteOf, withoutNoteMarks } from "./footnotes.ts";

export type Style = Pick<TextRun, "size" | "font">;

export interface Line extends TextRun {
  page: number;
  /** The parts of the line that wide gaps set apart. */
  cells: string[];
  isCode: boolean;
  /** The raised mark that opens a footnote. */
  note?: string;
  runs: ClassifiedRun[];
}

interface ClassifiedRun extends TextRun {
  isCode: boolean;
}

/** Gaps, as shares of the font size. */
const SPACE_GAP = 0.12;
const CELL_GAP = 1.2;

/** The lines of each page, in the order in which they are drawn. */
export function linesOf(pages: TextRun[][]): Line[][] {
  const code = codeFonts(pages.flat());
  return pages.map((runs, index) => {
    const rows = groupIntoRows(runs.map((run) => ({ ...run, isCode: code.has(run.font) })));
    return withoutNoteMarks(rows)
      .map((row) => lineOf(row, index + 1))
      .filter(({ text }) => text !== "");
  });
}

export function lineOf(runs: ClassifiedRun[], page: number): Line {
  const style = dominantStyle(runs);
  const note = noteOf(runs);
  const cells = splitIntoCells(runs, style.size, note !== undefined);
  const words = runs.filter(({ text, isCode }) => isCode || /[\p{L}\p{N}•–]/u.test(text));
  return {
    ...style,
    page,
    text: cells.join(" "),
    cells,
    left: runs[0].left,
    right: runs.reduce((most, { right }) => Math.max(most, right), -Infinity),
    y: (runs.find((run) => isSameSize(run, style)) ?? runs[0]).y,
    isCode: words.length > 0 && words.every(({ isCode }) => isCode),
    note,
    runs,
  };
}

export function bodyStyle(lines: Line[]): Style {
  return dominantStyle(lines.filter(({ isCode }) => !isCode));
}

export function isSameSize(a: Style, b: Style): boolean {
  return Math.abs(a.size - b.size) < Math.max(a.size, b.size) * 0.06;
}

function dominantStyle(runs: TextRun[]): Style {
  return {
    size: commonest(runs.map(({ size, text }) => [Math.round(size * 10) / 10, text.length])) ?? 0,
    font: commonest(runs.map(({ font, text }) => [font, text.length])) ?? "",
  };
}

function groupIntoRows(runs: ClassifiedRun[]): ClassifiedRun[][] {
  const rows: ClassifiedRun[][] = [];
  let tallest: TextRun | undefined;
  runs.forEach((run, index) => {
    const before = runs[index - 1];
    // Bold is sometimes faked by printing twice.
    if (before?.text === run.text && Math.hypot(run.left - before.left, run.y - before.y) < 1) return;
    const size = Math.max(run.size, tallest?.size ?? 0);
    if (tallest && Math.abs(run.y - tallest.y) < size * 0.6 && run.left > before.left - size) {
      rows[rows.length - 1].push(run);
      if (run.size > tallest.size) tallest = run;
    } else {
      rows.push([run]);
      tallest = run;
    }
  });
  return rows;
}

function splitIntoCells(runs: TextRun[], size: number, isNote: boolean): string[] {
  const cells = [""];
  runs.forEach((run, index) => {
    const before = runs[index - 1];
    const gap = before ? (run.left - before.right) / size : 0;
    if (gap > CELL_GAP) cells.push("");
    const isSpaced = gap > SPACE_GAP || (isNote && index === 1);
    // Without the caret, 10⁶ would read as 106.
    const isPower = before && isRaised(run, before) && /^([-−+]?\d*|[a-z])$/.test(run.text);
    cells[cells.length - 1] += (isSpaced ? " " : isPower ? "^" : "") + run.text;
  });
  return cells.map(spell).filter((cell) => cell !== "");
}
