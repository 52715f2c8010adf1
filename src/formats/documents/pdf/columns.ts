import { type Line, lineOf } from "./lines.ts";

const FEWEST_ROWS = 4;

/**
 * A page's lines in reading order. Nearly every program draws a column whole before the next, and that order
 * is kept. Where rows are drawn across the page instead, they are cut at the gutter.
 */
export function inColumns(lines: Line[]): Line[] {
  const ordered: Line[] = [];
  for (let start = 0; start < lines.length; ) {
    const columns = columnsFrom(lines, start);
    ordered.push(...(columns ? [...columns.left, ...inColumns(columns.right)] : [lines[start]]));
    start += columns?.rows ?? 1;
  }
  return ordered;
}

function columnsFrom(
  lines: Line[],
  start: number,
): { left: Line[]; right: Line[]; rows: number } | undefined {
  const { runs, size, cells } = lines[start];
  if (cells.length < 2) return undefined;
  const second = runs.find((run, index) => index > 0 && run.left - runs[index - 1].right > size);
  if (!second) return undefined;

  // The second column's first line may be indented.
  const gutter = [0.5, 2.5]
    .map((ems) => second.left - size * ems)
    .reduce((best, x) =>
      firstLineCrossing(lines, start, x) > firstLineCrossing(lines, start, best) ? x : best,
    );
  const rows = lines.slice(start, firstLineCrossing(lines, start, gutter));
  const side = (isLeft: boolean) =>
    rows.flatMap(({ runs, page }) => {
      const own = runs.filter(({ left }) => left < gutter === isLeft);
      return own.length > 0 ? [lineOf(own, page)] : [];
    });
  if (rows.filter(({ cells }) => cells.length > 1).length < FEWEST_ROWS) return undefined;
  const [left, right] = [side(true), side(false)];
  return isProse(left) && isProse(right) ? { left, right, rows: rows.length } : undefined;
}

/** The first line from `start` on that crosses `x`. */
function firstLineCrossing(lines: Line[], start: number, x: number): number {
  let end = start;
  while (end < lines.length && !lines[end].runs.some(({ left, right }) => left < x && right > x)) end++;
  return end;
}

/** Unlike the cells of a table, lines of prose are long, and run on from one to the next. */
function isProse(lines: Line[]): boolean {
  const long = lines.filter(({ text, isCode }) => text.length > 24 && !isCode);
  const runOn = lines.filter(({ text }) => /^\p{Ll}/u.test(text));
  return long.length > lines.length * 0.7 && runOn.length > lines.length * 0.3;
}
