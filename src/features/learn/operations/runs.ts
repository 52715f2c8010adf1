/** The runs that learn with a chat model. */

import * as z from "zod/mini";
import { UsageError } from "../../../operations/command.ts";
import { localOnly, name, optional, path, scope } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { runFields } from "../../../services/chat-choice.ts";
import { CONDITIONS } from "../eval/results.ts";
import { renderEvaluation, renderExtracted, renderGathered, renderTransferred } from "../render.ts";
import type * as runs from "../start-runs.ts";
import { environment, HELP, IN_EITHER_SCOPE, scopeOfFlag } from "./shared.ts";

const load = (): Promise<typeof runs> => import("../start-runs.ts");

function between(
  least: number,
  most: number,
  usual: number,
  description: string,
): z.ZodMiniDefault<z.ZodMiniNumberFormat> {
  const number = z.int().check(z.minimum(least), z.maximum(most));
  return z._default(number, usual).check(z.describe(description));
}

const acting = {
  ...environment,
  tasks: optional(path, "The file of tasks."),
  limit: optional(z.int().check(z.minimum(1)), "Only the first so many tasks."),
  steps: between(1, 1_000, 7, "An attempt is halted after this many steps."),
  protocol: z
    ._default(z.enum(["tools", "text"]), "tools")
    .check(z.describe("text is for a model that has no tool calls of its own.")),
  wikipedia: localOnly(
    optional(z.url({ protocol: /^https?$/ }), "A MediaWiki API to search, in place of the text in the file."),
  ),
};

const cap = between(1, 200, 20, "With more lessons than this, a removal takes 3 votes.");

const ACTING_FLAGS = {
  cwd: false,
  tasks: "--tasks <file>",
  wikipedia: { spelling: "--wikipedia [api]", preset: "https://en.wikipedia.org/w/api.php" },
} as const;

export const gather = operation({
  name: "learn-gather",
  description:
    "Has a model attempt an environment's tasks, reflect on each failure and try again. Every attempt is stored " +
    "in the environment's own scope.",
  input: z.strictObject({
    ...acting,
    retries: between(0, 100, 3, "A failed task is tried again at most this many times."),
    ...runFields,
  }),
  access: "write",
  local: true,
  handle: async (input, context) => (await load()).gatherRun(input, context),
  resumable: true,
  command: {
    usage: "learn gather",
    summary: "attempt tasks, reflect on each failure and try again",
    heading: HELP.runs,
    examples: ["bethink learn gather --env hotpotqa --tasks train.json --model ollama/llama3.2"],
    flags: ACTING_FLAGS,
    store: "create",
  },
  print: renderGathered,
});

export const extract = operation({
  name: "learn-extract",
  description: "Has a model draw lessons from the attempts of a scope that it has not read yet.",
  input: z.strictObject({ scope, cap, ...runFields }),
  access: "write",
  handle: async (input, context) => (await load()).extractRun(input, context),
  resumable: true,
  command: {
    usage: "learn extract",
    summary: "draw lessons from attempts",
    heading: HELP.runs,
    store: "fail",
    ...IN_EITHER_SCOPE,
  },
  print: renderExtracted,
});

export const transfer = operation({
  name: "learn-transfer",
  description: "Has a model adapt the lessons of a scope to an environment, from its worked examples.",
  input: z.strictObject({
    from: name.check(z.describe("The scope that has the lessons.")),
    ...environment,
    cap,
    ...runFields,
  }),
  access: "write",
  local: true,
  handle: async (input, context) => (await load()).transferRun(input, context),
  resumable: true,
  command: {
    usage: "learn transfer",
    summary: "adapt lessons to another environment",
    heading: HELP.runs,
    examples: ["bethink learn transfer --from hotpotqa --env fever --model ollama/llama3.2"],
    fields: {
      from: optional(name, "The environment that has the lessons. By default, those of your own scope."),
    },
    flags: { from: "--from <environment>", cwd: false },
    store: "fail",
    run: async (input, terminal) =>
      terminal.proceed({ ...input, from: await scopeOfFlag(input.from, terminal) }),
  },
  print: renderTransferred,
});

export const evaluate = operation({
  name: "learn-eval",
  description:
    "Measures on held-out tasks what lessons and similar successes gain over no memory. It stores no attempt " +
    "and changes no lesson.",
  input: z.strictObject({
    ...acting,
    folds: between(
      1,
      100,
      4,
      "With 1, every task is held out, and what was gathered on others is learned from.",
    ),
    seed: between(0, 2 ** 31, 0, "Decides which task is in which fold."),
    conditions: optional(z.array(z.enum(CONDITIONS)), "All four by default. With none, it only extracts."),
    budget: between(0, 1_000_000, 2_000, "At most this many tokens of lessons and examples in a prompt."),
    cap,
    reuse: optional(
      z.array(name),
      "Finished evaluations, whose lessons and attempts stand in for equal ones.",
    ),
    report: optional(path, "Write the report to this HTML file."),
    ...runFields,
  }),
  access: "write",
  local: true,
  handle: async (input, context) => (await load()).evaluationRun(input, context),
  resumable: true,
  command: {
    usage: "learn eval",
    summary: "measure on held-out tasks whether memory helps",
    heading: HELP.runs,
    fields: { extractOnly: optional(z.boolean(), "Stop at each fold's lessons.") },
    flags: {
      ...ACTING_FLAGS,
      conditions: { commas: true },
      reuse: "--reuse <run>",
      report: "--report <file>",
    },
    store: "create",
    prepare(given) {
      if (given.extractOnly && given.conditions)
        throw new UsageError("give either --extract-only or --conditions");
      return given.extractOnly ? { ...given, conditions: [] } : given;
    },
  },
  print: renderEvaluation,
  page: async (result) => (await import("../eval/page.ts")).pageOf(result),
});
