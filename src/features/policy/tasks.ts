import * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { splitSentences } from "../../core/text/sentences.ts";
import { validate } from "../../core/validate.ts";
import { Row } from "../../formats/datasets/hotpotqa.ts";
import { readJsonFile, readJsonLinesFile } from "../../formats/files.ts";

const texts = z.array(z.string());

/** What arrives, what is asked afterwards, and the labels that only the reward reads. */
export const Task = z.object({
  pieces: z.array(z.object({ title: z.string(), sentences: texts })),
  question: z.string(),
  answer: z.nullable(z.string()),
  /** The sentences that the question needs, and those that a later one makes untrue, in `noteOf` form. */
  facts: texts,
  stale: texts,
});
export type Task = z.output<typeof Task>;

const words = z.string().check(z.regex(/\S/, "must not be empty"));
const HotpotQaRow = z.pick(Row, { question: true, answer: true, context: true, supporting_facts: true });
const OwnRow = z.object({
  pieces: z.array(z.union([z.string(), z.object({ title: z.optional(z.string()), text: z.string() })])),
  question: words,
  answer: z.optional(z.union([z.string(), z.number()])),
  facts: z.array(words),
  stale: z.optional(z.array(words)),
});

/** Prefixes a sentence with its title for storage, so that "He was born in 1949" keeps its subject. */
export function noteOf(title: string, sentence: string): string {
  return title === "" ? sentence : `${title}: ${sentence}`;
}

/** A JSON array, or a .jsonl file, whose rows are HotpotQA's or the user's own. */
export async function readTasks(path: string): Promise<Task[]> {
  const tasks: Task[] = [];
  if (/\.(?:jsonl|ndjson)$/i.test(path)) {
    for await (const { line, value } of readJsonLinesFile(path))
      tasks.push(parseTask(value, `${path} line ${line}`));
  } else {
    const rows = await readJsonFile(
      path,
      z.array(z.unknown()),
      "a JSON array of tasks (name JSON Lines .jsonl)",
    );
    for (const [place, row] of rows.entries()) tasks.push(parseTask(row, `${path} task ${place + 1}`));
  }
  if (tasks.length === 0) throw new BethinkError("invalid", `${path} holds no task.`);
  return tasks;
}

function parseTask(row: unknown, where: string): Task {
  const task = Object.hasOwn(Object(row), "supporting_facts")
    ? fromHotpotQa(validate(HotpotQaRow, row, where))
    : fromOwn(validate(OwnRow, row, where), where);
  if (task.facts.length === 0)
    throw new BethinkError("invalid", `${where} names no fact that its text holds.`);
  if (task.pieces.flatMap(({ sentences }) => sentences).length > LIMITS.taskSentences)
    throw new BethinkError("invalid", `${where} has more than ${LIMITS.taskSentences} sentences.`);
  return task;
}

function fromHotpotQa({ question, answer, context, supporting_facts }: z.output<typeof HotpotQaRow>): Task {
  const paragraphs = new Map(context);
  // A few of the official labels point past the end of their paragraph.
  const facts = supporting_facts.flatMap(([title, place]) => {
    const sentence = tidy(paragraphs.get(title)?.[place] ?? "");
    return sentence === "" ? [] : noteOf(tidy(title), sentence);
  });
  const pieces = context.map(([title, all]) => ({
    title: tidy(title),
    sentences: all.map(tidy).filter(Boolean),
  }));
  return { pieces, question: tidy(question), answer, facts: [...new Set(facts)], stale: [] };
}

function fromOwn(row: z.output<typeof OwnRow>, where: string): Task {
  const pieces = row.pieces.map((piece) => {
    const { title = "", text } = typeof piece === "string" ? { text: piece } : piece;
    return { title: tidy(title), sentences: sentencesIn(text) };
  });
  const resolve = (quotes: string[]): string[] => [
    ...new Set(quotes.flatMap((quote) => quoted(pieces, tidy(quote), where))),
  ];
  const answer = row.answer === undefined ? null : String(row.answer);
  return {
    pieces,
    question: tidy(row.question),
    answer,
    facts: resolve(row.facts),
    stale: resolve(row.stale ?? []),
  };
}

/** Returns the sentences that the first occurrence of a quotation overlaps. */
function quoted(pieces: Task["pieces"], quote: string, where: string): string[] {
  for (const { title, sentences } of pieces) {
    const start = sentences.join(" ").indexOf(quote);
    if (start < 0) continue;
    let end = -1;
    return sentences.flatMap((sentence) => {
      end += sentence.length + 1;
      return end > start && end - sentence.length < start + quote.length ? noteOf(title, sentence) : [];
    });
  }
  throw new BethinkError("invalid", `${where}: no piece holds the words ${JSON.stringify(quote)}.`);
}

export function sentencesIn(text: string): string[] {
  return splitSentences(text).map(({ start, end }) => tidy(text.slice(start, end)));
}

export function tidy(text: string): string {
  return text.toWellFormed().replace(/\s+/g, " ").trim();
}
