/** Derives a command's flags and arguments from the fields of a schema. A value that is refused here is wrong usage. */

import { Argument, InvalidArgumentError, Option } from "commander";
import * as z from "zod/mini";
import { messageOf } from "../../core/errors.ts";
import type { JsonSchema } from "../../core/json-schema.ts";
import { validate } from "../../core/validate.ts";
import { dashed, type Flag, parseAssignment } from "../../operations/command.ts";
import { filters } from "../../operations/fields.ts";
import { runFields } from "../../services/chat-choice.ts";

/** Fields of these names have the same flag in every command. */
const COMMON_FLAGS: Record<string, string | Flag | undefined> = {
  limit: "-n, --limit <count>",
  budget: "--budget <tokens>",
  also: "--also <scope>",
  after: "--after <id>",
  tags: "--tag <tag>",
  metadata: { spelling: "--metadata <json>", parse: parseObject },
  out: "--out <path>",
  seed: "--seed <number>",
  entailer: "--entailer <model>",
  model: "--model <provider/name>",
  judge: "--judge <provider/name>",
  roles: { spelling: "--role <role=model>", parse: parseAssignment },
  baseUrl: "--base-url <url>",
  batchDir: "--batch-dir <folder>",
  vault: "--vault <folder>",
  ...Object.fromEntries(
    ["since", "until", "asOf", "at", "now", "expires"].map((field) => [field, `--${dashed(field)} <time>`]),
  ),
};

const PINNED_FILTER: Flag = { description: "only pinned memories", negation: "only the others" };

const HELP_GROUPS: [string, Record<string, unknown>][] = [
  ["Filters:", filters],
  ["Chat model:", runFields],
];

/** What a field's schema says of the text that may be typed for it. */
export interface FieldInfo {
  name: string;
  schema: z.ZodMiniType;
  description: string;
  isRequired: boolean;
  isList: boolean;
  /** The schema of the value, or of one element if the field is a list. */
  value: JsonSchema;
}

export function describeFields(shape: Record<string, z.ZodMiniType>): FieldInfo[] {
  const { properties = {}, required = [] } = z.toJSONSchema(z.object(shape), {
    io: "input",
    unrepresentable: "any",
  });
  return Object.entries(properties as Record<string, JsonSchema>).map(([name, described]) => {
    const forms = (described.anyOf ?? [described]) as JsonSchema[];
    const list = forms.find(({ type }) => type === "array");
    const usual = described.default === undefined ? "" : ` (default: ${described.default})`;
    return {
      name,
      schema: shape[name],
      description: asHelp(described.description ?? "") + usual,
      isRequired: required.includes(name),
      isList: list !== undefined,
      value: (list?.items ?? forms[0]) as JsonSchema,
    };
  });
}

/** The options that set a field: one, or two if it can be negated. */
export function optionsFor(field: FieldInfo, declared: string | Flag = {}): Option[] {
  const { name, value, isList } = field;
  const common = field.schema === filters.pinned ? PINNED_FILTER : COMMON_FLAGS[name];
  const flag = { ...asFlag(common ?? {}), ...asFlag(declared) };
  const { spelling = usualSpelling(field), description = field.description } = flag;
  const hint = isList ? (flag.commas ? "; separated by commas" : "; repeat for more") : "";
  const option = new Option(spelling, description + hint).makeOptionMandatory(field.isRequired);
  if (value.enum) option.choices(value.enum as string[]);
  if (value.type !== "boolean") option.argParser(parserFor(field, flag));
  if (flag.preset) option.preset(flag.preset);
  const group = HELP_GROUPS.find(([, fields]) => fields[name] === field.schema);
  const options = flag.negation ? [option, new Option(`--no-${dashed(name)}`, flag.negation)] : [option];
  return group ? options.map((each) => each.helpGroup(group[0])) : options;
}

/** `spelling` is as in "<id>" or "[text...]". The words of a text are joined and checked later. */
export function argumentFor(field: FieldInfo, spelling: string): Argument {
  const isText = spelling.includes("...") && !field.isList;
  const argument = new Argument(spelling, field.description + (isText ? " (- reads stdin)" : ""));
  if (field.value.enum) return argument.choices(field.value.enum as string[]);
  return isText ? argument : argument.argParser(parserFor(field, {}));
}

/** A value is checked against its field, and passed on as it was typed: the operation reads it again. */
function parserFor(field: FieldInfo, { parse, commas }: Flag): (text: string, earlier: unknown) => unknown {
  const read = (text: string, earlier: unknown): unknown => {
    if (parse) return parse(text, earlier as never);
    const values = (commas ? text.split(",").map((each) => each.trim()) : [text]).map((each) =>
      parseValue(each, field.value),
    );
    return field.isList ? [...((earlier ?? []) as unknown[]), ...values] : values[0];
  };
  return (text, earlier) => {
    try {
      const value = read(text, earlier);
      validate(field.schema, value, "");
      return value;
    } catch (error) {
      // Commander names the flag and its value, so only the problem is wanted.
      const problem = messageOf(error)
        .replace(/^: (?:\[\d+\]: )?/, "")
        .replace(/^must/, "It must");
      throw new InvalidArgumentError(problem);
    }
  };
}

function parseValue(text: string, schema: JsonSchema): unknown {
  if (schema.enum && !schema.enum.includes(text))
    throw new Error(`Allowed choices are ${schema.enum.join(", ")}.`);
  return schema.type === "integer" || schema.type === "number" ? parseNumber(text, schema) : text;
}

function parseNumber(
  text: string,
  { type, minimum = -Infinity, maximum = Infinity, exclusiveMinimum = -Infinity }: JsonSchema,
): number {
  const number = Number(text);
  if (type === "integer" ? !/^-?\d+$/.test(text) : text.trim() === "" || !Number.isFinite(number))
    throw new Error(`It must be a ${type === "integer" ? "whole " : ""}number.`);
  if (number < minimum) throw new Error(`It must be ${minimum} or more.`);
  if (number <= Number(exclusiveMinimum)) throw new Error(`It must be above ${exclusiveMinimum}.`);
  if (number > maximum) throw new Error(`It must be at most ${maximum}.`);
  return number;
}

function parseObject(text: string): unknown {
  const parsed = JSON.parse(text);
  if (parsed?.constructor === Object) return parsed;
  throw new Error(`It must be a JSON object, such as '{"ticket": 42}'.`);
}

function usualSpelling({ name, value: { type } }: FieldInfo): string {
  const placeholder = type === "integer" ? "count" : type === "number" ? type : "value";
  return type === "boolean" ? `--${dashed(name)}` : `--${dashed(name)} <${placeholder}>`;
}

function asFlag(declared: string | Flag): Flag {
  return typeof declared === "string" ? { spelling: declared } : declared;
}

/** "At most this many." becomes "at most this many". A name such as "HotpotQA" keeps its capital. */
function asHelp(sentences: string): string {
  return sentences.replace(/^[A-Z](?![a-z]*[A-Z])/, (letter) => letter.toLowerCase()).replace(/\.$/, "");
}
