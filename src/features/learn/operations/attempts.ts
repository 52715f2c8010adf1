import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { storageNotices } from "../../../display/wording.ts";
import type { Caller } from "../../../operations/caller.ts";
import { reaches } from "../../../operations/caller.ts";
import { count, details, name, optional, scope, text } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import type { Reader } from "../../../store/database.ts";
import type { Attempt } from "../attempts.ts";
import { renderAttempt, renderAttemptReceipt, renderAttempts } from "../render.ts";
import { attemptReply } from "../replies.ts";
import { isEnvironmentScope } from "../scopes.ts";
import { env, HELP, IN_EITHER_SCOPE, lessonText, outcome, scopeOfFlag, task } from "./shared.ts";

const reach = {
  scope: z.optional(scope),
  environments: optional(z.boolean(), "Look in the scope of every environment too."),
};

export const recordAttempt = operation({
  name: "learn-record",
  description:
    "Records a try at a task and how it ended, so that a like task can profit from it. Use it after a failure, " +
    "and after a success that was hard won. If it taught you something, give that as `lesson`.",
  input: z.strictObject({
    scope,
    task,
    outcome,
    trajectory: optional(text, "What was done and seen, step by step, with any error word for word."),
    reflection: optional(text, "Why it ended so."),
    lesson: optional(lessonText, "What to do next time, as one rule that makes sense on its own."),
    at: details.at,
    ref: details.ref,
    sources: details.sources,
  }),
  access: "write",
  async handle({ scope, trajectory = "", reflection = null, ...given }, { services }) {
    const { recordAttempt } = await import("../own.ts");
    return recordAttempt(services, scope, { ...given, trajectory, reflection });
  },
  command: {
    usage: "learn record <task...>",
    summary: "store an attempt at a task, with how it ended",
    heading: HELP.attempts,
    flags: {
      trajectory: { description: "what was done and seen, or - to read it from stdin" },
      sources: false,
    },
    store: "create",
    ...IN_EITHER_SCOPE,
    prepare: async (given, { readText }) => ({
      ...given,
      trajectory: given.trajectory && (await readText(given.trajectory)),
    }),
  },
  print: renderAttemptReceipt,
  notices: storageNotices,
  tool: {
    title: "Record an attempt",
    listed: { fields: ["task", "outcome", "trajectory", "lesson"] },
    idempotent: true,
    reply: attemptReply,
  },
});

export const showAttempt = operation({
  name: "learn-attempt",
  description: "Gives one attempt, whole.",
  input: z.strictObject({ ...reach, id: name.check(z.describe("The id of the attempt.")) }),
  access: "read",
  async handle({ id, ...reach }, { services, caller }): Promise<Attempt> {
    const { ATTEMPT, attemptOf, noSuchAttempt } = await import("../attempts.ts");
    return services.database.read(async (reader) => {
      for (const scope of await scopesIn(reader, caller, reach)) {
        const memory = await reader.get(scope, id);
        if (memory?.kind === ATTEMPT) return attemptOf(memory);
      }
      throw noSuchAttempt(id);
    });
  },
  print: renderAttempt,
});

export const listAttempts = operation({
  name: "learn-attempts",
  description: "Lists attempts with their outcomes and reflections, newest first.",
  input: z.strictObject({
    ...reach,
    outcome: z.optional(outcome),
    run: optional(name, "Only those that this run gathered."),
    limit: optional(count, `At most this many: ${LIMITS.items} by default.`),
    after: optional(name, "The id of the last attempt of the page before, within one scope."),
  }),
  access: "read",
  async handle({ scope, environments, limit = LIMITS.items, ...wanted }, { services, caller }) {
    if (environments && wanted.after !== undefined) {
      throw new BethinkError("invalid", "learn-attempts: pages are of one scope, so name it with after.");
    }
    const { listAttempts } = await import("../attempts.ts");
    return services.database.read(async (reader) => {
      const lists: Attempt[][] = [];
      for (const each of await scopesIn(reader, caller, { scope, environments })) {
        lists.push(await listAttempts(reader, each, { ...wanted, limit }));
      }
      return lists
        .flat()
        .sort((a, b) => Date.parse(b.at) - Date.parse(a.at))
        .slice(0, limit);
    });
  },
  command: {
    usage: "learn attempts [id]",
    summary: "list your attempts and those of every environment, or show one",
    heading: HELP.attempts,
    fields: { env, id: optional(name, "The attempt to show.") },
    flags: { run: "--run <id>", environments: false, after: false },
    store: { for: ({ id }) => (id ? "fail" : "empty") },
    async run({ id, ...input }, terminal) {
      const reach = { scope: await scopeOfFlag(input.env, terminal), environments: input.env === undefined };
      return id ? terminal.perform(showAttempt, { ...reach, id }) : terminal.proceed({ ...input, ...reach });
    },
  },
  print: renderAttempts,
});

async function scopesIn(
  reader: Reader,
  caller: Caller,
  { scope, environments }: { scope?: string; environments?: boolean },
): Promise<Set<string>> {
  const others = environments ? (await reader.scopes(caller)).filter(isEnvironmentScope) : [];
  return new Set([
    ...(scope === undefined ? [] : [scope]),
    ...others.filter((each) => reaches(caller, each)),
  ]);
}
