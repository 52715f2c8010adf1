import { type Command, InvalidArgumentError, Option } from "commander";
import type { Learning } from "../../../../features/learn/runs-facade.ts";
import { addRunOptions, type ModelFlags, withRoles } from "../../model-options.ts";
import { examples, nonEmpty, repeatable, wholeNumber } from "../../options.ts";
import { withRun } from "../../with-run.ts";
import { inEitherScope, loadRender, scopeFor, withoutEnv } from "./experience.ts";

const WIKIPEDIA = "https://en.wikipedia.org/w/api.php";

type FlagsOf<Job extends "gather" | "extract" | "transfer" | "evaluate"> = ModelFlags<
  Parameters<Learning[Job]>[0]
>;

export function addLearnRuns(learn: Command): void {
  const inEnvironment = (name: string, description: string): Command =>
    learn
      .command(name)
      .description(description)
      .requiredOption(
        "--env <environment>",
        "hotpotqa, fever, the path of a module, or exec:COMMAND",
        nonEmpty,
      )
      .option("--examples <file>", "a JSON array of worked examples, in place of its own", nonEmpty);

  const gathering = addActing(inEnvironment("gather", "attempt tasks, reflect on each failure and try again"))
    .option("--retries <count>", "retries of a failed task (default: 3)", wholeNumber(0))
    .addHelpText(
      "after",
      examples("bethink learn gather --env hotpotqa --tasks train.json --model ollama/llama3.2"),
    )
    .action(gather);
  const extracting = addCap(inEitherScope(learn, "extract", "draw lessons from attempts")).action(extract);
  const transferring = addCap(inEnvironment("transfer", "adapt lessons to another environment"))
    .option("--from <environment>", "whose lessons (default: those of your own scope)", nonEmpty)
    .addHelpText(
      "after",
      examples("bethink learn transfer --from hotpotqa --env fever --model ollama/llama3.2"),
    )
    .action(transfer);
  const evaluating = addCap(
    addActing(inEnvironment("eval", "measure on held-out tasks whether memory helps")),
  )
    .option("--folds <count>", "1 holds out every task of the file (default: 4)", wholeNumber(1))
    .option("--seed <number>", "decides the folds (default: 0)", wholeNumber(0))
    .option("--conditions <list>", "any of none,lessons,examples,both (default: all)", conditions)
    .addOption(new Option("--extract-only", "stop at each fold's lessons").conflicts("conditions"))
    .option("--budget <tokens>", "of lessons and examples in a prompt (default: 2000)", wholeNumber(0))
    .option("--reuse <run>", "take what this finished evaluation has done; repeat for more", repeatable)
    .option("--report <file>", "write the report as an HTML page", nonEmpty)
    .action(evaluate);
  for (const command of [gathering, extracting, transferring, evaluating]) addRunOptions(command);
}

function addActing(command: Command): Command {
  const protocol = new Option("--protocol <kind>", "text is for a model without tool calls (default: tools)");
  return command
    .option("--tasks <file>", "the tasks", nonEmpty)
    .option("-n, --limit <count>", "only the first so many tasks", wholeNumber(1))
    .option("--steps <count>", "halt an attempt after so many (default: 7)", wholeNumber(1))
    .addOption(protocol.choices(["tools", "text"]))
    .addOption(
      new Option("--wikipedia [api]", "search Wikipedia, in place of the file's text").preset(WIKIPEDIA),
    );
}

function addCap(command: Command): Command {
  return command.option("--cap <count>", "how many lessons are enough (default: 20)", wholeNumber(1));
}

function conditions(value: string): string[] {
  const named = value.split(",").map((each) => each.trim());
  if (named.every((each) => /^(none|lessons|examples|both)$/.test(each))) return named;
  throw new InvalidArgumentError("It must be some of none, lessons, examples and both, with commas between.");
}

function gather(flags: FlagsOf<"gather">, command: Command): Promise<void> {
  return withRun(command, { ifMissing: "create" }, async ({ store, watch, print }) =>
    print(await store.learn.gather(withRoles(flags), watch), (await loadRender()).renderGathered),
  );
}

function extract(flags: FlagsOf<"extract"> & { env?: string }, command: Command): Promise<void> {
  return withRun(command, { ifMissing: "fail" }, async (session) => {
    const options = { ...withRoles(withoutEnv(flags)), scope: await scopeFor(flags.env, session) };
    const extracted = await session.store.learn.extract(options, session.watch);
    await session.print(extracted, (await loadRender()).renderExtracted);
  });
}

function transfer(flags: FlagsOf<"transfer">, command: Command): Promise<void> {
  return withRun(command, { ifMissing: "fail" }, async (session) => {
    const options = { ...withRoles(flags), from: await scopeFor(flags.from, session) };
    const transferred = await session.store.learn.transfer(options, session.watch);
    await session.print(transferred, (await loadRender()).renderTransferred);
  });
}

function evaluate(
  { extractOnly, ...flags }: FlagsOf<"evaluate"> & { extractOnly?: true },
  command: Command,
): Promise<void> {
  return withRun(command, { ifMissing: "create" }, async ({ store, watch, print }) => {
    const options = { ...withRoles(flags), ...(extractOnly && { conditions: [] }) };
    await print(await store.learn.evaluate(options, watch), (await loadRender()).renderEvaluation);
  });
}
