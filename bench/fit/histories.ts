/** Reads the labelled histories and the sentences by topic, whose formats `bench/histories/README.md` gives. */
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Span } from "../../src/core/memory.ts";
import { DAY } from "../../src/core/text/dates.ts";

/** Histories end on the day before this, and are asked about on it. */
export const NOW = "2027-01-01T09:00:00Z";
const MINUTE = 60_000;

export interface Turn {
  /** Its label, or else its number. */
  ref: string;
  text: string;
  speaker: string | null;
  thread: string | null;
  kind: string;
  at: string;
  /** Where the labelled statement lies. */
  span?: Span;
}

export interface Prompt {
  kind: string;
  need: string[];
  fine: string[];
  /** The user's and the assistant's in turn. The last is the prompt. */
  turns: string[];
}

export interface History {
  name: string;
  /** The start of its name: `code`, `chat`, `saved` and so on. */
  genre: string;
  isEnglish: boolean;
  turns: Turn[];
  prompts: Prompt[];
  standing: string[];
  passing: string[];
  /** By the label of a statement, that of the one that replaced it. */
  replacedBy: Map<string, string>;
}

export interface TopicSentence {
  topic: string;
  /** S, C, R, N or G. */
  role: string;
  text: string;
}

export function readHistories(folder: string): History[] {
  return textFilesIn(folder).map((file) =>
    parseHistory(
      basename(file, ".txt"),
      linesOf(file).map((line) => line.replaceAll("\\n", "\n")),
    ),
  );
}

export function parseHistory(name: string, lines: string[]): History {
  const listed = (word: string): string[] =>
    lines.filter((line) => line.startsWith(`${word} `)).flatMap((line) => labelsIn(line).slice(1));
  const genre = name.split("-")[0];
  return {
    name,
    genre,
    isEnglish: !/^\w+-(?:de|es|fr|ja|pt|ru|zh)-/.test(name),
    turns: turnsIn(lines, genre === "saved"),
    prompts: lines.filter((line) => line.startsWith("?")).map(promptIn),
    standing: listed("STANDING"),
    passing: listed("PASSING"),
    replacedBy: new Map(listed("REPLACED").map((pair) => pair.split(">") as [string, string])),
  };
}

/** The lines of a notebook were `saved` one by one, so they have no speaker and no thread. */
function turnsIn(lines: string[], saved: boolean): Turn[] {
  const days = lines.filter((line) => line.startsWith("#")).map((line) => Number.parseInt(line.slice(1), 10));
  const start = Date.parse(NOW) - ((days.at(-1) ?? 0) + 1) * DAY;
  const turns: Turn[] = [];
  let [conversation, time] = [-1, 0];
  for (const line of lines) {
    if (line.startsWith("#")) time = Math.max(start + days[++conversation] * DAY, time + 60 * MINUTE);
    const [, who, label, marked] = /^([UA])(?::(\S+))? (.*)/s.exec(line) ?? [];
    if (!who) continue;
    time += 2 * MINUTE;
    turns.push({
      ref: label ?? String(turns.length),
      text: label ? marked.replace(/\{\{(.*?)\}\}/s, "$1") : marked,
      speaker: saved ? null : who === "U" ? "user" : "assistant",
      thread: saved ? null : String(conversation),
      kind: saved ? "note" : "message",
      at: new Date(time).toISOString(),
      span: label
        ? { start: marked.indexOf("{{"), end: marked.indexOf("}}", marked.indexOf("{{")) - 2 }
        : undefined,
    });
  }
  return turns;
}

function promptIn(line: string): Prompt {
  const [kind, need, fine, ...text] = line.slice(1).split("|");
  const turns = text
    .join("|")
    .split(" >> ")
    .map((turn) => turn.trim());
  return { kind: kind.trim(), need: labelsIn(need), fine: labelsIn(fine), turns };
}

/** The labels of the statements that replaced this one, in order. */
export function successorsOf({ replacedBy }: History, label: string): string[] {
  const later: string[] = [];
  for (let next = replacedBy.get(label); next; next = replacedBy.get(next)) later.push(next);
  return later;
}

export function readTopicSentences(folder: string): TopicSentence[] {
  return linesByHeading(folder).map(({ heading, line }) => ({
    topic: labelsIn(heading)[0],
    role: line[0],
    text: line.slice(2),
  }));
}

export function linesByHeading(folder: string): { heading: string; line: string }[] {
  let heading = "";
  return textFilesIn(folder)
    .flatMap(linesOf)
    .flatMap((line) => {
      if (!line.startsWith("#")) return { heading, line };
      heading = line.slice(1).trim();
      return [];
    });
}

function textFilesIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith(".txt"))
    .sort()
    .map((name) => join(folder, name));
}

function linesOf(file: string): string[] {
  return readFileSync(file, "utf8")
    .split("\n")
    .filter((line) => line.trim() !== "");
}

function labelsIn(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}

export function newestOf(history: History, label: string): string {
  const next = history.replacedBy.get(label);
  return next ? newestOf(history, next) : label;
}
