import { Command, InvalidArgumentError, Option } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { escapeControls } from "../../display/terminal.ts";
import * as memories from "../../features/memories/operations/index.ts";
import type { CommandGroup } from "../../operations/command.ts";
import { HEADINGS } from "../../operations/command.ts";
import { operationsIn } from "../../operations/operation.ts";
import { loadEnvironment } from "../install/environment.ts";
import { addCommand, addGroup, commandOf, examples } from "./derive.ts";
import type { SpecialCommand } from "./special.ts";

/** `wanted` is the first word of the command line. Only the commands under it get their flags, which saves time. */
export async function createProgram(wanted?: string): Promise<Command> {
  const program = new Command("bethink")
    .description(manifest.description)
    .option("--store <path>", "the store's file or URL (default: in your data folder)", nonEmpty)
    .option("--scope <name>", "whose memories (default: this git repository, else personal)", nonEmpty)
    .option("--private", "on a shared store, use your private part of that scope")
    .option("--embedder <model>", 'a Hugging Face model, a folder, or "none"', nonEmpty)
    .option("--json", "print what the library returns")
    .addOption(new Option("--environment <file>", "the variables that install saved").hideHelp())
    .version(manifest.version)
    .helpCommand(false)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (message, write) => write(escapeControls(withHint(message))) })
    .showHelpAfterError("Add --help for usage and examples.")
    .exitOverride()
    .hook("preAction", (root, action) => {
      // A hook loads the file itself, because it must not fail.
      if (action.name() !== "hook") loadEnvironment(root.opts().environment);
    })
    .addHelpText(
      "after",
      examples(
        'bethink remember "We deploy on Tuesdays, never on Fridays"',
        'bethink recall "when can I ship?"',
        "bethink recall --help",
      ),
    );
  // The commonest commands are set up without loading the other features.
  const common = commandsIn([memories]).filter(({ usage }) => firstWord(usage) === wanted);
  for (const command of common) addCommand(program, command, true);
  if (common.length > 0) return program;

  const { MODULES } = await import("../../app/operations.ts");
  const special: SpecialCommand[] = Object.values(await import("./commands/index.ts"));
  const groups: CommandGroup[] = MODULES.flatMap(Object.values).filter((each) => each?.usage !== undefined);
  const all = [...groups, ...commandsIn(MODULES), ...special].sort(inHelpOrder);
  // Where a flag comes first, the command is not known yet.
  const mayBeAny = wanted !== "--help" && !all.some(({ usage }) => firstWord(usage) === wanted);
  for (const each of all) {
    if ("act" in each)
      addCommand(program, each as SpecialCommand, mayBeAny || firstWord(each.usage) === wanted);
    else addGroup(program, each);
  }
  addHook(program);
  return program.commandsGroup("Help:").helpCommand(true);
}

function commandsIn(modules: object[]): SpecialCommand[] {
  return operationsIn(modules).flatMap((operation) =>
    [operation.command ?? []].flat().map((declared) => commandOf(operation, declared)),
  );
}

/** Orders commands for the help, with each group before its subcommands. */
function inHelpOrder(a: CommandGroup, b: CommandGroup): number {
  const depth = ({ usage }: CommandGroup): number => usage.split(/ (?=\w)/).length;
  const place = ({ heading = "" }: CommandGroup): number => Object.values(HEADINGS).indexOf(heading);
  return (
    depth(a) - depth(b) ||
    place(a) - place(b) ||
    (`${a.heading} ${a.usage}` < `${b.heading} ${b.usage}` ? -1 : 1)
  );
}

function firstWord(usage: string): string {
  return usage.split(" ")[0];
}

/**
 * Adds `hook`, which accepts any arguments: a usage error exits with 2, which would block the user's prompt.
 */
function addHook(program: Command): void {
  program
    .command("hook")
    .description("what install has the agent run, with the event's JSON on stdin")
    .helpGroup(HEADINGS.agents)
    .argument("[event]", "its name, such as UserPromptSubmit")
    .option("--client [name]", "the client that sends it")
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async (event = "", { client }) => {
      const { store, scope, environment } = program.opts();
      await (await import("../hooks/hook.ts")).runHook(event, client, { store, scope, environment });
    });
}

function nonEmpty(value: string): string {
  if (value === "") throw new InvalidArgumentError("It must not be empty.");
  return value;
}

function withHint(message: string): string {
  const mayBeText = message.includes("unknown option") && !message.includes("Did you mean");
  return mayBeText ? `${message}If it is text that begins with a dash, put -- before it.\n` : message;
}
