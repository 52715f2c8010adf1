import type * as z from "zod/mini";
import { BethinkError } from "../core/errors.ts";
import { validate } from "../core/validate.ts";
import type { Watch } from "../runs/run.ts";
import type { Services } from "../services/services.ts";
import { type Access, type Caller, requireAccess, requireScope, requireWholeStore } from "./caller.ts";
import { localFieldsOf } from "./fields.ts";

/** What a handler is given beside its input. */
export interface Context extends Watch {
  services: Services;
  caller: Caller;
  /** The id of the run that this call goes on with. */
  resuming?: string;
}

/**
 * One thing that the product does. The library, the CLI and MCP all call these, so they validate, authorise
 * and answer alike. Input and result are JSON, or streams of it.
 */
export interface Operation<Input extends z.ZodMiniObject = z.ZodMiniObject, Result = unknown> {
  name: string;
  /** Written for a model as much as for a person: what it does, and when to use it. */
  description: string;
  /** Its `scope` and `also`, if it has them, are checked against the caller before `handle` runs. */
  input: Input;
  /** `admin` also needs the whole store, unless `withinReach` says that the handler keeps to the caller's scopes. */
  access: Access;
  withinReach?: true;
  /** Set if no remote caller may call it at all. Single fields are marked with `localOnly`. */
  local?: true;
  /** Set if a model may call it, as an MCP tool. */
  tool?: { title: string; idempotent: boolean };
  handle(input: z.output<Input>, context: Context): Promise<Result>;
}

export type InputOf<Op extends Operation> = z.input<Op["input"]>;
export type ResultOf<Op extends Operation> = Awaited<ReturnType<Op["handle"]>>;

export function operation<Input extends z.ZodMiniObject, Result>(
  definition: Operation<Input, Result>,
): Operation<Input, Result> {
  return definition;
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

/** An operation of a module that is loaded on first use, as `lazy(import("../features/ask/operations.ts"), "ask")`. */
export async function lazy<Module, Name extends keyof Module>(
  module: Promise<Module>,
  name: Name,
): Promise<Module[Name]> {
  return (await module)[name];
}
