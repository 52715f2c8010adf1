import * as z from "zod/mini";
import type { DatasetName } from "../../../formats/datasets/index.ts";
import type { Command } from "../../../operations/command.ts";
import { dashed, parseAssignment, UsageError } from "../../../operations/command.ts";
import { count, name, optional, path } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { choose, judge, runFields, withJudge } from "../../../services/chat-choice.ts";
import { loadConfig } from "../../../services/config.ts";
import { modelsAt, withScratchStore } from "../../../services/scratch.ts";
import { recall } from "../../memories/operations/read.ts";
import type { AnswerReport, AnswerSettings } from "../answers/types.ts";
import { CHOICE_FLAGS, DEFAULT_BUDGET, evaluateBenchmark, measureAndSave } from "./recall.ts";
import { asReportedRun, DEFAULT_POLICY, REPORTING, reportFields, scratchScopes } from "./shared.ts";

const { budgets: _budgets, ...benchmarkFields } = evaluateBenchmark.input.shape;
const { scope: _scope, also: _also, query: _query, explain: _explain, ...recallFields } = recall.input.shape;

const RecallSettings = z.strictObject({
  ...recallFields,
  embedder: z.optional(name),
  reranker: z.optional(name),
});

const input = z.strictObject({
  ...benchmarkFields,
  budget: optional(
    recallFields.budget,
    `The model reads at most this many tokens: ${DEFAULT_BUDGET} by default.`,
  ),
  topK: optional(count, "Retrieve at most this many memories for a question."),
  contextK: optional(count, "The model reads at most this many of them."),
  set: optional(RecallSettings, "Any option of recall, and its embedder or reranker."),
  baseline: optional(
    z.enum(["none", "bm25", "full"]),
    "What the model reads in place of recall: nothing, BM25's best, or the whole conversation.",
  ),
  f1Only: optional(z.boolean(), "Call no judge."),
  audit: optional(
    path,
    "An audit of the gold answers. The questions whose gold it finds wrong are left out.",
  ),
  ...reportFields,
  ...runFields,
});

const DATASETS: Record<DatasetName, string> = {
  locomo: "long conversations between two people",
  beam: "long chats with an assistant: one chat's folder, or a folder of them",
  hotpotqa: "questions that need two paragraphs, all pooled in one scope",
  xquad: "paragraphs in one language, also by keywords alone and vectors alone",
};

const commandFields = { judge, budgets: evaluateBenchmark.input.shape.budgets };

type Typed = Omit<z.input<typeof input>, "scope"> & z.input<z.ZodMiniObject<typeof commandFields>>;

export const evaluateAnswers = operation({
  name: "eval-answers",
  description:
    "Has a model answer a data set's questions from recall, and scores the answers by F1 and by a judge. " +
    "The data goes into a scratch store; this one keeps only the run.",
  input,
  access: "write",
  local: true,
  async handle(input, context): Promise<AnswerReport> {
    const { readDataset } = await import("../../../formats/datasets/index.ts");
    const { readGoldErrors } = await import("../../../formats/datasets/locomo-audit.ts");
    const { evaluateAnswers } = await import("../answers/evaluate.ts");
    const dataset = await readDataset(input.dataset, input.path);
    const goldErrors = input.audit === undefined ? [] : await readGoldErrors(input.audit);
    const settings = resolveSettings(input);
    const effort = settings.effort ?? "fast";
    const { limit: _limit, budget: _budget, ...filters } = input.set ?? {};
    const { embedder, reranker, now } = filters;

    return asReportedRun(context, "eval-answers", input, async (run, chats) => {
      await run.requireSame(input.path, dataset);
      await run.requireSame("the audit", goldErrors);
      const answer = await chats.required("answer");
      const judge = input.f1Only ? undefined : await chats.required("judge");
      return withScratchStore(context.services, { effort, embedder, reranker }, async (scratch) => {
        const searchers = await modelsAt(effort, scratch);
        await run.requireSame("the embedder or the reranker", searchers);
        const models = { answer: answer.name, judge: judge?.name ?? null, ...searchers };
        return evaluateAnswers(run, {
          dataset,
          goldErrors,
          now,
          settings: { ...settings, models },
          models: { answer, judge },
          bench: {
            scratchScope: scratchScopes(scratch, filters),
            signal: run.signal,
            onProgress: context.onProgress,
          },
        });
      });
    });
  },
  ...REPORTING,
  command: Object.entries(DATASETS).map(([dataset, summary]) =>
    datasetCommand(dataset as DatasetName, summary),
  ),
});

