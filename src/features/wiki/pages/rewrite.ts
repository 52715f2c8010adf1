import { withoutFootnotes } from "./footnotes.ts";
import { CITATION, cite, plain } from "./inline.ts";
import { HEADING, hasOwnCitations, LINE_MARKS, outlineOf, type Sentence, TABLE_RULE } from "./sentences.ts";

/** A placeholder for a removed sentence, until `closeGaps` tidies its line. */
const GAP = "\0";

/**
 * Gives each sentence the citations that `decide` returns. One that gets `null` is taken out, and so is any
 * line, table or section that it leaves empty. Every other character of the page stays.
 */
export function reviseSentences(page: string, decide: (sentence: Sentence) => string[] | null): string {
  let revised = "";
  let position = 0;
  let isRemoved = false;
  for (const sentence of outlineOf(page).sentences) {
    const citations = decide(sentence);
    // A code block that uses the citations of the sentence before it is removed with that sentence.
    isRemoved = citations === null || (!hasOwnCitations(sentence) && isRemoved);
    revised +=
      page.slice(position, sentence.start) + (isRemoved ? GAP : replaceCitations(sentence, citations ?? []));
    position = sentence.end;
  }
  return closeGaps(revised + page.slice(position));
}

/** Removes these lines, which count from 1, and any table or section that they leave empty. */
export function removeLines(page: string, numbers: number[]): string {
  const lines = page.split("\n").map((line, index) => (numbers.includes(index + 1) ? GAP : line));
  return closeGaps(lines.join("\n"));
}

function replaceCitations(sentence: Sentence, after: string[]): string {
  const { written, citations: before, form } = sentence;
  if (!hasOwnCitations(sentence)) return written;
  const code = form === "code" ? written.slice(0, written.lastIndexOf("\n")) : "";
  const kept = written
    .slice(code.length)
    .replace(CITATION, (mark, citation) => (after.includes(citation) ? mark : ""));
  const added = cite(after.filter((citation) => !before.includes(citation)));
  return code + kept.replace(/(\s*\|)?$/, `${added}$1`);
}

function closeGaps(page: string): string {
  if (!page.includes(GAP)) return page;
  const lines = withoutFootnotes(page)
    .split("\n")
    .map((line) => {
      if (!line.includes(GAP)) return line;
      const rest = line.replace(new RegExp(`${GAP} *`, "g"), "").trimEnd();
      return rest.replace(LINE_MARKS, "") === "" ? GAP : rest;
    });
  const original = [...lines];
  for (let index = lines.length - 1; index >= 0; index--) {
    const isEmptied = (ends: (line: string) => boolean): boolean => {
      const end = original.findIndex((line, at) => at > index && ends(line));
      const inside = lines.slice(index + 1, end < 0 ? undefined : end);
      return inside.includes(GAP) && inside.every((line) => line === GAP || line.trim() === "");
    };
    const level = levelOf(lines[index]);
    if (level < Infinity && isEmptied((line) => levelOf(line) <= level)) lines[index] = GAP;
    if (TABLE_RULE.test(lines[index]) && isEmptied((line) => line.trim() === ""))
      lines.fill(GAP, index - 1, index + 1);
  }
  const run = new RegExp(`(\\n?)\\n(?:${GAP}\\n+)*${GAP}\\n(\\n*)`, "g");
  const closed = `\n${lines.join("\n")}`.replace(run, (_, above, below) => (above || below ? "\n\n" : "\n"));
  return `${closed.trim()}\n`;
}

function levelOf(line: string): number {
  return HEADING.exec(line)?.[1].length ?? Infinity;
}

/**
 * Appends Markdown to a section, creating the section if needed. An empty `heading` means the text before the
 * first section.
 */
export function addToSection(page: string, heading: string, addition: string): string {
  const lines = withoutFootnotes(page).trimEnd().split("\n");
  const headings = outlineOf(lines.join("\n")).labels.filter(({ written }) => HEADING.test(written));
  const own = headings.find(({ written }) => plain(HEADING.exec(written)?.[2] ?? "") === plain(heading));
  const isMissing = heading !== "" && !own;
  const next = isMissing
    ? undefined
    : headings.find(({ line, written }) => (own ? line > own.line : levelOf(written) > 1));
  const cut = next ? next.line - 1 : lines.length;
  const parts = [
    lines.slice(0, cut).join("\n"),
    isMissing ? `## ${heading}` : "",
    addition,
    lines.slice(cut).join("\n"),
  ];
  return `${parts
    .map((part) => part.trim())
    .filter(Boolean)
    .join("\n\n")}\n`;
}
