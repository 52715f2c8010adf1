import { fenced } from "./blocks.ts";
import { decode } from "./characters.ts";
import type { Origin, Reading } from "./document.ts";
import { type Markup, markupFor } from "./text-markup.ts";
import { indentation, unwrap } from "./unwrap.ts";

const UNDERLINE = /^\s*([=\-~*^#])\1{2,}$/;

/** The text of a block, and the index of the line after it. */
interface Block {
  text: string;
  end: number;
}

export function read(bytes: Uint8Array, from: Origin): Reading {
  const source = decode(bytes, from);
  const markup = source.startsWith("#!") ? undefined : markupFor(from.name);
  if (!markup) return { text: source.replace(/^\n+/, "").trimEnd() };

  const lines = source.split("\n").map((line) => line.trimEnd());
  const text = [...readBlocks(lines, markup)].join("\n\n");
  return { title: markup.title?.exec(source)?.[1] ?? findTitle(text), text };
}

function findTitle(text: string): string | undefined {
  const line = /^(?:#+ )?(.{1,100})\n\n/.exec(text.trimStart())?.[1];
  return line && /\p{L}/u.test(line) && !/[.,:;。]$|^\.\. /.test(line) ? line : undefined;
}

function* readBlocks(lines: string[], markup: Markup): Generator<string> {
  let lead = "";
  for (let start = 0; start < lines.length; start++) {
    if (lines[start] === "") continue;
    const { text, end } =
      (markup.literalLead?.test(lead) ? readIndented(lines, start, indentation(lead)) : undefined) ??
      readDelimited(lines, start, markup) ??
      readHeading(lines, start, markup) ??
      readParagraphs(lines, start, markup);
    yield text;
    start = end - 1;
    lead = lines[start];
  }
}

function readIndented(lines: string[], start: number, margin: number): Block | undefined {
  const end = findLine(lines, start, (line) => line !== "" && indentation(line) <= margin);
  return end > start ? { text: lines.slice(start, end).join("\n").trimEnd(), end } : undefined;
}

function readDelimited(lines: string[], start: number, markup: Markup): Block | undefined {
  const closes = markup.closerOf?.(lines[start]);
  if (!closes) return undefined;
  const last = findLine(lines, start + 1, closes);
  const language = /(?:```|_src )\s*([\w+-]+)/i.exec(lines[start])?.[1];
  return { text: fenced(lines.slice(start + 1, last).join("\n"), language), end: last + 1 };
}

function readHeading(lines: string[], start: number, { heading }: Markup): Block | undefined {
  if (heading) {
    const [, marks, words] = heading.exec(lines[start]) ?? [];
    return marks ? { text: `${"#".repeat(Math.min(marks.length, 6))} ${words}`, end: start + 1 } : undefined;
  }
  const at = UNDERLINE.test(lines[start]) ? start + 1 : start;
  const [words = "", underline = ""] = lines.slice(at, at + 2);
  // A table's header is underlined too, but it has columns, and a compiler underlines a part of a line.
  if (underline !== "" && indentation(underline) > indentation(words)) return undefined;
  if (!UNDERLINE.test(underline) || !/[\p{L}\p{N}]/u.test(words) || /\D\S(?: {3}|\t)\s*\S/.test(words))
    return undefined;
  return { text: `${underline.includes("=") ? "#" : "##"} ${words.trim()}`, end: at + 2 };
}

function readParagraphs(lines: string[], start: number, markup: Markup): Block {
  const end = findLine(
    lines,
    start + 1,
    (line) => line === "" || Boolean(markup.heading?.test(line) || markup.closerOf?.(line)),
  );
  return { text: unwrap(lines.slice(start, end)), end };
}

/** The index of the first line from `start` on that matches, or else the number of lines. */
function findLine(lines: string[], start: number, matches: (line: string) => boolean): number {
  let index = start;
  while (index < lines.length && !matches(lines[index])) index++;
  return index;
}
