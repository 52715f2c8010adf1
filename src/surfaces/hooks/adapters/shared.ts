/** What the hooks of several clients have in common. */
import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import { BethinkError } from "../../../core/errors.ts";
import { type Fields, isFields, textIn } from "../../../formats/imports/entry.ts";
import { decisionsIn } from "../../../formats/transcript.ts";
import type { Conversation, Happening, Output } from "../event.ts";

const TAIL_BYTES = 4_000_000;

export function conversation({ session_id: thread, cwd: folder }: Fields): Conversation {
  if (typeof thread === "string" && typeof folder === "string") return { thread, folder };
  throw new BethinkError("invalid", "The hook's input has no session_id and cwd.");
}

export function reply(hookEventName: string, { context, notice }: Output): object | undefined {
  const hookSpecificOutput = context ? { hookEventName, additionalContext: context } : undefined;
  return context || notice ? { hookSpecificOutput, systemMessage: notice } : undefined;
}

export function sessionStart({ source }: Fields): Happening {
  const isResumed = source === "resume" || source === "fork";
  return { type: "start", source: source === "compact" ? "compacted" : isResumed ? "resumed" : "new" };
}

export function finalReply(text: unknown): Happening {
  return { type: "said", said: [{ speaker: "assistant", text: textIn(text) }] };
}

/** The user's choices among the options of each question. `answerTo` gives a label, or a list of them. */
export function choices(asked: unknown, answerTo: (question: Fields, place: number) => unknown): Happening {
  const questions = Array.isArray(asked) ? asked.filter(isFields) : [];
  const answers = questions.map((each, place) => [each.question, [answerTo(each, place)].flat().join(", ")]);
  return { type: "said", said: decisionsIn({ questions, answers: Object.fromEntries(answers) }) };
}

/** The files that a patch in the format of OpenAI's `apply_patch` changes. */
export function patchedFiles(patch: unknown): Happening {
  const paths = textIn(patch).match(/(?<=^\*\*\* (?:Add|Update|Delete) File: ).+/gm);
  return { type: "edit", paths: paths ?? [] };
}

/** The fields of an object, or of its JSON. Anything else has none. */
export function fieldsOf(value: unknown): Fields {
  if (typeof value !== "string") return isFields(value) ? value : {};
  try {
    return value.startsWith("{") ? JSON.parse(value) : {};
  } catch {
    return {};
  }
}

/** The rows near the end of a JSON Lines file that contain a text. A row that is cut off has no fields. */
export function recentRows(path: unknown, containing: string): Fields[] {
  if (typeof path !== "string" || !existsSync(path)) return [];
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
    readSync(file, tail, { position: size - tail.length });
    const lines = tail.toString().split("\n");
    return lines.filter((line) => line.includes(containing)).map(fieldsOf);
  } finally {
    closeSync(file);
  }
}
