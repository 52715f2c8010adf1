/** Attempts and lessons, for a user's own agent. */
import * as z from "zod/mini";
import { BethinkError } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { localTimestamp } from "../../../core/time.ts";
import { type Caller, reaches } from "../../../operations/caller.ts";
import { count, details, name, optional, scope, statement, text } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import type { Reader } from "../../../store/database.ts";
import type { Attempt } from "../attempts.ts";
import { isEnvironmentScope } from "../scopes.ts";

const ADVICE = { lessons: 10, attempts: 2, budget: 1_500 };

const task = statement.check(z.describe("The task, in a sentence or two."));
const outcome = z
  .enum(["success", "failure", "halted"])
  .check(z.describe("How it ended. halted: stopped before it was finished."));
const lessonText = statement.check(z.maxLength(LIMITS.lesson));
const lessonId = name.check(z.describe("The id of the lesson, or of any of its versions."));
const ids = z.array(name).check(z.maxLength(LIMITS.items));
const howMany = z.int().check(z.minimum(0), z.maximum(LIMITS.advice));
const pinned = optional(
  z.boolean(),
  "A pinned lesson is given for every task, and only a person retires it.",
);

export const advise = operation({
  name: "learn-advise",
  description:
    "Gives the lessons that bear on a task, and the most similar past attempts with how they ended. Call it " +
    "before you start a task, and learn-report once you know how it went.",
  input: z.strictObject({
    scope,
    task,
    lessons: optional(howMany, `At most this many lessons: ${ADVICE.lessons} by default.`),
    attempts: optional(howMany, `At most this many attempts: ${ADVICE.attempts} by default.`),
    budget: optional(z.int().check(z.minimum(0)), `At most this many tokens: ${ADVICE.budget} by default.`),
    effort: optional(
      z.enum(["fast", "normal"]),
      "fast uses keywords alone; normal (the default) adds meaning.",
    ),
  }),
  access: "read",
  tool: { title: "Get lessons for a task", idempotent: true },
  async handle({ scope, task, effort = "normal", ...limits }, { services }) {
    const { advise } = await import("../advice.ts");
    const { lessons = ADVICE.lessons, attempts = ADVICE.attempts, budget = ADVICE.budget } = limits;
    return advise(services, scope, { task, effort, lessons, attempts, budget });
  },
});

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
  tool: { title: "Record an attempt", idempotent: true },
  async handle({ scope, trajectory = "", reflection = null, ...given }, { services }) {
    const { recordAttempt } = await import("../own.ts");
    return recordAttempt(services, scope, { ...given, trajectory, reflection });
  },
});

export const reportOutcome = operation({
  name: "learn-report",
  description:
    "Says how a task ended in which you followed some lessons. Each is counted as having helped or harmed, and " +
    "one that keeps harming is retired. Report each task once.",
  input: z.strictObject({
    scope,
    lessons: ids.check(z.describe("The ids of the lessons that you followed.")),
    outcome,
  }),
  access: "write",
  tool: { title: "Report whether lessons helped", idempotent: false },
  async handle({ scope, lessons, outcome }, { services }) {
    const { countOutcome } = await import("../outcomes.ts");
    return services.database.write((writer) => countOutcome(writer, scope, lessons, outcome));
  },
});

export const listLessons = operation({
  name: "learn-lessons",
  description:
    "Lists every lesson with its votes and how often it helped and harmed, pinned ones first. A lesson is a " +
    "memory: `remember` with `replaces` edits or pins it, and `retire` removes it.",
  input: z.strictObject({
    scope,
    retired: optional(z.literal(true), "The retired ones, in place of the others."),
  }),
  access: "read",
  tool: { title: "List lessons", idempotent: true },
  async handle({ scope, retired }, { services }) {
    const { listLessons } = await import("../lessons.ts");
    return services.database.read((reader) => listLessons(reader, scope, retired));
  },
});

export const showLesson = operation({
  name: "learn-lesson",
  description: "Gives one lesson, with its history and the ids of the attempts that it rests on.",
  input: z.strictObject({ scope, id: lessonId }),
  access: "read",
  async handle({ scope, id }, { services }) {
    const { readLesson } = await import("../lessons.ts");
    return services.database.read((reader) => readLesson(reader, scope, id));
  },
});

export const addLesson = operation({
  name: "learn-add",
  description: "Adds a lesson in your own words. One that is known already gains a vote.",
  input: z.strictObject({
    scope,
    text: lessonText.check(z.describe("The lesson.")),
    attempts: optional(ids, "The attempts that it rests on. Forgetting the last of them withdraws it."),
    pinned,
  }),
  access: "write",
  async handle({ scope, text, ...given }, { services }) {
    const { addLesson } = await import("../own.ts");
    return addLesson(services, scope, text, given);
  },
});

export const editLesson = operation({
  name: "learn-edit",
  description: "Rewords, pins or unpins a lesson, as a new version. That brings back one that was retired.",
  input: z.strictObject({ scope, id: lessonId, text: optional(lessonText, "Its new words."), pinned }),
  access: "write",
  async handle({ scope, id, ...changes }, { services }) {
    const { editLesson } = await import("../own.ts");
    return editLesson(services, scope, id, changes);
  },
});

export const removeLesson = operation({
  name: "learn-remove",
  description: "Retires a lesson. No model adds it again, and `unretire` brings it back.",
  input: z.strictObject({ scope, id: lessonId }),
  access: "write",
  async handle({ scope, id }, { services }) {
    const { readLesson } = await import("../lessons.ts");
    return services.database.write(async (writer) => {
      const lesson = await readLesson(writer, scope, id);
      const retiredAt = lesson.retiredAt ?? localTimestamp(Date.now());
      await writer.setRetired(scope, id, retiredAt);
      return { ...lesson, retiredAt } as typeof lesson;
    });
  },
});

export const exportLessons = operation({
  name: "learn-export",
  description: "Gives the lessons as a Markdown section for an AGENTS.md.",
  input: z.strictObject({ scope }),
  access: "read",
  async handle({ scope }, { services }) {
    const { currentLessons } = await import("../lessons.ts");
    const { lessonsAsMarkdown } = await import("../markdown.ts");
    return lessonsAsMarkdown(await services.database.read((reader) => currentLessons(reader, scope)));
  },
});

const reach = {
  scope: z.optional(scope),
  environments: optional(z.boolean(), "Look in the scope of every environment too."),
};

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
});

async function scopesIn(
  reader: Reader,
  caller: Caller,
  { scope, environments }: { scope?: string; environments?: boolean },
): Promise<Set<string>> {
  const others = environments ? (await reader.scopes()).filter(isEnvironmentScope) : [];
  return new Set([
    ...(scope === undefined ? [] : [scope]),
    ...others.filter((each) => reaches(caller, each)),
  ]);
}

export const LEARNING = [
  advise,
  recordAttempt,
  reportOutcome,
  listLessons,
  showLesson,
  addLesson,
  editLesson,
  removeLesson,
  exportLessons,
  listAttempts,
  showAttempt,
];
