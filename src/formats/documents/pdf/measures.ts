import { endsSentence } from "../characters.ts";
import { commonest } from "./extract.ts";
import { isSameSize, type Line } from "./lines.ts";

/** Whether a line ends because the first word of the next had no room on it. */
export type ReachesMargin = (line: Line, next?: Line) => boolean;

/** Lines this far either side show where the margin is. */
const NEIGHBOURS = 5;

export function marginsOf(column: Line[]): ReachesMargin {
  const margins = new Map(column.map((line, index) => [line, marginAt(column, index)]));
  return (line, next) => {
    const margin = margins.get(line) ?? line.right;
    const width = line.right - line.left;
    const word = next?.text.split(/[ \u3000-\u9fff]/, 1)[0] ?? "a longish word";
    const needed = (width / line.text.length) * (word.length + 2) * 1.2;
    return width > line.size * 8 && line.right + Math.min(needed, (margin - line.left) / 2) > margin;
  };
}

/** Estimates the right margin from nearby lines. It takes the second longest, as a long URL may stick out. */
function marginAt(column: Line[], index: number): number {
  const line = column[index];
  const ends = column
    .slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS + 1)
    .filter((other) => !other.isCode && isSameSize(other, line))
    .map(({ right }) => right)
    .sort((a, b) => b - a);
  return Math.max(line.right, ends[ends.length > NEIGHBOURS ? 1 : 0] ?? line.right);
}

/** The usual step from line to line within a paragraph, as a share of the font size. */
export function leadingOf(lines: Line[]): number {
  const steps = lines.slice(1).flatMap((line, index): [number, number][] => {
    const before = lines[index];
    const step = Math.round(((line.y - before.y) / line.size) * 20) / 20;
    return step > 0.8 && step < 2.6 && !endsSentence(before.text) ? [[step, before.text.length]] : [];
  });
  return Math.max(commonest(steps) ?? 0, 1.15);
}
