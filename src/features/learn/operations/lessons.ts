import * as z from "zod/mini";
import { LIMITS } from "../../../core/limits.ts";
import { localTimestamp } from "../../../core/time.ts";
import type { CommandGroup } from "../../../operations/command.ts";
import { HEADINGS } from "../../../operations/command.ts";
import { name, optional, scope } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { renderAdvice, renderBriefly, renderLesson, renderLessons } from "../render.ts";
import { adviceReply, lessonsReply } from "../replies.ts";
import { isEnvironmentScope } from "../scopes.ts";
import { env, HELP, IN_EITHER_SCOPE, lessonText, outcome, scopeOfFlag, task } from "./shared.ts";

const ADVICE = { lessons: 10, attempts: 2, budget: 1_500 };

const lessonId = name.check(z.describe("The id of the lesson, or of any of its versions."));
const ids = z.array(name).check(z.maxLength(LIMITS.items));
const howMany = z.int().check(z.minimum(0), z.maximum(LIMITS.advice));
const pinned = optional(
  z.boolean(),
  "A pinned lesson is given for every task, and only a person retires it.",
);

export const learnGroup: CommandGroup = {
  usage: "learn",
  summary: "draw lessons from attempts, and measure whether they help",
  heading: HEADINGS.build,
  examples: [
    'bethink learn record "Upgrade the ORM" --outcome failure --lesson "Regenerate the client after an upgrade"',
    'bethink learn advise "Upgrade the ORM again"',
    "bethink learn gather --env hotpotqa --tasks train.json --limit 50 --model ollama/llama3.2",
    "bethink learn extract --env hotpotqa --model ollama/llama3.2",
  ],
};

const ON_LESSONS = { ...IN_EITHER_SCOPE, heading: HELP.lessons, store: "fail" } as const;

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
  async handle({ scope, task, effort = "normal", ...limits }, { services }) {
    const { advise } = await import("../advice.ts");
    const { lessons = ADVICE.lessons, attempts = ADVICE.attempts, budget = ADVICE.budget } = limits;
    const { noteAdvice } = await import("../outcomes.ts");
    const oneKindOfTask = isEnvironmentScope(scope);
    const advice = await advise(services, scope, { task, effort, lessons, attempts, budget, oneKindOfTask });
    noteAdvice(services.database, task, advice.lessons);
    return advice;
  },
  command: {
    usage: "learn advise <task...>",
    summary: "the lessons and past attempts that bear on a task",
    ...ON_LESSONS,
    store: "empty",
  },
  print: renderAdvice,
  notices: ({ notices }) => notices,
  tool: {
    title: "Get lessons for a task",
    listed: { fields: ["task"], when: "lessons" },
    idempotent: true,
    reply: adviceReply,
  },
});

export const reportOutcome = operation({
  name: "learn-report",
  description:
    "Says how a task ended in which you followed some lessons. Each is counted as having helped or harmed, and " +
    "one that keeps harming is retired. A task counts once, by its latest outcome.",
  input: z.strictObject({
    scope,
    lessons: ids.check(z.describe("The ids of the lessons that you followed.")),
    outcome,
    task: optional(
      task,
      "The task, as you worded it for advice. By default the one that this process last advised them for.",
    ),
  }),
  access: "write",
  async handle({ scope, ...report }, { services }) {
    const { countOutcome } = await import("../outcomes.ts");
    return countOutcome(services.database, scope, report);
  },
  command: {
    usage: "learn report <lessons...>",
    summary: "say how a task ended in which these lessons were followed",
    ...ON_LESSONS,
  },
  print: renderLessons,
  tool: {
    title: "Report whether lessons helped",
    listed: { fields: ["lessons", "outcome"], when: "lessons" },
    idempotent: false,
    reply: (lessons) => lessonsReply(lessons),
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
  print: renderLesson,
});

export const addLesson = operation({
  name: "learn-add",
  description:
    "Adds a lesson in your own words. One that is known already gains a vote, and one that was retired stays retired.",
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
  command: {
    usage: "learn add <text...>",
    summary: "add a lesson in your own words",
    flags: { attempts: "--attempt <id>", pinned: "--pin" },
    ...ON_LESSONS,
    store: "create",
  },
  print: renderBriefly,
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
  command: [
    {
      usage: "learn edit <id> <text...>",
      summary: "reword a lesson",
      flags: { pinned: false },
      ...ON_LESSONS,
    },
    ...[true, false].map((pinned) => ({
      usage: `learn ${pinned ? "pin" : "unpin"} <id>`,
      summary: pinned ? "give a lesson for every task, and let no model change it" : "undo pin",
      flags: { text: false, pinned: false } as const,
      ...ON_LESSONS,
      prepare: <Given>(given: Given) => ({ ...given, pinned }),
    })),
  ],
  print: renderBriefly,
});

export const removeLesson = operation({
  name: "learn-remove",
  description: "Retires a lesson. No model adds it again, and `unretire` brings it back.",
  input: z.strictObject({ scope, id: lessonId }),
  access: "write",
  async handle({ scope, id }, { services }) {
    const { readLesson } = await import("../lessons.ts");
    return services.database.write([scope], async (writer) => {
      const lesson = await readLesson(writer, scope, id);
      const retiredAt = lesson.retiredAt ?? localTimestamp(Date.now());
      await writer.setRetired(scope, id, retiredAt);
      return { ...lesson, retiredAt } as typeof lesson;
    });
  },
  command: { usage: "learn remove <id>", summary: "retire a lesson", ...ON_LESSONS },
  print: renderBriefly,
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
  command: {
    usage: "learn export",
    summary: "the lessons as Markdown for an AGENTS.md",
    ...ON_LESSONS,
    store: "empty",
  },
  print: (markdown) => markdown.trimEnd(),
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
  async handle({ scope, retired }, { services }) {
    const { listLessons } = await import("../lessons.ts");
    return services.database.read((reader) => listLessons(reader, scope, retired));
  },
  command: {
    usage: "learn lessons [id]",
    summary: "list the lessons, or show one with its history",
    heading: HELP.lessons,
    fields: { env, id: optional(name, "The lesson to show.") },
    store: { for: ({ id }) => (id ? "fail" : "empty") },
    async run({ id, ...input }, terminal) {
      const scope = await scopeOfFlag(input.env, terminal);
      return id ? terminal.perform(showLesson, { scope, id }) : terminal.proceed({ ...input, scope });
    },
  },
  print: renderLessons,
  tool: {
    title: "List lessons",
    idempotent: true,
    fields: { markdown: optional(z.boolean(), "Give them as a Markdown section for an AGENTS.md.") },
    reply: (lessons, { input }) => lessonsReply(lessons, input.markdown),
  },
});
