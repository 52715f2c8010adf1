/** Builds commander's commands from what operations declare. */

import type { Command, Option } from "commander";
import * as z from "zod/mini";
import type { CommandGroup, Command as Declared, Fields } from "../../operations/command.ts";
import { UsageError } from "../../operations/command.ts";
import { optional } from "../../operations/fields.ts";
import type { Operation } from "../../operations/operation.ts";
import { execute } from "./execute.ts";
import { argumentFor, describeFields, type FieldInfo, optionsFor } from "./flags.ts";
import type { SpecialCommand } from "./special.ts";

import { readText } from "./text-argument.ts";

const detach = optional(z.boolean(), "Leave the run to a worker, and print its id.");

/** The field that each derived option sets. */
const fieldNames = new WeakMap<Option, string>();

/** Converts an operation's command declaration to a `SpecialCommand`. */
export function commandOf(operation: Operation, declared: Declared & { fields?: Fields }): SpecialCommand {
  const { shape } = operation.input;
  return {
    ...declared,
    // A tool's description is addressed to a model, and one that several commands share fits none of them.
    description: operation.tool || Array.isArray(operation.command) ? undefined : operation.description,
    fields: { ...shape, ...declared.fields, ...("maxTokens" in shape && { detach }) },
    act: (given, flags) => execute(operation, declared, given, flags),
  };
}

/** Adds a command group. Its parent group must have been added first. */
export function addGroup(program: Command, group: CommandGroup): void {
  const command = addNamed(program, group);
  if (group.fields) addOptions(command, describeFields(group.fields), {});
}

/** Without `withFlags`, the command is only listed in its parent's help. */
export function addCommand(program: Command, declared: SpecialCommand, withFlags: boolean): void {
  const command = addNamed(program, declared).description(declared.description ?? declared.summary);
  const spellings = declared.usage.match(/[<[]\S+/g) ?? [];
  if (!withFlags) {
    for (const spelling of spellings) command.argument(spelling);
    return;
  }
  const fields = describeFields(declared.fields ?? {});
  const argumentFields = spellings.map((spelling) => {
    const field = fields.find(({ name }) => name === spelling.replace(/\W/g, ""));
    if (!field) throw new Error(`The command "${declared.usage}" has no field for ${spelling}.`);
    command.addArgument(argumentFor(field, spelling));
    return field;
  });
  const inherited = withAncestors(command).flatMap(({ options }) =>
    options.map((each) => each.attributeName()),
  );
  const own = fields.filter((field) => !argumentFields.includes(field) && !inherited.includes(field.name));
  addOptions(command, own, declared.flags ?? {});
  command.action(async () => {
    try {
      const given = { ...readOptions(command), ...(await readArguments(command, argumentFields)) };
      await declared.act(given, command.optsWithGlobals());
    } catch (error) {
      if (error instanceof UsageError) command.error(`error: ${error.message}`);
      throw error;
    }
  });
}

function addNamed(program: Command, declared: CommandGroup & Pick<Declared, "isDefault">): Command {
  const words = declared.usage.split(" ").filter((word) => /^\w/.test(word));
  let parent = program;
  for (const word of words.slice(0, -1))
    parent = parent.commands.find((each) => each.name() === word) as Command;
  const command = parent.command(words[words.length - 1], { isDefault: declared.isDefault });
  command.summary(declared.summary).description(declared.summary);
  if (declared.heading) command.helpGroup(declared.heading);
  if (declared.examples) command.addHelpText("after", examples(...declared.examples));
  return command;
}

function addOptions(command: Command, fields: FieldInfo[], flags: NonNullable<Declared["flags"]>): void {
  for (const field of fields) {
    const flag = flags[field.name];
    for (const option of flag === false ? [] : optionsFor(field, flag)) {
      fieldNames.set(option, field.name);
      command.addOption(option);
    }
  }
}

function readOptions(command: Command): Record<string, unknown> {
  const entries = withAncestors(command).flatMap((each) =>
    each.options.map((option) => [fieldNames.get(option), each.getOptionValue(option.attributeName())]),
  );
  return Object.fromEntries(entries.filter(([field, value]) => field !== undefined && value !== undefined));
}

async function readArguments(command: Command, fields: FieldInfo[]): Promise<Record<string, unknown>> {
  const given: Record<string, unknown> = {};
  for (const [place, { name, schema, isList, isRequired }] of fields.entries()) {
    const value: string | string[] | undefined = command.processedArgs[place];
    if (value === undefined || (value.length === 0 && !isRequired)) continue;
    given[name] =
      Array.isArray(value) && !isList
        ? await readText(value.length > 0 ? value.join(" ") : undefined)
        : value;
    if (/^\s*$/.test(String(given[name])) && !z.safeParse(schema, given[name]).success)
      throw new UsageError(`the ${name} is empty`);
  }
  return given;
}

function withAncestors(command: Command): Command[] {
  return command.parent ? [command, ...withAncestors(command.parent)] : [command];
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
