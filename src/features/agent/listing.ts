/** Memories as `retrieve_memory` shows them: a line each, so that a filter can take one and leave the rest. */
import { asData } from "../../core/prompt.ts";

export interface Listed {
  id: string;
  text: string;
  at?: string;
  speaker?: string | null;
  outdatedBy?: { at: string; text: string };
}

const TAG = "memories";
const LABEL = /^\[\S+\] (?:\(\d{4}-\d\d-\d\d\) )?/;

export function lineOf({ id, text, at, speaker, outdatedBy }: Listed): string {
  const day = at === undefined ? "" : `(${at.slice(0, 10)}) `;
  const change = outdatedBy ? ` (outdated on ${outdatedBy.at.slice(0, 10)} by: ${outdatedBy.text})` : "";
  return `[${id}] ${day}${speaker ? `${speaker}: ` : ""}${text}${change}`.replace(/\s+/g, " ");
}

export function listing(lines: string[]): string {
  return asData(TAG, lines.join("\n"));
}

/** Returns a listing's lines, or undefined if the text is not a listing. */
export function linesIn(text: string): string[] | undefined {
  return text.startsWith(`<${TAG}>\n`) ? text.split("\n").filter((line) => LABEL.test(line)) : undefined;
}

export function withoutLabel(line: string): string {
  return line.replace(LABEL, "");
}
