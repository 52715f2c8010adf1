import { LIST_ITEM } from "../blocks.ts";
import { endsSentence } from "../characters.ts";
import { isSameSize, type Line, type Style } from "./lines.ts";
import { leadingOf, marginsOf, type ReachesMargin } from "./measures.ts";
import { areRows, LEADER } from "./tables.ts";

export interface Block {
  kind: "heading" | "prose" | "code" | "table";
  lines: Line[];
  /** Counts up through the document, at each new column or page. */
  column: number;
  /** Whether the last line reaches the margin, as it does when a paragraph goes on elsewhere. */
  isFull: boolean;
}

type Group = Pick<Block, "kind" | "lines">;

export function paragraphsOf(lines: Line[], body: Style): Block[] {
  const leading = leadingOf(lines);
  return split(lines, startsColumn).flatMap((column, number) => {
    const isFull = marginsOf(column);
    return split(column, (before, line) => isApart(before, line, leading, isFull))
      .flatMap((stack) => groupLines(stack, isFull))
      .map(({ kind, lines }) => ({
        kind: kind === "prose" && isHeading(lines, body) ? "heading" : kind,
        lines,
        column: number,
        isFull: isFull(lines[lines.length - 1]),
      }));
  });
}

function startsColumn(before: Line, line: Line): boolean {
  return line.page !== before.page || line.y < before.y - line.size;
}

/** Whether a vertical gap, or a change of font size, separates two lines. */
function isApart(before: Line, line: Line, leading: number, isFull: ReachesMargin): boolean {
  const step = (line.y - before.y) / Math.max(before.size, line.size) / leading;
  if (areRows(before, line)) return step > 2.2;
  // An abstract or a footnote has a spacing of its own.
  const runsOn = isFull(before, line) && !endsSentence(before.text) && line.cells.length === 1;
  if (step > (runsOn && /^\p{Ll}/u.test(line.text) ? 1.8 : runsOn ? 1.33 : 1.17)) return true;
  // Code and capitals are often set a little smaller than the words round them.
  const sharesSize = (a: Line, b: Line) => a.runs.some((run) => isSameSize(run, b));
  return !sharesSize(before, line) && !sharesSize(line, before);
}

/** Sorts a stack of evenly spaced lines into tables, code and paragraphs. */
function groupLines(stack: Line[], isFull: ReachesMargin): Group[] {
  const groups: Group[] = [];
  stack.forEach((line, index) => {
    const [before, after, open] = [stack[index - 1], stack[index + 1], groups.at(-1)];
    const isWrapped = open?.kind === "prose" && isFull(before, line);
    // A name in the code font can fill a line in the middle of a sentence.
    const isInSentence =
      isWrapped &&
      (!endsSentence(before.text) || /https?:\S*$/.test(before.text)) &&
      indentOf(line, before) < 2;
    const isRow = areRows(before, line) || areRows(line, after);
    const kind = line.isCode && !isInSentence ? "code" : isRow ? "table" : "prose";
    const goesOn = {
      code: () => true,
      table: () => areRows(before, line),
      prose: (paragraph: Line[]) => continues(paragraph, line, isWrapped),
    };
    if (open?.kind === kind && goesOn[kind](open.lines)) open.lines.push(line);
    else groups.push({ kind, lines: [line] });
  });
  return groups;
}

function continues(paragraph: Line[], line: Line, isWrapped: boolean): boolean {
  const before = paragraph[paragraph.length - 1];
  if (line.note || LEADER.test(before.text) || opensItem(paragraph, line, isWrapped)) return false;
  const indent = indentOf(line, before);
  const isAligned = Math.abs(indent) < 0.5;
  const startsLowerCase = /^\p{Ll}/u.test(line.text);
  const isClosed = endsSentence(before.text);
  if (startsLowerCase && /\p{L}-$/u.test(before.text)) return true;
  if (!isWrapped)
    return (
      !isClosed && ((startsLowerCase && isAligned && before.text.length > 20) || isCentred(before, line))
    );

  const isUnderHeading =
    !startsLowerCase && !line.runs.some(({ font }) => before.runs.some((run) => run.font === font));
  if (paragraph.length === 1 && isUnderHeading) return false;

  // The first line may be indented or may hang. A later change of indent opens a paragraph.
  if (isAligned) return true;
  if (indent < 0) return paragraph.length === 1 && line.cells.length === 1;
  return !isClosed || startsLowerCase || before.cells.length > 1 || LIST_ITEM.test(before.text);
}

/** A wrapped line may start with what looks like a marker: "as shown in table" and "2. Next, …". */
function opensItem(paragraph: Line[], line: Line, isWrapped: boolean): boolean {
  if (!LIST_ITEM.test(line.text)) return false;
  const [first] = paragraph;
  const isSibling = LIST_ITEM.test(first.text) && indentOf(line, first) < 0.3;
  return (
    !isWrapped || isSibling || endsSentence(paragraph[paragraph.length - 1].text) || line.text[0] === "•"
  );
}

function indentOf(line: Line, from: Line): number {
  return (line.left - from.left) / line.size;
}

function isCentred(a: Line, b: Line): boolean {
  const isShifted = Math.abs(a.left - b.left) > 2;
  return a.font === b.font && isShifted && Math.abs(a.left + a.right - b.left - b.right) < 2;
}

function isHeading(lines: Line[], body: Style): boolean {
  const text = lines.map((line) => line.text).join(" ");
  if (lines.length > 3 || text.length > 150 || !/\p{L}{2}/u.test(text) || LEADER.test(text)) return false;
  if (/[.,;]$/.test(text)) return false;
  if (lines[0].size > body.size * 1.12) return true;
  const isOwnFont = lines.every(
    ({ runs, cells }) => cells.length < 3 && runs.every(({ font }) => font !== body.font),
  );
  return isOwnFont && lines[0].size > body.size * 0.95 && /^(\d[\d.]* )?\p{Lu}.*[^:]$/u.test(text);
}

function split(lines: Line[], isBreak: (before: Line, line: Line) => boolean): Line[][] {
  const groups: Line[][] = [];
  lines.forEach((line, index) => {
    if (index === 0 || isBreak(lines[index - 1], line)) groups.push([]);
    groups[groups.length - 1].push(line);
  });
  return groups;
}