/** Builds a data set's command. It scores answers if there is a chat model, and otherwise only recall. */
function datasetCommand(
  dataset: DatasetName,
  summary: string,
): Command<Typed, AnswerReport> & { fields: typeof commandFields } {
  return {
    usage: `eval ${dataset} <path>`,
    summary,
    examples: [
      `bethink eval ${dataset} PATH --limit 100 --out recall.json`,
      `bethink eval ${dataset} PATH --limit 100 --model ollama/llama3.2 --out answers.json`,
    ],
    fields: commandFields,
    flags: {
      ...CHOICE_FLAGS,
      conversations: { commas: true },
      set: { spelling: "--set <key=value>", parse: parseSetting },
      dataset: false,
      budget: false,
    },
    store: { for: (given) => (hasAnswerModel(given) ? "create" : "unused") },
    interrupted: "Nothing was scored.",
    prepare(typed, { flags: { embedder } }) {
      const given = withJudge({ ...typed, dataset });
      if (!hasAnswerModel(given)) return requireOnlyRecallFlags(given);
      const [budget, ...others] = given.budgets ?? [];
      if (others.length > 0) throw new UsageError("with a chat model, --budget takes one size");
      if (given.f1Only && (given.judge || given.policy))
        throw new UsageError("--f1-only calls no judge, so it takes neither --judge nor --policy");
      // The embedder goes into the run's input, so that a resume uses it too.
      return { ...given, budget, set: { ...(embedder && { embedder }), ...given.set } };
    },
    run: (given, terminal) =>
      hasAnswerModel(given)
        ? terminal.proceed(given)
        : measureAndSave(() => terminal.call(evaluateBenchmark, given), given.out, terminal),
  };
}

function hasAnswerModel(given: Typed): boolean {
  return choose("answer", [given, loadConfig()]) !== null;
}

function requireOnlyRecallFlags(given: Typed): Typed {
  const idle = Object.keys(given).find(
    (field) => !(field in evaluateBenchmark.input.shape) && !/^(out|model)$/.test(field),
  );
  if (!idle) return given;
  throw new UsageError(`--${dashed(idle)} is for scoring answers, which needs --model PROVIDER/NAME`);
}

/** A value is parsed as JSON if possible, so `pinned=true` gives a boolean and `speaker=Ana` a string. */
function parseSetting(pair: string, earlier: Record<string, unknown> = {}): Record<string, unknown> {
  const [[key, value]] = Object.entries(parseAssignment(pair));
  try {
    return { ...earlier, [key]: JSON.parse(value) };
  } catch {
    return { ...earlier, [key]: value };
  }
}

/** A value in `set` overrides the field that has the same meaning. */
function resolveSettings(given: z.output<typeof input>): Omit<AnswerSettings, "models"> {
  const {
    baseline = null,
    contextK,
    f1Only,
    policy = DEFAULT_POLICY,
    conversations,
    categories,
    limit,
    audit,
  } = given;
  const {
    effort = given.effort ?? "normal",
    budget = given.budget ?? DEFAULT_BUDGET,
    limit: topK = given.topK,
    ...set
  } = given.set ?? {};
  return {
    baseline,
    effort: baseline === null ? effort : null,
    budget: baseline === null || baseline === "bm25" ? budget : null,
    topK,
    contextK,
    set,
    policy: f1Only ? null : policy,
    conversations,
    categories,
    limit,
    audit,
  };
}
