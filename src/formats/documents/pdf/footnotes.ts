import type { TextRun } from "./extract.ts";

const MARK = /^(\d{1,3}|[*∗†‡§¶]+)$/;
/** Matches a variable, a unit or a number. A raised number after one is an exponent, not a footnote mark. */
const BASE = /(^|[\s(])([a-zA-Zα-ω]|[ckm]m|ft|\d{1,2})$/;

/** The raised mark that opens a footnote, if this row is the start of one. */
export function noteOf([first, next]: TextRun[]): string | undefined {
  return next && MARK.test(first.text) && isRaised(first, next) ? first.text : undefined;
}

/** Takes out of sentences the marks that point at a footnote on the same page. */
export function withoutNoteMarks<T extends TextRun>(rows: T[][]): T[][] {
  const notes = new Set(rows.map(noteOf));
  return rows.map((row) => {
    const kept: T[] = [];
    for (const run of row) {
      const before = kept.at(-1);
      const isMark = before && notes.has(run.text) && isRaised(run, before) && !BASE.test(before.text);
      if (isMark) kept[kept.length - 1] = { ...before, right: run.right };
      else kept.push(run);
    }
    return kept;
  });
}

export function isRaised(run: TextRun, beside: TextRun): boolean {
  return run.size < beside.size * 0.95 && beside.y - run.y > beside.size * 0.15;
}
