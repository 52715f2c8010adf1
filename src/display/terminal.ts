/** The pieces that results are laid out with for a terminal. */
import { styleText } from "node:util";
import { columns } from "../core/text/columns.ts";

export type Style = Parameters<typeof styleText>[0];

/** Lays out a paragraph under an indent. */
export type Wrap = (text: string, indent?: number) => string;

/** Turns a result into text for a person. Every string in the result has been escaped by then. */
export type Render<Result> = (result: Result, wrap: Wrap) => string | Promise<string>;

/** The indent of text under its heading. */
export const INDENT = 4;

/** Control codes but for tab and line feed, and the marks that reorder text. */
const CONTROLS = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out the characters that a terminal would act on. JSON stays JSON of the same value. */
export function escapeControls(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(CONTROLS, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const colours = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return colours ? styleText(style, text, { stream }) : text;
}

/** Labels and values in two columns. A row with no value is left out. */
export function renderFields(fields: Record<string, string | false | null | undefined>): string {
  const rows = Object.entries(fields).filter(([, value]) => value);
  const width = Math.max(...rows.map(([label]) => label.length));
  return rows.map(([label, value]) => `${paint("dim", label.padEnd(width))}  ${value}`).join("\n");
}

/** Rows under a heading, each column as wide as its widest cell. */
export function renderTable(heads: string[], rows: string[][]): string {
  const [head, ...lines] = columns([heads, ...rows]);
  return [paint("dim", head), ...lines].join("\n");
}
