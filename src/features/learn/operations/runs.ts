/** The runs that learn with a chat model. */
import * as z from "zod/mini";
import { localOnly, name, optional, path, scope } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { runFields } from "../../../services/chat-choice.ts";
import { CONDITIONS } from "../eval/results.ts";
import type * as runs from "../start-runs.ts";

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

const environment = {
  env: localOnly(name).check(z.describe("hotpotqa, fever, the path of a module, or exec:COMMAND.")),
  cwd: z.prefault(path, ".").check(z.describe("What the module's path or the command is relative to.")),
  examples: optional(path, "A JSON array of worked examples, in place of the environment's own."),
};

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
});

export const extract = operation({
  name: "learn-extract",
  description: "Has a model draw lessons from the attempts of a scope that it has not read yet.",
  input: z.strictObject({ scope, cap, ...runFields }),
  access: "write",
  handle: async (input, context) => (await load()).extractRun(input, context),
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
});

export const environmentScope = operation({
  name: "learn-scope",
  description: "Names the scope that holds an environment's attempts and lessons.",
  input: z.strictObject({
    env: environment.env.check(z.describe("Also its bare name.")),
    cwd: environment.cwd,
  }),
  access: "read",
  local: true,
  handle: async (input, context) => (await load()).scopeOf(input, context),
});

export const LEARNING_JOBS = [gather, extract, transfer, evaluate];
