import MarkdownIt from "markdown-it";
import type Token from "markdown-it/lib/token.mjs";
import { parseProperties, scalarUnder, splitFrontMatter } from "../front-matter.ts";
import { decode, spaceBetween } from "./characters.ts";
import type { Origin, Reading } from "./document.ts";

/** Only blocks are parsed: what is inside a line stays as its author wrote it. */
const parser = new MarkdownIt({ html: true }).disable("inline");

export function read(bytes: Uint8Array, from: Origin): Reading {
  const { yaml, body } = splitFrontMatter(decode(bytes, from));
  const tokens = parser.parse(body, {});
  const title = scalarUnder(parseProperties(yaml), "title") ?? titleHeading(tokens);
  return { title, text: unwrap(body, tokens).trim() };
}

function titleHeading(tokens: Token[]): string | undefined {
  const index = tokens.findIndex(
    ({ type, tag }, at) => type === "heading_open" && (tag === "h1" || at === 0),
  );
  if (index < 0) return undefined;
  return tokens[index + 1].content
    .replace(/<!--.*?-->|<\/?(?:a|img|br|span|sup|sub|b|i|em|strong|code)\b[^<>]*>/gi, "")
    .replace(/!\[[^[\]]*\]\([^()]*\)/g, "")
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1");
}

/** Puts each paragraph on one line, in lists and quotations too. */
function unwrap(body: string, tokens: Token[]): string {
  const lines: (string | undefined)[] = body.split("\n").map((line) => line.trimEnd());
  tokens.forEach(({ type, map, markup, tag, level }, index) => {
    if (!map) return;
    const content = tokens[index + 1]?.content ?? "";
    if (type === "paragraph_open") joinLines(lines, map[0], content.split("\n"));
    if (type === "heading_open" && level === 0 && !markup.startsWith("#")) {
      lines.fill(undefined, map[0], map[1]);
      lines[map[0]] = `${"#".repeat(Number(tag[1]))} ${content.replaceAll("\n", " ")}`;
    }
  });
  return lines.filter((line) => line !== undefined).join("\n");
}

/** `paragraph` is the lines from `first` on, less their list and quotation marks. */
function joinLines(lines: (string | undefined)[], first: number, paragraph: string[]): void {
  let open = first;
  for (let index = 1; index < paragraph.length; index++) {
    const [before, line] = [paragraph[index - 1], paragraph[index].trim()];
    if (isIntentionalBreak(before, line)) {
      open = first + index;
    } else {
      lines[open] += spaceBetween(before.trimEnd(), line) + line;
      lines[first + index] = undefined;
    }
  }
}

/** A hard break, a callout's title, a footnote, or a line that opens with a label, as in a transcript. */
function isIntentionalBreak(before: string, line: string): boolean {
  return /( {2}|\\)$|^\[!\w+\]/.test(before) || /^(\[\^[^\]]+\]|\**\p{Lu}[\p{L} ]{0,24}\**):\** /u.test(line);
}
