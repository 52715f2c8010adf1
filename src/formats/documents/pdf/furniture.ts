import type { Line, Style } from "./lines.ts";

/** A header or footer has at most this many rows. */
const ROWS = 3;
const PAGE_NUMBER = /^\W*(page )?(\d{1,5}|[ivxlc]{1,7})( ?(of|\/) ?\d+)?\W*$/i;

/**
 * Drops running headers, footers and page numbers: lines at the edge of a page, set off from its text,
 * at a height where lines mostly repeat from page to page or count the pages.
 */
export function withoutFurniture(pages: Line[][], body: Style): Line[][] {
  const candidates = pages.flatMap(atEdges).filter(({ size }) => size < body.size * 1.3);
  const seen = new Map<string, Set<number>>();
  for (const line of candidates)
    for (const key of signatures(line)) seen.set(key, (seen.get(key) ?? new Set()).add(line.page));
  const repeats = (line: Line) =>
    PAGE_NUMBER.test(line.text) || signatures(line).some((key) => (seen.get(key)?.size ?? 0) > 1);

  const repeating = new Set(candidates.filter(repeats));
  const heights = [pages.flat(), candidates, [...repeating]].map(countByHeight);
  const isFurniture = (line: Line) => {
    const [all, atEdge, repeated] = heights.map((counts) => counts.get(heightOf(line)) ?? 0);
    if (PAGE_NUMBER.test(line.text) && repeated > 1) return true;
    // A header that names the section changes often, but the text never reaches its height.
    const isMargin = atEdge === all && repeated > all / 4 && !line.note;
    return isMargin || repeated >= all * (repeating.has(line) ? 0.5 : 0.7);
  };
  const furniture = new Set(candidates.filter(isFurniture));
  return pages.map((lines) => lines.filter((line) => !furniture.has(line)));
}

function atEdges(lines: Line[]): Line[] {
  const downwards = lines.toSorted((a, b) => a.y - b.y);
  return [...new Set([...beforeGap(downwards), ...beforeGap(downwards.toReversed())])];
}

/** The outermost lines, as far as the last gap among the first few rows. */
function beforeGap(lines: Line[]): Line[] {
  let end = 0;
  for (let index = 0, rows = 0; index < lines.length && rows < ROWS; index++) {
    const gap = Math.abs((lines[index + 1]?.y ?? Infinity) - lines[index].y) / lines[index].size;
    if (gap > 0.5) rows++;
    if (gap > 1.6) end = index + 1;
  }
  return lines.slice(0, end);
}

/** Keys that match a line with its repeats on other pages: its text, and numbers relative to the page's. */
function signatures(line: Line): string[] {
  const { text, cells, page, note } = line;
  const relativeToPage = (number: string) => `#${Number(number) - page}`;
  const counted = [...text.matchAll(/\d+/g)]
    .slice(0, 8)
    .map(
      ({ 0: number, index }) =>
        text.slice(0, index) + relativeToPage(number) + text.slice(index + number.length),
    );
  const parts = cells.length > 1 && !note ? cells.map((cell) => cell.replace(/^\d+$/, relativeToPage)) : [];
  return [text, ...counted, ...parts.filter((part) => part.length > 8 || part[0] === "#")].map(
    (key) => `${heightOf(line)} ${key}`,
  );
}

function countByHeight(lines: Line[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const line of lines) counts.set(heightOf(line), (counts.get(heightOf(line)) ?? 0) + 1);
  return counts;
}

function heightOf(line: Line): number {
  return Math.round(line.y / 2);
}
