/** Results go to stdout, and all else to stderr. No text from outside reaches either as a control code. */
import { styleText } from "node:util";

export type Style = Parameters<typeof styleText>[0];

const WIDEST = 100;
/** Control codes but for tab and line feed, and the marks that reorder text. */
const CONTROLS = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

let statusShown = false;

/** Spells out what a terminal would act on. JSON stays JSON of the same value. */
export function harmless(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(CONTROLS, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const colours = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return colours ? styleText(style, text, { stream }) : text;
}

/** Lays out a paragraph under an indent. */
export type Wrap = (text: string, indent?: number) => string;

/** Lines are broken only for a terminal, so that a pipe gets them whole. */
async function loadWrap(): Promise<Wrap> {
  const { isTTY, columns } = process.stdout;
  const breakLines = isTTY ? (await import("wrap-ansi")).default : (text: string) => text;
  const width = Math.min(columns || WIDEST, WIDEST);
  return (text, indent = 0) =>
    text
      .split("\n")
      .map((line) => {
        const margin = " ".repeat(indent) + line.slice(0, line.length - line.trimStart().length);
        const broken = breakLines(line.trimStart(), Math.max(width - margin.length, 20), { hard: true });
        return margin + broken.replaceAll("\n", `\n${margin}`);
      })
      .join("\n");
}

/** Words a result for a person. Every string in the result is harmless by then. */
export type Render<Result> = (result: Result, wrap: Wrap) => string;

export async function print<Result>(result: Result, render: Render<Result>, json = false): Promise<void> {
  const text = json
    ? harmless(JSON.stringify(result, null, process.stdout.isTTY ? 2 : 0))
    : render(harmlessCopy(result), await loadWrap());
  clearStatus();
  if (text !== "") process.stdout.write(`${text}\n`);
}

function harmlessCopy<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value), (_key, part) =>
    typeof part === "string" ? harmless(part) : part,
  );
}

export function notify(...notices: string[]): void {
  clearStatus();
  for (const notice of notices)
    process.stderr.write(`${paint("yellow", harmless(notice), process.stderr)}\n`);
}

export function complain(problem: string): void {
  clearStatus();
  process.stderr.write(`${paint("red", "error:", process.stderr)} ${harmless(problem)}\n`);
}

/** Shows a line on a terminal's stderr until the next one, or any other output, takes its place. */
export function showStatus(line: string): void {
  process.stderr.write(`\r${harmless(line).slice(0, (process.stderr.columns || WIDEST) - 1)}\x1b[K`);
  statusShown = true;
}

export function clearStatus(): void {
  if (statusShown) process.stderr.write("\r\x1b[K");
  statusShown = false;
}

/** One line of JSON on stderr, for a process that runs unattended. */
export function log(entry: Record<string, unknown>): void {
  process.stderr.write(`${JSON.stringify({ time: new Date().toISOString(), ...entry })}\n`);
}

/** Ctrl-C and Ctrl-D give the empty answer. */
export async function ask(question: string): Promise<string> {
  const { createInterface } = await import("node:readline");
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise<string>((resolve) => {
    lines.on("close", () => resolve("")).question(harmless(question), resolve);
  }).finally(() => lines.close());
}
