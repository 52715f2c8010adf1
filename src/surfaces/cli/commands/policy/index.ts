import { type Command, InvalidArgumentError, Option } from "commander";
import { PLANS, RULES, TRAINER } from "../../../../features/policy/defaults.ts";
import type { Policies } from "../../../../features/policy/facade.ts";
import * as render from "../../../../features/policy/render.ts";
import type { Watch } from "../../../../runs/run.ts";
import type { RunInput } from "../../../../services/chat-choice.ts";
import { addRunOptions, type ModelFlags, withRoles } from "../../model-options.ts";
import { examples, nonEmpty, wholeNumber } from "../../options.ts";
import type { Render } from "../../terminal.ts";
import { withRun } from "../../with-run.ts";
import { withStore } from "../../with-store.ts";

const { compact, language } = PLANS;

export function addPolicy(program: Command): void {
  const policy = program
    .command("policy")
    .description("train a policy that decides what to store and what to keep in context")
    .helpCommand(false)
    .addHelpText(
      "after",
      examples(
        "bethink policy train --tasks train.json --out my-policy",
        "bethink policy eval --tasks test.json --policy my-policy",
        "bethink policy use my-policy",
      ),
    );

  const train = addTasks(policy.command("train").description("train a policy by step-wise GRPO"))
    .requiredOption("--out <folder>", "a new folder for the policy and its checkpoints", nonEmpty)
    .option(
      "--base <model>",
      "train a LoRA adapter on this Hugging Face model, not the compact policy",
      nonEmpty,
    )
    .option("--seed <number>", "(default: 1)", wholeNumber(0))
    .option(
      "--rollouts <count>",
      `episodes to play (default: ${compact.rollouts}; with --base ${language.rollouts})`,
      wholeNumber(1),
    )
    .option(
      "--checkpoints <count>",
      `(default: ${compact.checkpoints}; with --base ${language.checkpoints})`,
      wholeNumber(1),
    )
    .option(
      "--learning-rate <rate>",
      `(default: ${compact.learningRate}; with --base ${language.learningRate})`,
      number,
    )
    .option(
      "--kl <weight>",
      `of the KL penalty (default: ${compact.kl}; with --base ${language.kl})`,
      number,
    );
  asJob(train, (policies) => policies.train.bind(policies), render.renderTraining);

  const evaluate = addPlayer(
    addTasks(policy.command("eval").description("measure a policy beside its baselines")),
  );
  asJob(
    evaluate.option("--ablate", "also put a fixed rule in its place, one stage at a time"),
    (policies) => policies.evaluate.bind(policies),
    render.renderEvaluation,
  );

  const steps = addPlayer(
    addTasks(policy.command("export").description("write steps with their advantages as JSON Lines")),
  );
  asJob(
    steps.requiredOption("--out <file>", "the file to write", nonEmpty),
    (policies) => policies.export.bind(policies),
    render.renderExport,
  );

  policy
    .command("rollback")
    .description("go back to the checkpoint that was promoted before")
    .argument("<folder>", "the policy", nonEmpty)
    .action((folder: string, _flags, command: Command) =>
      act(command, (policies) => policies.rollBack(folder), render.renderRollback),
    );
  policy
    .command("use")
    .description("have a policy decide what fit keeps and what is promoted, in this scope")
    .argument("<folder>", "the policy", nonEmpty)
    .option("--conversations <file>", "tasks to try it on (default: those that training held out)", nonEmpty)
    .action((folder: string, flags, command: Command) =>
      act(command, (policies) => policies.use(folder, flags), render.renderAdoption),
    );
  policy
    .command("off")
    .description("go back to plain recency in this scope")
    .action((_flags, command: Command) => act(command, (policies) => policies.off(), render.renderDismissal));
  policy
    .command("promote")
    .description("keep what the policy chooses of a conversation as long-term notes")
    .argument("<thread>", "the conversation", nonEmpty)
    .option("--room <share>", `of its text that the notes may take (default: ${RULES.room})`, share)
    .action((thread: string, flags, command: Command) =>
      act(command, (policies) => policies.promote(thread, flags), render.renderPromotion),
    );
}

function addTasks(command: Command): Command {
  return command.requiredOption("--tasks <file>", "HotpotQA's JSON, or your own tasks", nonEmpty);
}

function addPlayer(command: Command): Command {
  return command
    .option("--policy <folder>", "the policy that plays", nonEmpty)
    .addOption(
      new Option("--play", "have the chat model play instead, through the tools").conflicts("policy"),
    )
    .hook("preAction", () => {
      const { policy, play } = command.opts();
      if (!policy && !play) command.error("error: give --policy <folder>, or --play with --model");
    });
}

function asJob<Options, Result>(
  command: Command,
  jobOf: (policies: Policies) => (options: Options, watch: Watch) => Promise<Result>,
  words: Render<Result>,
): void {
  command
    .optionsGroup("Episodes:")
    .option("--limit <count>", "at most this many tasks", wholeNumber(1))
    .option("--room <share>", `of the text that the store can hold (default: ${RULES.room})`, share)
    .option(
      "--window <tokens>",
      `past which the context overflows (default: ${RULES.window})`,
      wholeNumber(1),
    )
    .option("--distractors <count>", `in stage 2 (default: ${RULES.distractors})`, wholeNumber(0))
    .option("--weights <task,context,memory>", "of the reward's terms (default: a third each)", weights)
    .option("--trainer <program>", `that runs a language policy (default: ${TRAINER})`, nonEmpty);
  addRunOptions(command)
    .option("--judge <provider/name>", "the model that marks the answers of --model", nonEmpty)
    .action(({ judge, ...flags }: ModelFlags<RunInput> & { judge?: string }) =>
      withRun(command, { ifMissing: "create" }, async ({ store, scopes, watch, print }) => {
        const options = withRoles({ ...flags, role: judge ? { ...flags.role, judge } : flags.role });
        await print(await jobOf(store.scope(scopes().scope).policy)(options as Options, watch), words);
      }),
    );
}

function act<Result>(
  command: Command,
  work: (policies: Policies) => Promise<Result>,
  words: Render<Result>,
): Promise<void> {
  return withStore(command, { ifMissing: "create" }, async ({ store, scopes, print }) =>
    print(await work(store.scope(scopes().scope).policy), words),
  );
}

function number(value: string): number {
  if (value.trim() !== "" && Number.isFinite(Number(value)) && Number(value) >= 0) return Number(value);
  throw new InvalidArgumentError("It must be a number, 0 or more.");
}

function share(value: string): number {
  if (Number(value) > 0 && Number(value) <= 1) return Number(value);
  throw new InvalidArgumentError("It must be above 0 and at most 1, such as 0.25.");
}

function weights(value: string): Record<"task" | "context" | "memory", number> {
  const [task, context, memory, ...more] = value.split(",").map(number);
  if (memory !== undefined && more.length === 0) return { task, context, memory };
  throw new InvalidArgumentError("It must be three numbers, such as 0.5,0.25,0.25.");
}
