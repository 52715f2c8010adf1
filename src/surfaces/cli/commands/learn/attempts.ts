import { type Command, Option } from "commander";
import { redactionNotices } from "../../../../display/wording.ts";
import type { Outcome } from "../../../../features/learn/attempts.ts";
import { itemCount, nonEmpty } from "../../options.ts";
import { notify } from "../../terminal.ts";
import { textOf } from "../../text-argument.ts";
import { inEitherScope, loadRender, withExperience, withoutEnv } from "./experience.ts";

export function outcomeOption(description: string): Option {
  return new Option("--outcome <outcome>", description).choices(["success", "failure", "halted"]);
}

export function addLearnAttempts(learn: Command): void {
  inEitherScope(learn, "record", "store an attempt at a task, with how it ended")
    .argument("<task...>", "the task")
    .addOption(outcomeOption("how it ended").makeOptionMandatory())
    .option("--trajectory <text>", "what was done and seen, or - to read it from stdin")
    .option("--reflection <text>", "why it ended so")
    .option("--lesson <text>", "what to do next time", nonEmpty)
    .action(record);
  inEitherScope(learn, "attempts", "list your attempts and those of every environment, or show one")
    .argument("[id]", "the attempt to show", nonEmpty)
    .addOption(outcomeOption("only those that ended so"))
    .option("--run <id>", "only those that this run gathered", nonEmpty)
    .option("-n, --limit <count>", "only the newest so many", itemCount)
    .action(attempts);
}

async function record(
  words: string[],
  flags: { outcome: Outcome; trajectory?: string },
  command: Command,
): Promise<void> {
  const task = await textOf(words, command);
  const trajectory = flags.trajectory && (await textOf([flags.trajectory], command));
  await withExperience(command, "create", async (experience, { print }) => {
    const receipt = await experience.record({ ...withoutEnv(flags), task, trajectory });
    await print(receipt, (await loadRender()).renderAttemptReceipt);
    notify(...redactionNotices(receipt.redacted), ...receipt.notices);
  });
}

function attempts(id: string | undefined, flags: { env?: string }, command: Command): Promise<void> {
  return withExperience(command, id ? "fail" : "empty", async (experience, { print }) => {
    const { renderAttempt, renderAttempts } = await loadRender();
    const environments = flags.env === undefined;
    if (id) await print(await experience.attempt(id, { environments }), renderAttempt);
    else await print(await experience.attempts({ ...withoutEnv(flags), environments }), renderAttempts);
  });
}
