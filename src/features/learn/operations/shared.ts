/** What the operations on attempts and lessons have in common. */

import * as z from "zod/mini";
import { LIMITS } from "../../../core/limits.ts";
import type { Terminal } from "../../../operations/command.ts";
import { localOnly, name, optional, path, statement } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";

export const HELP = { attempts: "Attempts:", lessons: "Lessons:", runs: "With a chat model:" };

export const task = statement.check(z.describe("The task, in a sentence or two."));

export const outcome = z
  .enum(["success", "failure", "halted"])
  .check(z.describe("How it ended. halted: stopped before it was finished."));

export const lessonText = statement.check(z.maxLength(LIMITS.lesson));

export const environment = {
  env: localOnly(name).check(z.describe("hotpotqa, fever, the path of a module, or exec:COMMAND.")),
  cwd: z.prefault(path, ".").check(z.describe("What the module's path or the command is relative to.")),
  examples: optional(path, "A JSON array of worked examples, in place of the environment's own."),
};

export const environmentScope = operation({
  name: "learn-scope",
  description: "Names the scope that holds an environment's attempts and lessons.",
  input: z.strictObject({
    env: environment.env.check(z.describe("Also its bare name.")),
    cwd: environment.cwd,
  }),
  access: "read",
  local: true,
  handle: async (input, context) => (await import("../start-runs.ts")).resolveScope(input, context),
});

export const env = optional(name, "In this environment's scope, in place of yours.");

/** The scope of the environment that --env names, or else the usual one. */
export async function scopeOfFlag(
  env: string | undefined,
  { call, scopes }: Pick<Terminal, "call" | "scopes">,
): Promise<string> {
  return env === undefined ? scopes().scope : call(environmentScope, { env });
}

/** Makes a command work in the usual scope, or with --env in an environment's. */
export const IN_EITHER_SCOPE = {
  fields: { env },
  async run(input: { env?: string }, terminal: Terminal): Promise<unknown> {
    return terminal.proceed({ ...input, scope: await scopeOfFlag(input.env, terminal) });
  },
};
