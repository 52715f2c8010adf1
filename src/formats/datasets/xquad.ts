import { basename } from "node:path";
import * as z from "zod/mini";
import { readJsonFile } from "../files.ts";
import type { Dataset } from "./dataset.ts";

const Paragraph = z.object({
  context: z.string(),
  qas: z.array(
    z.object({ id: z.string(), question: z.string(), answers: z.array(z.object({ text: z.string() })) }),
  ),
});

const File = z.object({ data: z.array(z.object({ title: z.string(), paragraphs: z.array(Paragraph) })) });

/** One corpus: the paragraphs of one language, as plain notes. A question's evidence is its own paragraph. */
export async function readXquad(path: string): Promise<Dataset> {
  const { data } = await readJsonFile(path, File, "an XQuAD file");
  const name = basename(path, ".json");
  const paragraphs = data.flatMap(({ title, paragraphs }) =>
    paragraphs.map((paragraph, index) => ({ ref: `${title}/${index}`, ...paragraph })),
  );
  const messages = paragraphs.map(({ ref, context }) => ({ ref, text: context }));
  const questions = paragraphs.flatMap(({ ref, qas }) =>
    qas.map(({ id, question, answers }) => ({
      id,
      text: question,
      category: name,
      evidence: [ref],
      answer: answers.at(0)?.text ?? null,
    })),
  );
  return { name: "xquad", corpora: [{ name, messages, questions }] };
}
