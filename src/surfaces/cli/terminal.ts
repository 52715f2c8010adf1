/** Results go to stdout, and all else to stderr. No text from outside reaches either as a control code. */

import type { Render, Wrap } from "../../display/terminal.ts";
import { escapeControls, paint } from "../../display/terminal.ts";

const WIDEST = 100;

let statusShown = false;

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

export async function print<Result>(result: Result, render: Render<Result>, json = false): Promise<void> {
  const text = json
    ? escapeControls(JSON.stringify(result, null, process.stdout.isTTY ? 2 : 0))
    : await render(harmlessCopy(result), await loadWrap());
  clearStatus();
  if (text !== "") process.stdout.write(`${text}\n`);
}

function harmlessCopy<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value), (_key, part) =>
    typeof part === "string" ? escapeControls(part) : part,
  );
}

export function notify(...notices: string[]): void {
  clearStatus();
  for (const notice of notices)
    process.stderr.write(`${paint("yellow", escapeControls(notice), process.stderr)}\n`);
}

export function complain(problem: string): void {
  clearStatus();
  process.stderr.write(`${paint("red", "error:", process.stderr)} ${escapeControls(problem)}\n`);
}

/** Shows a line on a terminal's stderr until the next one, or any other output, takes its place. */
export function showStatus(line: string): void {
  process.stderr.write(`\r${escapeControls(line).slice(0, (process.stderr.columns || WIDEST) - 1)}\x1b[K`);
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
    lines.on("close", () => resolve("")).question(escapeControls(question), resolve);
  }).finally(() => lines.close());
}
