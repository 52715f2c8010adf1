import { basename } from "node:path";
import * as z from "zod/mini";
import { readJsonFile } from "../files.ts";
import { type Dataset, resolveEvidence } from "./dataset.ts";

export const Row = z.object({
  _id: z.string(),
  question: z.string(),
  answer: z.string(),
  type: z.string(),
  supporting_facts: z.array(z.tuple([z.string(), z.number()])),
  context: z.array(z.tuple([z.string(), z.array(z.string())])),
});

/** One corpus: the paragraphs of all the questions, each title once, as plain notes headed by their titles. */
export async function readHotpotQa(path: string): Promise<Dataset> {
  const rows = await readJsonFile(path, z.array(Row), "a HotpotQA file");
  const paragraphs = new Map(rows.flatMap(({ context }) => context));
  // In the file's order a question's paragraphs would be neighbours, and ranking could profit from that.
  const messages = [...paragraphs]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([title, sentences]) => ({ ref: title, text: `${title}\n${sentences.join("")}` }));
  const questions = rows.map((row) => ({
    id: row._id,
    text: row.question,
    category: row.type,
    evidence: resolveEvidence(
      row.supporting_facts.map(([title]) => title),
      paragraphs,
    ),
    answer: row.answer,
  }));
  return { name: "hotpotqa", corpora: [{ name: basename(path, ".json"), messages, questions }] };
}
