import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { MULTILINGUAL_EMBEDDER } from "../../src/models/local/names.ts";
import { Cache, DEFAULT_CACHE } from "../harness/cache.ts";
import { ROOT } from "../harness/product.ts";
import { markdownTable, rewriteBlocks } from "../report/document.ts";
import { ablate, groupsIn } from "./ablation.ts";
import { searchCases } from "./cases.ts";
import { readChanges } from "./changes.ts";
import { FOLDS, loadSubjects } from "./corpora.ts";
import { readHistories, readTopicSentences } from "./histories.ts";
import { cachedEmbedder, cachedModels } from "./models.ts";
import { columnsOf, measure, trainerFor } from "./ranking.ts";
import { CLASSIFIER_FOLDS, sentencesFrom } from "./sentences.ts";
import {
  coefficientsFrom,
  fitClassifiers,
  fitLinks,
  fitRelevance,
  rerankCases,
  unaskedTable,
} from "./stages.ts";

const OWN_TEXT = join(ROOT, "bench/histories");
const PAGES = ["ranking.md", "notes.md", "benchmarks.md"];

interface Options {
  cache: string;
  write?: boolean;
  ablate?: boolean;
}

await new Command("npm run bench:fit --")
  .description("Fits the classifiers, links, ranking and relevance, and measures each on held-out folds.")
  .argument("<data>", "the folder of the data sets, laid out as docs/benchmarks.md says")
  .option("--cache <folder>", "for the models' outputs", DEFAULT_CACHE)
  .option("--ablate", "also measure what each group of signals is worth")
  .option("--write", "rewrite src/recall/coefficients and the tables in docs")
  .action(async (data: string, options: Options) => {
    const cache = new Cache(resolve(options.cache));
    await refit(resolve(data), cache, options).finally(() => cache.close());
  })
  .parseAsync();

async function refit(data: string, cache: Cache, options: Options): Promise<void> {
  const { embedder: english, reranker, folder } = await cachedModels(cache);
  const multilingual = await cachedEmbedder(MULTILINGUAL_EMBEDDER, folder);
  const [long, supplied] = [join(OWN_TEXT, "long"), join(data, "histories")].map(readHistories);
  const training = [...readHistories(join(OWN_TEXT, "training")), ...readChanges(join(OWN_TEXT, "changes"))];

  const sentences = sentencesFrom(training, readTopicSentences(join(OWN_TEXT, "topics")));
  const classifiers = await fitClassifiers(sentences, [english, multilingual], cache);
  const coefficients = classifiers.map(coefficientsFrom);
  const subjects = await loadSubjects({
    data,
    training,
    long,
    supplied,
    english,
    multilingual,
    coefficients,
  });
  console.error("Fitting links");
  const links = await fitLinks(subjects);

  console.error("Fitting the ranking");
  const embedded = subjects.filter(({ store }) => store.embedder);
  const fastCases = await searchCases(
    subjects.filter(({ set, store }) => !store.embedder || !set.label.startsWith("Training h")),
    "fast",
  );
  const normalCases = await searchCases(embedded, "normal");
  const trainNormal = trainerFor(normalCases);
  const fast = { cases: fastCases, trained: trainerFor(fastCases)() };
  const normal = { cases: normalCases, trained: trainNormal() };
  const deepCases = await rerankCases(
    normalCases.filter(({ question, subject }) => question.isMeasured && subject.set.depth),
    normal.trained,
    reranker,
  );
  const trainDeep = trainerFor(deepCases);
  const deep = { cases: deepCases, trained: trainDeep() };
  console.error("Fitting relevance");
  const { table: calibration, ...networks } = fitRelevance(subjects, fast, normal);

  const columns = columnsOf(normalCases);
  const figures: Map<string, number>[] = [];
  for (const { cases, trained } of [fast, normal, deep]) {
    const measured = await measure(cases, trained);
    figures.push(new Map(columnsOf(cases).map((column, place) => [column, measured[place]])));
  }
  const tables: Record<string, string[][]> = {
    efforts: [
      ["Data", "`fast`", "`normal`", "`deep`"],
      ...columns.map((column) => [column, ...figures.map((each) => each.get(column)?.toFixed(3) ?? "")]),
    ],
    links: links.table,
    calibration,
    "unasked-held-out": await unaskedTable(subjects),
  };
  if (options.ablate) {
    const deepOnly = groupsIn(deep.trained).filter((group) => !groupsIn(normal.trained).includes(group));
    tables.ablation = [
      ["Without", ...columns],
      ...(await ablate(groupsIn(normal.trained), normalCases, normal.trained, trainNormal)),
      ...(await ablate(deepOnly, deepCases, deep.trained, trainDeep)),
    ];
  }

  const blocks = Object.fromEntries(
    Object.entries(tables).map(([name, table]) => [name, markdownTable(table)]),
  );
  console.log(Object.values(blocks).join("\n\n"));
  if (!options.write) return;
  const { words, embedders } = classifiers[CLASSIFIER_FOLDS];
  const weights = { fast: fast.trained[FOLDS], normal: normal.trained[FOLDS], deep: deep.trained[FOLDS] };
  writeCoefficients("words", `{"features":${lineByLine(words)}}`);
  writeCoefficients("embedders", lineByLine(embedders));
  writeCoefficients("networks", lineByLine({ links: links.network, ...networks }));
  writeCoefficients("weights", JSON.stringify(weights, null, 2));
  for (const page of PAGES) rewriteBlocks(join(ROOT, "docs", page), blocks);
  execFileSync("npx", ["biome", "format", "--write", "docs"], { cwd: ROOT });
}

/** JSON in which each top-level entry takes one line. */
function lineByLine(value: object): string {
  const lines = Object.entries(value).map(([key, part]) => `${JSON.stringify(key)}:${JSON.stringify(part)}`);
  return `{\n${lines.join(",\n")}\n}`;
}

function writeCoefficients(name: string, json: string): void {
  writeFileSync(join(ROOT, "src/recall/coefficients", `${name}.json`), `${json}\n`);
}
