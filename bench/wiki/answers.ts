/**
 * How often `wiki search` finds a question's answer, with no chat model. The articles of a data set in SQuAD's format
 * are joined into a few long sources: `npx tsx bench/wiki/answers.ts FILE.json [SOURCES] [--no-headings]`.
 */
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chunksOf } from "../../src/core/batches.ts";
import { open } from "../../src/index.ts";

const RESULTS = 5;

interface Article {
  title: string;
  paragraphs: { context: string; qas: { question: string; answers: { text: string }[] }[] }[];
}

const [file, count = "4", flag] = process.argv.slice(2);
const articles: Article[] = JSON.parse(readFileSync(file, "utf8")).data;
const asMarkdown = ({ title, paragraphs }: Article): string[] => [
  ...(flag === "--no-headings" ? [] : [`## ${title.replaceAll("_", " ")}`]),
  ...paragraphs.map(({ context }) => context),
];
const texts = [...chunksOf(articles, Math.ceil(articles.length / Number(count)))].map((some, place) => ({
  name: `Handbook ${place + 1}`,
  text: [`# Handbook ${place + 1}`, ...some.flatMap(asMarkdown)].join("\n\n"),
}));

const folder = mkdtempSync(join(tmpdir(), "bethink-answers-"));
const store = await open({ path: join(folder, "memory.db") });
try {
  const wiki = store.scope("bench").wiki(join(folder, "vault"));
  await wiki.init();
  await wiki.add({ texts });
  await wiki.compile();
  const questions = articles.flatMap(({ paragraphs }) => paragraphs.flatMap(({ qas }) => qas));
  const flatten = (text: string): string => text.replace(/\s+/g, " ");
  let answered = 0;
  for (const { question, answers } of questions) {
    const { items } = await wiki.search(question, { limit: RESULTS });
    if (items.some((item) => answers.some(({ text }) => flatten(item.text).includes(flatten(text)))))
      answered++;
  }
  const share = (answered / questions.length).toFixed(3);
  console.log(`${answered} of ${questions.length} answers (${share}) are in the first ${RESULTS} results.`);
  console.log((await wiki.pages()).map(({ title }) => title).join(", "));
} finally {
  await store.close();
  rmSync(folder, { recursive: true, force: true });
}
