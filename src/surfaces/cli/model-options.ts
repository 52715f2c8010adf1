/** The flags of commands that call a chat model. */
import { type Command, InvalidArgumentError } from "commander";
import type { RunInput } from "../../services/chat-choice.ts";
import { nonEmpty, wholeNumber } from "./options.ts";

/** Options as the library takes them, but for `roles`, which is given one `--role` at a time. */
export type ModelFlags<Options = RunInput> = Omit<Options, "roles"> & { role?: RunInput["roles"] };

export function withRoles<Given extends { role?: RunInput["roles"] }>({
  role,
  ...others
}: Given): Omit<Given, "role"> & Pick<RunInput, "roles"> {
  return { ...others, ...(role && { roles: role }) };
}

export function addModelOptions(command: Command): Command {
  return command
    .optionsGroup("Chat model:")
    .option(
      "--model <provider/name>",
      "anthropic/, openai/, google/, ollama/, openai-compatible/ or batch/",
      nonEmpty,
    )
    .option("--role <role=model>", "another model for one role; repeat for more", assignment)
    .option("--base-url <url>", "where the model is served", nonEmpty);
}

export function addBatchOption(command: Command): Command {
  return command.option("--batch-dir <folder>", "where a batch/ model's requests and results go", nonEmpty);
}

export function addCapOptions(command: Command): Command {
  return command
    .option("--max-tokens <count>", "hold the run before it uses more tokens", wholeNumber(1))
    .option("--max-cost <amount>", 'hold the run before it costs more, by the "prices" setting', amount);
}

const detached = new WeakSet<Command>();

/** The flag is taken out of the command's options, as it is no part of the operation's input. */
export function addDetachOption(command: Command): Command {
  return command.option("--detach", "leave the run to a worker, and print its id").hook("preAction", () => {
    if (command.opts().detach) detached.add(command);
    delete command.opts().detach;
  });
}

export function isDetached(command: Command): boolean {
  return detached.has(command);
}

/** All that `runFields` has. */
export function addRunOptions(command: Command): Command {
  return addDetachOption(addCapOptions(addBatchOption(addModelOptions(command)))).option(
    "--concurrency <count>",
    "model calls at once (default: 4)",
    wholeNumber(1),
  );
}

/** Gathers flags of the form KEY=VALUE. */
export function assignment(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, assigned] = /^([^=]+)=(.+)$/s.exec(value) ?? [];
  if (key === undefined) throw new InvalidArgumentError("It must be a name, an equals sign and a value.");
  return { ...earlier, [key]: assigned };
}

function amount(value: string): number {
  if (Number(value) > 0) return Number(value);
  throw new InvalidArgumentError("It must be a number above 0.");
}
