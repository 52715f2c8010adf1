import { BethinkError } from "../../../core/errors.ts";
import { readFever } from "../../../formats/datasets/fever.ts";
import { readHotpotQa } from "../../../formats/datasets/hotpotqa.ts";
import type { OpenScratch } from "../scratch.ts";
import { type CheckedEnvironment, requireFile } from "./checked.ts";
import { localCorpus } from "./corpus.ts";
import { type Encyclopedia, encyclopediaEpisode, encyclopediaTools } from "./encyclopedia.ts";
import type { Task } from "./environment.ts";

interface Benchmark {
  instructions: string;
  answer: string;
  /** The examples use invented people and places, so that none can be a benchmark's question. */
  examples: string[];
  read(file: string): Promise<{ tasks: (Task & { gold: string })[]; pages: Map<string, string> }>;
}

export const BENCHMARKS: Record<string, Benchmark> = {
  hotpotqa: {
    instructions:
      "Answer the question from an encyclopedia. It usually takes two pages. The answer is a few words, or yes or no.",
    answer: "your answer",
    examples: [
      `Task: In which town was the builder of the Varnel Bridge born?
I need the bridge's builder first.
Action: search {"query": "Varnel Bridge"}
Result: Page: Varnel Bridge. The Varnel Bridge was built in 1871 by Ottilie Brask.
Action: search {"query": "Ottilie Brask"}
Result: Page: Ottilie Brask. Ottilie Brask was a civil engineer. (6 more sentences)
Action: lookup {"keyword": "born"}
Result: (1 of 1) She was born in Kelmsund in 1830.
Action: finish {"answer": "Kelmsund"}`,
    ],
    async read(file) {
      const [{ messages, questions }] = (await readHotpotQa(file)).corpora;
      return {
        tasks: questions.map(({ id, text, category, answer }) => ({
          id,
          text,
          group: category,
          gold: answer ?? "",
        })),
        pages: new Map(messages.map(({ ref, text }) => [ref, text.slice(ref.length + 1)])),
      };
    },
  },
  fever: {
    instructions:
      "Check the claim against an encyclopedia, and say whether what you find supports or refutes it.",
    answer: "one of the labels SUPPORTS, REFUTES and NOT ENOUGH INFO",
    examples: [
      `Task: The Varnel Bridge was built in the twentieth century.
Action: search {"query": "Varnel Bridge"}
Result: Page: Varnel Bridge. The Varnel Bridge was built in 1871 by Ottilie Brask.
1871 is in the nineteenth century.
Action: finish {"answer": "REFUTES"}`,
    ],
    async read(file) {
      const rows = await readFever(file);
      const sentences = rows.flatMap(({ evidence }) => evidence ?? []).sort();
      return {
        tasks: rows.map(({ id, claim, label }) => ({ id, text: claim, group: label, gold: label })),
        // These sentences have no title, so each is used as its own title.
        pages: new Map(sentences.map((sentence) => [sentence, ""])),
      };
    },
  },
};

/**
 * Builds a benchmark's environment. Its tools search the task file's text, or else the `live` encyclopedia.
 */
export function benchmarkEnvironment(
  name: string,
  openScratch: OpenScratch,
  live?: Encyclopedia,
): CheckedEnvironment {
  const { instructions, answer, examples, read } = BENCHMARKS[name];
  let encyclopedia: Encyclopedia;
  return {
    name,
    instructions,
    examples,
    tools: encyclopediaTools(answer),
    async tasks(file) {
      const { tasks, pages } = await read(requireFile(file, name));
      if (!live && tasks.length > 0 && pages.size === 0) {
        throw new BethinkError("invalid", `${file} holds no text to search. Give --wikipedia.`);
      }
      encyclopedia = live ?? localCorpus(pages, openScratch);
      return tasks;
    },
    start: (task: Task & { gold: string }) => encyclopediaEpisode(encyclopedia, task.gold),
    close: () => undefined,
  };
}
