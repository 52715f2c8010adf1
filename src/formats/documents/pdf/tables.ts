import { LIST_ITEM } from "../blocks.ts";
import type { Line } from "./lines.ts";

/** The dots that lead to a page number in a table of contents. */
export const LEADER = /(?:\. ?){5}/;

/** Whether two lines are rows of one table. Justified lines have wide gaps too, but not above one another. */
export function areRows(a: Line | undefined, b: Line | undefined): boolean {
  if (!a || !b || a.cells.length !== b.cells.length || !isTabular(a) || !isTabular(b)) return false;
  const below = findGaps(b);
  return findGaps(a).every(({ from, to }, index) => {
    const gap = below[index];
    return gap && Math.min(to, gap.to) - Math.max(from, gap.from) > a.size * 0.8;
  });
}

function isTabular({ cells, text }: Line): boolean {
  return cells.length > 1 && !LEADER.test(text) && !LIST_ITEM.test(`${cells[0]} item`);
}

function findGaps({ runs, size }: Line): { from: number; to: number }[] {
  const between = runs.slice(1).map((run, index) => ({ from: runs[index].right, to: run.left }));
  return between.filter(({ from, to }) => to - from > size);
}
