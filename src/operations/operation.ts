import type * as z from "zod/mini";
import { BethinkError } from "../core/errors.ts";
import { validate } from "../core/validate.ts";
import type { Page } from "../display/reports/types.ts";
import type { Wrap } from "../display/terminal.ts";
import type { Watch } from "../runs/run.ts";
import type { Scopes } from "../services/default-scope.ts";
import type { Services } from "../services/services.ts";
import { type Access, type Caller, requireAccess, requireScope, requireWholeStore } from "./caller.ts";
import type { Command, Fields } from "./command.ts";
import { localFieldsOf } from "./fields.ts";
import type { Tool } from "./tool.ts";

/** What a handler is given beside its input. */
export interface Context extends Watch {
  services: Services;
  caller: Caller;
  /** The id of the run that this call goes on with. */
  resuming?: string;
}

interface Common<Input extends z.ZodMiniObject, Result> {
  name: string;
  /** Written for a model as much as for a person: what it does, and when to use it. */
  description: string;
  /** The input's `scope` and `also`, if present, are checked against the caller before `handle` runs. */
  input: Input;
  /** `admin` also needs the whole store, unless `withinReach` says that the handler keeps to the caller's scopes. */
  access: Access;
  withinReach?: true;
  /** Set if no remote caller may call it at all. Single fields are marked with `localOnly`. */
  local?: true;
  /** Set if it may be a run, whose kind is then its name. `runs resume` calls it again with the same input. */
  resumable?: true;
  handle(input: z.output<Input>, context: Context): Promise<Result>;
  /** Formats the result as text for a terminal. */
  print?(result: NoInfer<Result>, wrap: Wrap, view: View<NoInfer<z.input<Input>>>): string | Promise<string>;
  /** What a command says on stderr after the result. */
  notices?(result: NoInfer<Result>, view: View<NoInfer<z.input<Input>>>): string[];
  /** Set where a result can mean that its command did not succeed. */
  exitStatus?(result: NoInfer<Result>): "failed" | "paused" | false;
  /** Formats a run's result as a report for the console. */
  page?(result: NoInfer<Result>): Promise<Page>;
}

/**
 * One thing that the product does. The library, the CLI and MCP all call these, so they validate, authorise
 * and answer alike. Input and result are JSON, or streams of it.
 */
export interface Operation<Input extends z.ZodMiniObject = z.ZodMiniObject, Result = unknown>
  extends Common<Input, Result> {
  command?: OneOrMore<Command & { fields?: Fields }>;
  /** Set if a model may call it, as an MCP tool. */
  tool?: Tool & { fields?: Fields };
}

/** An operation as it is written, where its command and its tool are checked against its input and result. */
interface Declaration<
  Input extends z.ZodMiniObject,
  Result,
  CommandFields extends Fields,
  ToolFields extends Fields,
> extends Common<Input, Result> {
  command?: OneOrMore<
    { fields?: CommandFields } & Command<NoInfer<Given<Input, CommandFields>>, NoInfer<Result>>
  >;
  tool?: { fields?: ToolFields } & Tool<NoInfer<Given<Input, ToolFields>>, NoInfer<Result>>;
}

/** What a command was asked, for the wording of its result. */
export interface View<Input> {
  input: Input;
  /** Whether an answer was printed already, as the model wrote it. */
  streamed: boolean;
  scopes(): Scopes;
}

type OneOrMore<Item> = Item | Item[];

/** An input without its scope, and with some fields added or replaced. */
type Given<Input extends z.ZodMiniObject, Added extends Fields> = z.input<
  z.ZodMiniObject<Omit<Input["shape"], "scope" | keyof Added> & Added, z.core.$strict>
>;

type NoFields = Record<never, never>;

export type InputOf<Op extends Operation> = z.input<Op["input"]>;
export type ResultOf<Op extends Operation> = Awaited<ReturnType<Op["handle"]>>;

/** Declares an operation. Write `handle` before what shows its result, so that the result's type is inferred. */
export function operation<
  Input extends z.ZodMiniObject,
  Result,
  CommandFields extends Fields = NoFields,
  ToolFields extends Fields = NoFields,
>(declaration: Declaration<Input, Result, CommandFields, ToolFields>): Operation<Input, Result> {
  return declaration as Operation<Input, Result>;
}

/** The operations that some modules export. */
export function operationsIn(modules: object[]): Operation[] {
  return modules.flatMap((module) => Object.values(module).filter((each) => each?.handle !== undefined));
}

/** Leaves out the fields that only a command or a tool has. */
export function ownFields({ input }: Operation, given: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(given).filter(([field]) => field in input.shape));
}

export async function invoke<Input extends z.ZodMiniObject, Result>(
  operation: Operation<Input, Result>,
  given: z.input<Input>,
  context: Context,
): Promise<Result> {
  const input = validate(operation.input, given, operation.name);
  authorise(operation, input, context.caller);
  return operation.handle(input, context);
}

export function authorise(operation: Operation, input: Record<string, unknown>, caller: Caller): void {
  const { name, access, local } = operation;
  requireAccess(caller, access, name);
  if (access === "admin" && !operation.withinReach) requireWholeStore(caller, name);
  const { scope, also = [] } = input as { scope?: string; also?: string[] };
  for (const each of scope === undefined ? also : [scope, ...also]) requireScope(caller, each);
  if (caller.local) return;
  if (local) throw new BethinkError("forbidden", `${name} can only be called locally.`);
  const field = localFields(operation).find((each) => input[each] !== undefined);
  if (field) throw new BethinkError("forbidden", `${name}: only a local caller may choose ${field}.`);
}

const knownLocalFields = new WeakMap<Operation, string[]>();

/** The fields that a remote caller must leave out. */
export function localFields(operation: Operation): string[] {
  const fields = knownLocalFields.get(operation) ?? localFieldsOf(operation.input);
  knownLocalFields.set(operation, fields);
  return fields;
}

/** `invoke`, for one caller of one store. The operation may still be loading. */
export type Call = <Input extends z.ZodMiniObject, Result>(
  operation: Operation<Input, Result> | Promise<Operation<Input, Result>>,
  input: z.input<Input>,
  watch?: Watch,
) => Promise<Result>;

export function callAs(caller: Caller, services: Services): Call {
  return async (operation, input, watch) => invoke(await operation, input, { ...watch, services, caller });
}

/** An operation of a module that is loaded on first use, as `lazy(import("./operations.ts"), "ask")`. */
export async function lazy<Module, Name extends keyof Module>(
  module: Promise<Module>,
  name: Name,
): Promise<Module[Name]> {
  return (await module)[name];
}
