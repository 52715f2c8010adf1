import { fenced, tableHead, tableRow } from "../blocks.ts";
import { type LineEnding, lineEndings } from "./hyphens.ts";
import type { Line } from "./lines.ts";
import type { Block } from "./paragraphs.ts";

/** The blocks as Markdown, in pieces that each lie on one page. */
export function render(blocks: Block[]): { text: string; label: string }[] {
  const ending = lineEndings(blocks.flatMap(({ lines }) => lines.map(({ text }) => text)));
  const sizes = blocks.filter(({ kind }) => kind === "heading").map(({ lines }) => Math.round(lines[0].size));
  const levels = [...new Set(sizes)].sort((a, b) => b - a);
  return blocks.flatMap((block, number) =>
    renderBlock(block, ending, levels).map((text, index) => ({
      text: number > 0 && index === 0 ? `\n\n${text}` : text,
      label: `p. ${block.lines[index].page}`,
    })),
  );
}

/** A piece for each line, or one for a block that is never cut by a page. */
function renderBlock({ kind, lines }: Block, ending: LineEnding, levels: number[]): string[] {
  if (kind === "code") return [fenced(indented(lines))];
  if (kind === "table")
    return [lines.map(({ cells }, row) => (row === 0 ? tableHead : tableRow)(cells)).join("\n")];
  const [first, ...rest] = lines.map(({ text }, index) => {
    const line = text.replace(/ ?(?:\. ?){5,}/g, " … ");
    return lines[index + 1] ? ending(line, lines[index + 1].text) : line;
  });
  if (kind === "prose") return [first.replace(/^• ?/, "- ").replace(/^#/, "\\#"), ...rest];
  const level = Math.min(levels.indexOf(Math.round(lines[0].size)) + 1, 6);
  return [`${"#".repeat(level)} ${first}`, ...rest];
}

function indented(lines: Line[]): string {
  const margin = lines.reduce((least, { left }) => Math.min(least, left), Infinity);
  return lines
    .map(({ runs, left, text }) => {
      const pitch = (runs[0].right - runs[0].left) / runs[0].text.length;
      return " ".repeat(Math.min(Math.round((left - margin) / pitch) || 0, 80)) + text;
    })
    .join("\n");
}
