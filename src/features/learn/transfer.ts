import * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import { asData, DATA_NOTICE } from "../../core/prompt.ts";
import { restAcrossScopes } from "../../memory/across-scopes.ts";
import type { Chat } from "../../runs/chat.ts";
import { structured } from "../../runs/structured.ts";
import { describe } from "./act.ts";
import { amend, type LessonContext, quotedLessons } from "./amendments.ts";
import type { Environment } from "./environments/environment.ts";
import { type Lesson, listLessons } from "./lessons.ts";
import { lessonText, listOf } from "./propose.ts";

const EXAMPLES = 3;

const SYSTEM = `An agent learned some lessons at one kind of task, and is moving to another. You are shown the \
lessons, the new environment and examples of work in it. Rewrite each lesson that will help there, in the terms of \
the new tasks and tools, as one or two sentences, with the number of the lesson that it is "from". Leave out the others, and invent none. ${DATA_NOTICE}`;

export interface Transferred {
  from: string;
  scope: string;
  /** How many lessons the model was shown, and how many it adapted. */
  offered: number;
  adapted: number;
  lessons: Lesson[];
}

/** Adapts the lessons of the scope `from` to an environment. The model sees worked examples, and no task. */
export async function transfer(
  lessonContext: LessonContext,
  chat: Chat,
  from: string,
  target: Environment,
): Promise<Transferred> {
  const { run, services, scope } = lessonContext;
  const offered = await quotedLessons({ ...lessonContext, scope: from }, "lessons");
  if (offered.length === 0) {
    throw new BethinkError("not_found", `The scope ${JSON.stringify(from)} has no lessons to transfer.`);
  }
  const prompt = [
    ...offered.map(({ text }, place) => asData("lesson", text, { number: String(place + 1) })),
    describe(target),
    ...(target.examples ?? []).slice(0, EXAMPLES).map((example) => asData("example", example)),
  ].join("\n\n");
  const number = z.int().check(z.gte(1), z.lte(offered.length));
  const schema = z.object({
    lessons: listOf(z.object({ from: number, text: lessonText }), lessonContext.cap),
  });
  const adapted = (await structured(chat, "adapt", { system: SYSTEM, prompt, schema })).lessons.slice(
    0,
    lessonContext.cap,
  );
  for (const [place, lesson] of adapted.entries()) {
    await amend(lessonContext, `amend/${place}`, {
      proposals: [{ op: "add", text: lesson.text }],
      origin: "transferred",
      attempts: [],
      async also(writer, added) {
        const source = { scope: from, id: offered[lesson.from - 1].id };
        for (const id of added) await restAcrossScopes(writer, { scope, id }, source);
      },
    });
  }
  const lessons = await services.database.read((reader) => listLessons(reader, scope));
  await run.restOn(lessons);
  return { from, scope, offered: offered.length, adapted: adapted.length, lessons };
}
