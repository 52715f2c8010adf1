import * as z from "zod/mini";
import { Scope } from "../../../app/scope.ts";
import { OWNER } from "../../../operations/caller.ts";
import { count, name, optional, path } from "../../../operations/fields.ts";
import { callAs, operation } from "../../../operations/operation.ts";
import type { Run } from "../../../runs/run.ts";
import { runFields } from "../../../services/chat-choice.ts";
import { modelsAt, withScratchStore } from "../../../services/scratch.ts";
import type { Services } from "../../../services/services.ts";
import { recall } from "../../memories/operations/read.ts";
import type { AnswerReport, AnswerSettings } from "../answers/types.ts";
import type { Bench } from "../benchmark.ts";
import { DEFAULT_BUDGET, evaluateBenchmark } from "./recall.ts";
import { asReportedRun, reportFields } from "./shared.ts";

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
    const settings = settingsOf(input);
    const effort = settings.effort ?? "fast";
    const { embedder, reranker, now } = input.set ?? {};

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
          bench: { ...benchOf(scratch, input.set, run), onProgress: context.onProgress },
        });
      });
    });
  },
});

/** What `set` says wins over the field of the same meaning. */
function settingsOf(given: z.output<typeof input>): Omit<AnswerSettings, "models"> {
  const {
    baseline = null,
    contextK,
    f1Only,
    policy = "lenient",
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

function benchOf(
  scratch: Services,
  set: z.output<typeof RecallSettings> | undefined,
  { signal }: Run,
): Bench {
  const { limit: _limit, budget: _budget, ...filters } = set ?? {};
  let scopes = 0;
  return {
    signal,
    scratchScope() {
      const scope = new Scope(`corpus-${++scopes}`, callAs(OWNER, scratch));
      return {
        import: (messages, watch) => scope.import(messages, watch),
        recall: (query, cut) =>
          recall.handle(
            { ...filters, ...cut, query, scope: scope.name },
            { services: scratch, caller: OWNER },
          ),
      };
    },
  };
}
