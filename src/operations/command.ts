/** How an operation declares its command. The command line derives the flags and their help from the input's schema. */
import type * as z from "zod/mini";
import type { Render } from "../display/terminal.ts";
import type { Watch } from "../runs/run.ts";
import type { Scopes } from "../services/default-scope.ts";
import type { Services } from "../services/services.ts";

/** The headings of `bethink --help`, in order. */
export const HEADINGS = {
  start: "Start here:",
  change: "Look and change:",
  agents: "Coding agents:",
  build: "Build on it:",
  store: "The store:",
  teams: "For teams:",
  measure: "Measure:",
};

/** What to do when the store does not exist: make it, read it as empty, or fail. "unused" never opens it. */
export type StoreUse = "create" | "empty" | "fail" | "unused";

export type Fields = Record<string, z.ZodMiniType>;

/** The flags that every command takes, before or after its name. */
export interface GlobalFlags {
  store?: string;
  scope?: string;
  private?: boolean;
  embedder?: string;
  /** Only the commands that verify claims have this. */
  entailer?: string;
  json?: boolean;
}

interface Help {
  /** The words after `bethink`, then the arguments by the names of their fields: "wiki held show <id>". */
  usage: string;
  summary: string;
  /** The heading that it is listed under in its parent's help. */
  heading?: string;
  examples?: string[];
}

/** A command that only holds others. Its `fields` are flags of them all. */
export interface CommandGroup extends Help {
  fields?: Fields;
}

/** How a flag differs from the one that its field would get. */
export interface Flag {
  /** As commander spells it, such as "--decision <text>" or "--no-review". */
  spelling?: string;
  description?: string;
  /** Adds a --no- flag with this description. */
  negation?: string;
  /** Set for a list whose values are separated by commas. */
  commas?: true;
  /** Reads one value, given those of the same flag before it. What it throws is wrong usage. */
  parse?(text: string, earlier: never): unknown;
  /** The value when the flag is given bare. */
  preset?: string;
}

/** `Given` is the operation's input without its scope, and with the command's own `fields`. */
export interface Command<Given = Record<string, unknown>, Result = unknown> extends Help {
  /** Set for the command that runs when its group is named alone. */
  isDefault?: true;
  /** By field: a spelling, other differences, or false for no flag. */
  flags?: { [Field in keyof Given]?: string | Flag | false };
  store: StoreUse | { for(given: Given): StoreUse };
  /** Set to act in whichever readable scope holds the id that is given. */
  anyScope?: true;
  /** Set to print an answer as a model writes it. */
  streams?: true;
  /** Set if it may start or resume a run, though its operation is not `resumable`. */
  followsRun?: true;
  /** If set, Ctrl-C stops the command at a safe point, and this message is shown. */
  interrupted?: string;
  /** Turns what was typed into the input, before the store is opened. It may throw a `UsageError`. */
  prepare?(given: Given, invocation: Invocation): Given | Promise<Given>;
  /** Chooses the scope if none was named. `input` has the usual one, and `services` throws if the store is a server. */
  defaultScope?(input: Given & { scope: string }, session: { services: Services }): Promise<string>;
  /** Takes the place of the usual call. */
  run?(input: Given & { scope: string }, terminal: Terminal<Given, Result>): Promise<unknown>;
}

export interface Invocation {
  flags: GlobalFlags;
  /** Reads stdin for "-", or for no text in a pipeline. Any other text is returned as it is. */
  readText(text: string | undefined): Promise<string>;
}

/** What `run` needs to know of another operation. */
interface Performable<Input> {
  name: string;
  input: z.ZodMiniType<unknown, Input>;
}

export interface Terminal<Given = unknown, Result = unknown> {
  flags: GlobalFlags;
  watch: Watch;
  /** The store's file or URL. */
  path: string;
  /** The scope that a flag, a variable or the settings name. */
  chosenScope: string | undefined;
  scopes(): Scopes;
  /** Calls the command's own operation and prints its result. Fields that the operation lacks are left out. */
  proceed(input: Partial<Given> & { scope?: string }): Promise<Result>;
  /** Calls another operation and prints its result. */
  perform<Input>(operation: Performable<Input>, input: NoInfer<Input>): Promise<unknown>;
  /** Calls the command's own operation, and prints nothing. */
  callOwn(input: Partial<Given> & { scope?: string }): Promise<Result>;
  /** Calls another operation, and prints nothing. */
  call<Input, Value>(
    operation: Performable<Input> & { handle(...args: never[]): Promise<Value> },
    input: NoInfer<Input>,
  ): Promise<Value>;
  /** Prints a result as the given operation declares, or else as the command's own does. */
  show(result: unknown, operation?: Performable<unknown>): Promise<void>;
  /** Prints JSON if that was asked for, and otherwise what `render` returns. */
  print<Value>(value: Value, render: Render<Value>): Promise<void>;
  notify(...notices: string[]): void;
  /** Returns true if the user answers yes. */
  confirm(question: string): Promise<boolean>;
}

/** The command was called wrongly. It ends with exit code 2. */
export class UsageError extends Error {}

/** The user stopped a command. The message says how things stand. */
export class Interrupted extends Error {}

/** Gathers flags of the form KEY=VALUE. */
export function parseAssignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (key === undefined) throw new UsageError("It must be a name, an equals sign and a value.");
  return { ...earlier, [key]: value };
}

/** A field's name as a flag spells it: "dry-run" for "dryRun". */
export function dashed(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
