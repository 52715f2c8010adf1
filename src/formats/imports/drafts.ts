/** The documents that a chat's assistant writes beside it: Claude's artifacts and files, and ChatGPT's canvases. */
import { runInNewContext } from "node:vm";
import { type Fields, isFields } from "./entry.ts";

/** A canvas's edit is a regular expression, which could otherwise run for ever. */
const EDIT_MS = 500;

/** A document as its last edit left it. */
export interface Draft<Turn> {
  id: string;
  title?: string;
  text: string;
  /** The turn that last changed it. */
  turn: Turn;
}

/** `turns` are a conversation's messages, oldest first, each with its content blocks. */
export function findArtifacts<Turn>(turns: [Turn, unknown][]): Draft<Turn>[] {
  const drafts = new Map<string, Draft<Turn>>();
  for (const [turn, blocks] of turns) {
    for (const { type, name, input } of Array.isArray(blocks) ? blocks.filter(isFields) : []) {
      if (type !== "tool_use" || !/^(artifacts|create_file|str_replace)$/.test(`${name}`) || !isFields(input))
        continue;
      const id = String(input.id ?? input.path ?? input.title);
      const earlier = drafts.get(id);
      const text = input.content ?? input.file_text ?? (earlier && replaceText(earlier.text, input));
      const title = input.title ?? input.path ?? earlier?.title;
      if (typeof text === "string")
        drafts.set(id, { id, title: title ? String(title) : undefined, text, turn });
    }
  }
  return [...drafts.values()];
}

function replaceText(text: string, { old_str: old, new_str: replacement = "" }: Fields): string {
  return typeof old === "string" ? text.replace(old, () => String(replacement)) : text;
}

/** `calls` are the ids and JSON texts of a conversation's calls to the canvas. An update is for the latest canvas. */
export function findCanvases(calls: [string, string][]): { drafts: Draft<string>[]; unread: number } {
  const drafts: Draft<string>[] = [];
  let unread = 0;
  for (const [turn, json] of calls) {
    try {
      const { name, content, updates } = JSON.parse(json);
      const latest = drafts[drafts.length - 1];
      if (typeof content === "string") drafts.push({ id: turn, title: name, text: content, turn });
      else Object.assign(latest, { text: updates.reduce(applyUpdate, latest.text), turn });
    } catch {
      unread++;
    }
  }
  return { drafts, unread };
}

/** The pattern and its replacement are written for Python. The pattern `.*` rewrites the whole text. */
function applyUpdate(text: string, { pattern, replacement, multiple }: Fields): string {
  if (typeof pattern !== "string" || typeof replacement !== "string") throw new Error("It is not an update.");
  if (pattern === ".*") return replacement;
  const search = new RegExp(pattern.replace(/^\(\?[sm]+\)/, ""), multiple ? "gms" : "ms");
  const template = replacement
    .replaceAll("$", "$$$$")
    .replace(/\\(?:g<(\d+)>|(\d)|([n\\]))/g, (_escape, named, digit, character) =>
      character ? (character === "n" ? "\n" : character) : `$${Number(named ?? digit) || "&"}`,
    );
  return runInNewContext("text.replace(search, template)", { text, search, template }, { timeout: EDIT_MS });
}
