import { LIST_ITEM } from "./blocks.ts";
import { decode, endsSentence, spaceBetween } from "./characters.ts";
import type { Origin, Reading } from "./document.ts";

/** Prose is assumed never to be wrapped at fewer columns than this. */
const NARROWEST = 40;
const UNDERLINE = /^\s*([=\-~*])\1{2,}$/;
/** A line that opens with a time, a date or a speaker, as in a log or a transcript. */
const RECORD = /^\s*(?:\[?\d{1,4}[-:/]\d\d|\p{Lu}[\p{L}.-]*(?: \p{Lu}[\p{L}.-]*)?: )/u;
const COLUMNS = /\S(?: {3,}|\t)\S|^\s*[|#>]|[{}]$/;

export function read(bytes: Uint8Array, from: Origin): Reading {
  const lines = decode(bytes, from)
    .split("\n")
    .map((line) => line.trimEnd());
  const blocks = lines.join("\n").split(/\n{2,}/);
  const text = blocks.map(unwrap).join("\n\n").trim();
  return { title: findTitle(text), text };
}

function findTitle(text: string): string | undefined {
  const line = /^(?:#+ )?(.{1,100})\n\n/.exec(text)?.[1];
  return line && /\p{L}/u.test(line) && !/[.,:;。]$/.test(line) ? line : undefined;
}

function unwrap(block: string): string {
  const lines = block.split("\n").filter((line) => line !== "");
  if (lines.length > 1 && UNDERLINE.test(lines[1])) {
    const heading = `${lines[1].includes("=") ? "#" : "##"} ${lines[0].trim()}`;
    return `${heading}\n\n${joinWrapped(lines.slice(2))}`.trimEnd();
  }
  return joinWrapped(lines);
}

function joinWrapped(lines: string[]): string {
  const width = lines.reduce((widest, line) => Math.max(widest, displayWidth(line)), NARROWEST);
  const wrapped = lines.map((line, index) => index > 0 && isWrap(lines[index - 1], line, width));
  return lines
    .map((line, index) => {
      if (wrapped[index]) return separatorBetween(lines[index - 1], line.trimStart()) + line.trimStart();
      // Indented prose would be code to a Markdown reader.
      return (index > 0 ? "\n" : "") + (wrapped[index + 1] ? line.trimStart() : line);
    })
    .join("");
}

/** A break is a wrap if the next word had no room, or if a long line stops in mid-sentence. */
function isWrap(before: string, line: string, width: number): boolean {
  const opensItem =
    LIST_ITEM.test(line) && (LIST_ITEM.test(before) || !/^\s*\(/.test(line) || before.length < width * 0.8);
  if (opensItem || RECORD.test(line) || COLUMNS.test(line) || COLUMNS.test(before)) return false;
  if (UNDERLINE.test(line) || UNDERLINE.test(before)) return false;
  const [word] = line.trimStart().split(" ", 1);
  const length = displayWidth(before);
  if (length >= NARROWEST && !endsSentence(before) && /^\p{Ll}/u.test(word)) return true;
  return width <= 132 && length >= NARROWEST / 2 && length + 1 + Math.min(word.length, 30) > width * 0.9;
}

function separatorBetween(before: string, line: string): string {
  return /\p{L}-$/u.test(before.slice(-2)) && !/^(and|or) /.test(line) ? "" : spaceBetween(before, line);
}

function displayWidth(line: string): number {
  return line.length + (line.match(/[\u3000-\u9fff\uff00-\uff60]/g)?.length ?? 0);
}
