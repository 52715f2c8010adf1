import { LIST_ITEM } from "../blocks.ts";
import { endsSentence } from "../characters.ts";
import { isSameSize, type Line } from "./lines.ts";
import type { Block } from "./paragraphs.ts";
import { LEADER } from "./tables.ts";

const CAPTION =
  /^(Fig(ure|\.)?|FIG(URE|\.)?|Table|TABLE|Listing|Algorithm) ?[\dIVX]+([.-]\d+)*([.:]| \p{Lu}|$)/u;
/** How many blocks of footnotes and figures may stand between the halves of a paragraph. */
const MAX_BLOCKS_BETWEEN = 60;

/**
 * Rejoins paragraphs that a column, page or figure cut in two. The blocks in between are moved after them.
 */
export function rejoin(blocks: Block[]): Block[] {
  const taken = new Set<number>();
  return blocks.flatMap((block, index) => {
    if (taken.has(index)) return [];
    const lines = [...block.lines];
    for (let at = findContinuation(blocks, index); at && !taken.has(at); at = findContinuation(blocks, at)) {
      lines.push(...blocks[at].lines);
      taken.add(at);
    }
    return [{ ...block, lines }];
  });
}

/** The index of the block that goes on where this one stops. */
function findContinuation(blocks: Block[], index: number): number | undefined {
  const open = blocks[index];
  const last = open.lines[open.lines.length - 1];
  if (open.kind === "code") {
    // Blank lines split a code listing into several blocks.
    const next = blocks[index + 1];
    return next?.kind === "code" && next.lines[0].page === last.page ? index + 1 : undefined;
  }
  if (!isUnfinished(open, last)) return undefined;

  const ahead = blocks
    .slice(index + 1, index + MAX_BLOCKS_BETWEEN)
    .filter(({ lines }) => lines[0].page <= last.page + 2);
  const found = ahead.findIndex((block) => isRunningText(block, last));
  if (found < 0) return undefined;
  const [between, rest] = [ahead.slice(0, found), ahead[found]];
  const { text } = rest.lines[0];
  const startsLowerCase = /^\p{Ll}/u.test(text);
  if (LIST_ITEM.test(text) && (LIST_ITEM.test(open.lines[0].text) || !/^\w+[.)]/.test(text)))
    return undefined;

  const isBehindFigure =
    between.some(isCaption) && (startsLowerCase || !between.some(({ kind }) => kind === "heading"));
  const isBehindNotes = between.every((block) => isAside(block, last));
  const goesOn =
    rest.column > open.column ? isBehindFigure || isBehindNotes : isBehindFigure && startsLowerCase;
  return goesOn && (startsLowerCase || !isIndented(rest)) ? index + 1 + found : undefined;
}

function isUnfinished(block: Block, last: Line): boolean {
  const stops =
    endsSentence(last.text) && !/\b(\p{Lu}|e\.g|i\.e|vs|Dr|Mrs?|Ms|St|Fig|No)\.$/u.test(last.text);
  return block.kind === "prose" && block.isFull && !stops && !isCaption(block) && !LEADER.test(last.text);
}

/** Whether a block is prose in the same font size as `like`, and more than a label in a figure. */
function isRunningText(block: Block, like: Line): boolean {
  const [first] = block.lines;
  const isSentence = block.lines.length > 1 || endsSentence(first.text) || first.text.length > 30;
  return block.kind === "prose" && isSameSize(first, like) && isSentence && !first.note && !isCaption(block);
}

/** Whether a block is a footnote, or body text that interrupts a footnote. */
function isAside({ kind, lines: [first] }: Block, like: Line): boolean {
  const isOtherSize =
    like.size > first.size ? kind !== "code" : first.page > like.page && like.note !== undefined;
  return first.note !== undefined || (!isSameSize(first, like) && isOtherSize);
}

function isIndented({ lines: [first, second] }: Block): boolean {
  return second !== undefined && Math.abs(first.left - second.left) > first.size / 2;
}

function isCaption({ lines }: Block): boolean {
  return CAPTION.test(lines[0].text);
}
