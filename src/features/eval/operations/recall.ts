import * as z from "zod/mini";
import { Scope } from "../../../app/scope.ts";
import { OWNER } from "../../../operations/caller.ts";
import { name, optional, path, scope } from "../../../operations/fields.ts";
import { callAs, operation } from "../../../operations/operation.ts";
import { modelsAt, withScratchStore } from "../../../services/scratch.ts";
import type { Services } from "../../../services/services.ts";
import type { Settings } from "../report.ts";

export const DEFAULT_BUDGET = 2000;

const positive = z.int().check(z.minimum(1));
const names = z.array(name).check(z.minLength(1));

const choices = z.object({
  effort: optional(z.enum(["fast", "normal", "deep"]), "The effort of recall: normal by default."),
  budgets: optional(
    z.array(positive),
    `The sizes of context to score, in tokens: ${DEFAULT_BUDGET} by default.`,
  ),
  categories: optional(names, "Only the questions of these categories."),
  limit: optional(positive, "At most this many questions, drawn evenly and the same each time."),
});

export const evaluateBenchmark = operation({
  name: "eval-benchmark",
  description:
    "Measures recall on a public data set, beside BM25. The data goes into a scratch store, never this one.",
  input: z.strictObject({
    dataset: z.enum(["locomo", "beam", "hotpotqa", "xquad"]),
    path: path.check(z.describe("The data set's file or folder.")),
    conversations: optional(names, "Only these conversations, by name or by place from 1."),
    ...choices.shape,
  }),
  access: "read",
  local: true,
  async handle({ dataset: datasetName, path, ...chosen }, { services, onProgress, signal }) {
    const { readDataset } = await import("../../../formats/datasets/index.ts");
    const { evaluateDataset } = await import("../benchmark.ts");
    const dataset = await readDataset(datasetName, path);
    const settings = await settingsOf(chosen, services);
    let scopes = 0;
    return withScratchStore(services, settings, async (scratch) =>
      evaluateDataset(dataset, settings, {
        scratchScope: () => new Scope(`corpus-${++scopes}`, callAs(OWNER, scratch)),
        embedder: datasetName === "xquad" ? await scratch.models.embedder?.() : undefined,
        onProgress,
        signal,
      }),
    );
  },
});

export const evaluateQuestions = operation({
  name: "eval-questions",
  description:
    "Measures how well recall finds the evidence for your own questions in a scope. It changes no memory.",
  input: z.strictObject({
    scope,
    also: optional(z.array(name), "Other scopes to read as well."),
    path: name.check(z.describe("A JSON Lines file of rows such as {question, evidence, expect}.")),
    ...choices.shape,
  }),
  access: "read",
  local: true,
  async handle({ scope, also, path, ...chosen }, { services, caller, onProgress, signal }) {
    const { evaluateOwnQuestions, readOwnQuestions } = await import("../own-questions.ts");
    const trials = await readOwnQuestions(path);
    const settings = await settingsOf(chosen, services);
    const own = new Scope(scope, callAs(caller, services));
    return evaluateOwnQuestions(trials, settings, {
      scope: { recall: (query, options) => own.recall(query, { ...options, also }) },
      onProgress,
      signal,
    });
  },
});

async function settingsOf(
  { effort = "normal", budgets = [DEFAULT_BUDGET], ...selection }: z.infer<typeof choices>,
  services: Services,
): Promise<Settings> {
  return {
    effort,
    budgets: [...new Set(budgets)].sort((a, b) => a - b),
    ...selection,
    models: await modelsAt(effort, services),
  };
}
