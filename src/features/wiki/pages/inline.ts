/** Parses the inline content of a page: citations, links and text. */
import { nameOf } from "../vault/layout.ts";

/** Matches `[^KEY-PASSAGE]`. Footnotes that a person wrote have another form, and are left alone. */
export const CITATION = /(?<!\\)\[\^([a-z\d]{6}-[a-z\d]{5})\]/g;
export const LINK = /(?<!\\)\[\[([^[\]|#\n]*?)(?:#[^[\]|\n]*?)?(?:\\?\|([^[\]\n]*))?\]\]/g;
export const CODE = /(?<![\\`])`[^`\n]+`/g;
const WEB_LINK = /(?<!\\)!?\[([^[\]\n]*)\]\((?:[^()\s]|\([^()\s]*\))*(?: "[^"\n]*")?\)/g;
const EMPHASIS =
  /(?<![\\\p{L}\p{N}*_])(\*{1,3}|_{1,3})(?=[^\s*_])([^*\n]{1,500}?)(?<=[^\s\\])\1(?![\p{L}\p{N}])/gu;
const ESCAPED = /\\([!-/:-@[-`{-~])/g;
/** Matches the inline characters that Markdown or Obsidian would treat as markup. */
const ACTIVE = /[\\`*[\]<$|^]|(?<![\p{L}\p{N}])[_#]|_(?![\p{L}\p{N}])|([%=~])(?=\1)|&(?=#?\w+;)/gu;

const UNVERIFIED = /\(unverified\)/i;
/**
 * Matches a position inside a word or number of normalised text. A final "s" is not counted, because it may
 * be a possessive whose apostrophe was removed.
 */
const INSIDE_WORD = /(?<=\p{Ll})(?!s\b)\p{Ll}|(?<=\d)[.,]?\d|(?<=\d[.,])\d/uy;

export interface Link {
  written: string;
  target: string;
  /** What a reader sees. */
  words: string;
}

export function citationsIn(markdown: string): string[] {
  return [...new Set([...markdown.matchAll(CITATION)].map(([, citation]) => citation))];
}

export function cite(citations: string[]): string {
  return citations.map((citation) => `[^${citation}]`).join("");
}

export function linksIn(markdown: string): Link[] {
  return [...markdown.replace(CODE, "").matchAll(LINK)].map(([written, target, words]) => ({
    written,
    target: target.trim().replace(/\.md$/, ""),
    words: words ?? nameOf(target),
  }));
}

/** Links by the full path, because a source's original, text and page all have the same name. */
export function linkTo(path: string, words = nameOf(path)): string {
  return `[[${path.replace(/\.md$/, "")}|${words.replace(/[[\]|<>\n]/g, " ")}]]`;
}

/** Strips inline markup, leaving the text that a reader sees. */
export function plain(markdown: string): string {
  return markdown
    .replace(CITATION, "")
    .replace(CODE, (code) => asText(code.slice(1, -1)))
    .replace(LINK, (_, target, words) => words ?? nameOf(target))
    .replace(WEB_LINK, "$1")
    .replace(EMPHASIS, "$2")
    .replace(ESCAPED, "$1")
    .trim();
}

/** Escapes a text so that Markdown shows it literally. */
export function asText(text: string): string {
  return text.replace(ACTIVE, "\\$&");
}

/** Whether a sentence carries the label "(unverified)". */
export function isMarked(text: string): boolean {
  return UNVERIFIED.test(text);
}

/** Normalises a text for comparison: case, spacing, markup, quotation marks and kinds of dash. */
export function wordingOf(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/["'“”„‘’«»「」『』*_`\\]/g, "")
    .replace(/\p{Pd}/gu, "-")
    .replace(/\s+/g, " ")
    .trim();
}

/** Whether normalised text contains a quotation. Pieces separated by an ellipsis must appear in order. */
export function holdsQuotation(wording: string, quotation: string): boolean {
  const pieces = wordingOf(quotation)
    .split(/\[?\.\.\.\]?/)
    .map((piece) => piece.replace(/^[\s.,;:]+|[\s.,;:!?。，]+$/g, ""))
    .filter(Boolean);
  let position = 0;
  for (const piece of pieces) {
    position = indexOfWords(wording, piece, position);
    if (position < 0) return false;
    position += piece.length;
  }
  return pieces.length > 0;
}

/**
 * Like `indexOf`, but matches whole words only: "9 metres" is not in "49 metres", nor "safe" in "unsafe".
 * Scripts with no letter case match anywhere, since they may not separate their words.
 */
function indexOfWords(wording: string, words: string, from: number): number {
  const splits = (at: number): boolean => {
    INSIDE_WORD.lastIndex = at;
    return INSIDE_WORD.test(wording);
  };
  let at = wording.indexOf(words, from);
  while (at >= 0 && (splits(at) || splits(at + words.length))) at = wording.indexOf(words, at + 1);
  return at;
}
