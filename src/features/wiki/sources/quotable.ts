import { splitSentences } from "../../../core/text/sentences.ts";

/** A stop that ends a word. The one in `docker build .` does not. */
const STOP = /\S[.!?。！？।؟]["'”’»」)]*$/;
const TARGET = String.raw`(?:\([^()\n]*\)|\[[^[\]\n]*\])`;
const IMAGE = new RegExp(String.raw`!\[[^[\]\n]*\]${TARGET}`, "g");
const LINKED_IMAGE = new RegExp(String.raw`\[${IMAGE.source}\]${TARGET}`, "g");
const LAYOUT_TAG =
  /(?<!`)(?:<\/?(?:img|a|p|div|span|br|hr|picture|source|center|h[1-6]|details|summary)\b[^<>]*>|<!--[^<>]*-->)|^\[[^\]\n]+\]: \S+$/gim;

/**
 * The sentences of a source's passage. Its paragraphs are already unwrapped, so the lines that remain are mostly
 * commands or records, and each stands by itself.
 */
export function splitQuotable(text: string): string[] {
  return splitSentences(text).flatMap(({ start, end }) => {
    const sentence = text.slice(start, end);
    const lines = sentence.split("\n").map((line) => line.trim());
    const isWrapped = STOP.test(sentence) && lines.slice(1).every((line) => /^\p{Ll}/u.test(line));
    return isWrapped ? [sentence] : lines;
  });
}

/** Whether a passage asks a question, or introduces what follows it. */
export function isLeadIn(text: string): boolean {
  return /[?？:：][*_"”)]*\s*$/.test(text);
}

/** Takes out images, badges with their links, and the HTML tags that only lay out a README. */
export function withoutImages(markdown: string): string {
  return markdown.replace(LINKED_IMAGE, "").replace(IMAGE, "").replace(LAYOUT_TAG, "");
}
