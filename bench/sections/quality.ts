import { join } from "node:path";
import { evaluateBenchmark } from "../../src/features/eval/operations/recall.ts";
import type { Report } from "../../src/features/eval/report.ts";
import { OWNER } from "../../src/operations/caller.ts";
import { callAs, type InputOf } from "../../src/operations/operation.ts";
import { loadConfig } from "../../src/services/config.ts";
import { openServices } from "../../src/services/services.ts";
import { cachedModels } from "../fit/models.ts";
import { LOCOMO_FILE } from "../harness/corpus.ts";
import type { Workshop } from "../harness/workshop.ts";
import type { Verdict } from "../report/findings.ts";
import { plotRecall } from "../report/plot.ts";
import type { Section } from "./section.ts";

const BUDGETS = [250, 500, 1000, 2000, 4000, 8000];
const MEASURES = ["recall@5", "recall@10", "context@2000"];

const RUNS = {
  LoCoMo: { dataset: "locomo", path: LOCOMO_FILE, budgets: BUDGETS },
  "LoCoMo, `deep`": { dataset: "locomo", path: LOCOMO_FILE, effort: "deep" },
  BEAM: { dataset: "beam", path: "beam" },
  HotpotQA: { dataset: "hotpotqa", path: "hotpotqa/test.json" },
  "XQuAD, English": { dataset: "xquad", path: "xquad/xquad.en.json" },
  "XQuAD, Chinese": { dataset: "xquad", path: "xquad/xquad.zh.json" },
} satisfies Record<string, InputOf<typeof evaluateBenchmark>>;

type Run = keyof typeof RUNS;
/** By system, then by measure. */
type Scores = Report["overall"]["systems"];

const TARGETS: [title: string, run: Run, measure: string, target: number][] = [
  ["LoCoMo evidence recall@10, `normal`", "LoCoMo", "recall@10", 0.82],
  ["The same, `deep`", "LoCoMo, `deep`", "recall@10", 0.86],
  ["LoCoMo evidence within a 2,000-token `context`, `normal`", "LoCoMo", "context@2000", 0.92],
  ["LoCoMo by Zikkaron's looser measure, `deep`", "LoCoMo, `deep`", "pair-hit@10", 0.945],
  ["BEAM evidence recall@10, by message, `normal`", "BEAM", "recall@10", 0.65],
];

export const quality: Section = async (workshop) => async () => {
  const entries = await evaluateAll(workshop);
  const scores = Object.fromEntries(entries) as Record<Run, Scores>;
  const rows = entries.flatMap(([run, systems]) =>
    Object.entries(systems).map(([system, measures]) => [
      run,
      system,
      ...MEASURES.map((measure) => measures[measure].mean.toFixed(3)),
      String(measures[MEASURES[0]].count),
    ]),
  );
  const curve = (system: string): number[] =>
    BUDGETS.map((budget) => scores.LoCoMo[system][`context@${budget}`].mean);
  return {
    verdicts: verdictsOn(scores),
    table: [["Data set", "System", ...MEASURES, "Questions"], ...rows],
    measurements: scores,
    plot: plotRecall(BUDGETS, { bethink: curve("bethink"), BM25: curve("bm25") }),
  };
};

/** The operation behind `bethink eval`. The models' outputs are kept, so a change of ranking is quick to measure. */
async function evaluateAll({ cache, data }: Workshop): Promise<[Run, Scores][]> {
  const models = await cachedModels(cache);
  const services = await openServices(loadConfig({ store: ":memory:" }), models);
  const call = callAs(OWNER, services);
  const entries: [Run, Scores][] = [];
  for (const [run, input] of Object.entries(RUNS)) {
    const { overall } = await call(evaluateBenchmark, { ...input, path: join(data, input.path) });
    if (overall.errors > 0) throw new Error(`${overall.errors} questions of ${input.path} failed.`);
    entries.push([run as Run, overall.systems]);
  }
  await services.close();
  return entries;
}

function verdictsOn(scores: Record<Run, Scores>): Verdict[] {
  const judge = (title: string, run: Run, measure: string, least: number, target: string): Verdict => {
    const { bethink, bm25 } = scores[run];
    const { mean } = bethink[measure];
    return {
      measure: title,
      target,
      figure: mean.toFixed(3),
      met: mean >= least,
      beside: bm25[measure].mean.toFixed(3),
    };
  };
  return [
    ...TARGETS.map(([title, run, measure, least]) => judge(title, run, measure, least, String(least))),
    ...(["XQuAD, English", "XQuAD, Chinese"] as const).map((run) => {
      const [keywords, vectors] = ["keywords", "vectors"].map((half) => scores[run][half]["recall@5"].mean);
      const target = `not below keywords (${keywords.toFixed(3)}) or vectors (${vectors.toFixed(3)}) alone`;
      return judge(
        `${run}, paragraph recall@5, \`normal\``,
        run,
        "recall@5",
        Math.max(keywords, vectors),
        target,
      );
    }),
  ];
}
