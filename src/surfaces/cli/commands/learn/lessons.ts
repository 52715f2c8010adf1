import { type Command, Option } from "commander";
import type { Outcome } from "../../../../features/learn/attempts.ts";
import type { Experience } from "../../../../features/learn/facade.ts";
import type { Lesson } from "../../../../features/learn/lessons.ts";
import { nonEmpty, repeatable, wholeNumber } from "../../options.ts";
import type { SessionOptions } from "../../session.ts";
import { notify } from "../../terminal.ts";
import { textOf } from "../../text-argument.ts";
import { outcomeOption } from "./attempts.ts";
import { inEitherScope, loadRender, withExperience, withoutEnv } from "./experience.ts";

export function addLearnLessons(learn: Command): void {
  const withId = (name: string, description: string): Command =>
    inEitherScope(learn, name, description).argument("<id>", "the lesson", nonEmpty);

  inEitherScope(learn, "advise", "the lessons and past attempts that bear on a task")
    .argument("<task...>", "the task, or - to read it from stdin")
    .option("--lessons <count>", "at most this many lessons (default: 10)", wholeNumber(0))
    .option("--attempts <count>", "at most this many attempts (default: 2)", wholeNumber(0))
    .option("--budget <tokens>", "at most this many tokens (default: 1500)", wholeNumber(0))
    .addOption(
      new Option("--effort <level>", "fast: keywords; normal: adds meaning").choices(["fast", "normal"]),
    )
    .action(advise);
  inEitherScope(learn, "report", "say how a task ended in which these lessons were followed")
    .argument("<id...>", "the lessons")
    .addOption(outcomeOption("how it ended").makeOptionMandatory())
    .action((ids: string[], { outcome }: { outcome: Outcome }, command) =>
      printLessons(command, "fail", (experience) => experience.report(ids, outcome)),
    );
  inEitherScope(learn, "lessons", "list the lessons, or show one with its history")
    .argument("[id]", "the lesson to show", nonEmpty)
    .option("--retired", "the retired ones, in place of the others")
    .action(lessons);
  inEitherScope(learn, "add", "add a lesson in your own words")
    .argument("<text...>", "the lesson, or - to read it from stdin")
    .option("--attempt <id>", "an attempt that it rests on; repeat for more", repeatable)
    .option("--pin", "give it for every task")
    .action(async (words: string[], { attempt, pin }, command) => {
      const text = await textOf(words, command);
      await printLessons(command, "create", (experience) =>
        experience.add(text, { attempts: attempt, pinned: pin }),
      );
    });
  withId("edit", "reword a lesson")
    .argument("<text...>", "its new words, or - to read them from stdin")
    .action(async (id: string, words: string[], _flags, command) => {
      const text = await textOf(words, command);
      await printLessons(command, "fail", (experience) => experience.edit(id, { text }));
    });
  withId("pin", "give a lesson for every task, and let no model change it").action(pinning(true));
  withId("unpin", "undo pin").action(pinning(false));
  withId("remove", "retire a lesson").action((id: string, _flags, command) =>
    printLessons(command, "fail", (experience) => experience.remove(id)),
  );
  inEitherScope(learn, "export", "the lessons as Markdown for an AGENTS.md").action((_flags, command) =>
    withExperience(command, "empty", async (experience, { print }) =>
      print(await experience.markdown(), (markdown) => markdown.trimEnd()),
    ),
  );
}

async function advise(words: string[], flags: object, command: Command): Promise<void> {
  const task = await textOf(words, command);
  await withExperience(command, "empty", async (experience, { print }) => {
    const advice = await experience.advise(task, withoutEnv(flags));
    await print(advice, (await loadRender()).renderAdvice);
    notify(...advice.notices);
  });
}

function lessons(id: string | undefined, flags: object, command: Command): Promise<void> {
  if (id === undefined)
    return printLessons(command, "empty", (experience) => experience.lessons(withoutEnv(flags)));
  return withExperience(command, "fail", async (experience, { print }) =>
    print(await experience.lesson(id), (await loadRender()).renderLesson),
  );
}

function pinning(pinned: boolean): (id: string, flags: object, command: Command) => Promise<void> {
  return (id, _flags, command) =>
    printLessons(command, "fail", (experience) => experience.edit(id, { pinned }));
}

function printLessons(
  command: Command,
  ifMissing: SessionOptions["ifMissing"],
  work: (experience: Experience) => Promise<Lesson | Lesson[]>,
): Promise<void> {
  return withExperience(command, ifMissing, async (experience, { print }) => {
    const { renderLessons } = await loadRender();
    await print(await work(experience), (result, wrap) => renderLessons([result].flat(), wrap));
  });
}
