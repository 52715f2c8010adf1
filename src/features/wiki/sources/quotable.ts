import { splitSentences } from "../../../core/text/sentences.ts";

/** A stop that ends a word. The one in `docker build .` does not. */
const STOP = /\S[.!?。！？।؟]["'”’»」)]*$/;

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
