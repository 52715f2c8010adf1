import * as z from "zod/mini";
import type { CommandGroup, Terminal } from "../../../operations/command.ts";
import { HEADINGS } from "../../../operations/command.ts";
import { name, optional, path, scope } from "../../../operations/fields.ts";
import { callAs, operation } from "../../../operations/operation.ts";
import { modelsAt, withScratchStore } from "../../../services/scratch.ts";
import type { Services } from "../../../services/services.ts";
import { recall } from "../../memories/operations/read.ts";
import type { Report, Settings } from "../report.ts";
import { reportFields, scratchScopes } from "./shared.ts";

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

export const evalGroup: CommandGroup = {
  usage: "eval",
  summary: "measure recall and answers, on your own questions or a public data set",
  heading: HEADINGS.measure,
  examples: [
    "bethink eval questions.jsonl",
    "bethink eval locomo locomo10.json --model ollama/llama3.2 --out report.json",
    "bethink eval report report.json",
    "bethink eval beam chats/ --effort deep --budget 1000,2000,4000",
  ],
};

export const CHOICE_FLAGS = {
  budgets: { spelling: "--budget <tokens>", commas: true },
  categories: { commas: true },
  out: "--out <file>",
} as const;

const SCORING = {
  print: async (report: Report): Promise<string> => (await import("../render.ts")).renderReport(report),
  exitStatus: ({ overall }: Report): "failed" | false => overall.errors > 0 && "failed",
};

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
    const settings = await resolveSettings(chosen, services);
    return withScratchStore(services, settings, async (scratch) =>
      evaluateDataset(dataset, settings, {
        scratchScope: scratchScopes(scratch),
        embedder: datasetName === "xquad" ? await scratch.models.embedder?.() : undefined,
        onProgress,
        signal,
      }),
    );
  },
  ...SCORING,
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
    const settings = await resolveSettings(chosen, services);
    const call = callAs(caller, services);
    return evaluateOwnQuestions(trials, settings, {
      scope: { recall: (query, options) => call(recall, { ...options, scope, also, query }) },
      onProgress,
      signal,
    });
  },
  command: {
    usage: "eval questions <path>",
    summary: "your own questions, on your own store",
    isDefault: true,
    examples: [
      `echo '{"question": "When do we deploy?", "expect": "Tuesdays"}' > questions.jsonl`,
      "bethink eval questions.jsonl",
    ],
    fields: { out: reportFields.out },
    flags: CHOICE_FLAGS,
    store: "fail",
    interrupted: "Nothing was scored.",
    run: (input, terminal) => measureAndSave(() => terminal.callOwn(input), input.out, terminal),
  },
  ...SCORING,
});

async function resolveSettings(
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

/** The file is checked before any time is spent, and the report is printed even if it cannot be saved. */
export async function measureAndSave(
  measure: () => Promise<Report>,
  out: string | undefined,
  { show }: Pick<Terminal, "show">,
): Promise<void> {
  const { reportFile } = await import("../report-file.ts");
  const save = out === undefined ? undefined : await reportFile(out);
  const report = await measure();
  try {
    await save?.(report);
  } finally {
    await show(report, evaluateBenchmark);
  }
}
