import { BethinkError } from "../../core/errors.ts";

export type DocumentFormat = "markdown" | "text" | "html" | "pdf" | "docx" | "subtitles";

/** The text from `start` to the next mark is at this place in the original: "p. 3", or "12:05". */
export interface Mark {
  start: number;
  label: string;
}

export interface Document {
  title: string;
  format: DocumentFormat;
  /** Light Markdown: blocks parted by blank lines, and no line break inside a paragraph. */
  text: string;
  /** In order of `start`. Empty where the format has neither pages nor times. */
  marks: Mark[];
  /** What could not be read, if the rest could. */
  notice?: string;
}

export interface Origin {
  /** The file's name or path. Errors repeat it. */
  name: string;
  /** A Content-Type, with its charset if it has one. */
  mediaType?: string;
}

export interface Reading {
  title?: string;
  text: string;
  marks?: Mark[];
  notice?: string;
}

export type DocumentReader = (bytes: Uint8Array, from: Origin) => Reading | Promise<Reading>;

export function refusal(from: Origin, problem: string, cause?: unknown): BethinkError {
  return new BethinkError("invalid", `${from.name} ${problem}`, { cause });
}

/** Joins pieces of text, with a mark wherever the label changes. */
export function joinMarked(pieces: { text: string; label: string }[]): { text: string; marks: Mark[] } {
  const marks: Mark[] = [];
  let text = "";
  for (const piece of pieces) {
    const start = text.length + piece.text.length - piece.text.trimStart().length;
    if (piece.label !== marks.at(-1)?.label) marks.push({ start, label: piece.label });
    text += piece.text;
  }
  return { text, marks };
}
