import { escapeControls } from "../../display/terminal.ts";
import type { Command as Declared, GlobalFlags, Terminal } from "../../operations/command.ts";
import { inScopeOfId } from "../../operations/in-scopes.ts";
import { type Operation, ownFields } from "../../operations/operation.ts";
import { EXIT } from "./exit.ts";
import { reportingRun, type Session, withSession } from "./session.ts";
import { ask, clearStatus, notify } from "./terminal.ts";
import { readText } from "./text-argument.ts";

type Input = Record<string, unknown>;

export async function execute(
  operation: Operation,
  declared: Declared,
  { detach, ...typed }: Input,
  flags: GlobalFlags,
): Promise<void> {
  const given = (await declared.prepare?.(typed, { flags, readText })) ?? typed;
  const store = typeof declared.store === "string" ? declared.store : declared.store.for(given);
  const followsRun = operation.resumable || declared.followsRun;
  const interrupted = declared.interrupted ?? (followsRun ? "" : undefined);
  await withSession(flags, { store, interrupted }, async (session) => {
    const input = { ...given, ...scopeFields(operation, given, session) } as Input & { scope: string };
    if (declared.defaultScope && session.chosenScope === undefined)
      input.scope = await declared.defaultScope(input, session);
    const terminal = terminalFor(operation, declared, input, session);
    const work = (): Promise<unknown> => declared.run?.(input, terminal) ?? terminal.proceed(input);
    await (followsRun ? reportingRun(session, detach === true, work) : work());
  });
}

/** The usual scope. An operation that reads also gets the usual further ones, beside those that --also names. */
function scopeFields({ input: { shape }, access }: Operation, given: Input, session: Session): Input {
  if (!("scope" in shape)) return {};
  const { scope, also } = session.scopes();
  if (!("also" in shape) || access !== "read") return { scope };
  const named = (given.also ?? []) as string[];
  return { scope, also: [...new Set([...also, ...named])].filter((other) => other !== scope) };
}

function terminalFor(own: Operation, declared: Declared, input: Input, session: Session): Terminal {
  const { flags, watch, scopes } = session;
  let streamed = false;
  if (declared.streams && !flags.json) {
    watch.onText = (text) => {
      streamed = true;
      clearStatus();
      process.stdout.write(escapeControls(text));
    };
  }

  const call = (operation: Operation, fields: Input): Promise<unknown> =>
    session.call(operation, ownFields(operation, fields), watch);

  async function show(result: unknown, { print, notices, exitStatus }: Operation = own): Promise<void> {
    const view = { input, streamed, scopes };
    if (streamed) process.stdout.write("\n");
    await session.print(result, (shown, wrap) => print?.(shown, wrap, view) ?? "");
    notify(...(notices?.(result, view) ?? []));
    const status = exitStatus?.(result);
    if (status) process.exitCode = EXIT[status];
  }

  async function perform(operation: Operation, fields: Input): Promise<unknown> {
    const result = await (declared.anyScope
      ? inScopeOfId(scopes(), (scope) => call(operation, { ...fields, scope }))
      : call(operation, fields));
    await show(result, operation);
    return result;
  }

  return {
    ...{ flags, watch, scopes, path: session.path, chosenScope: session.chosenScope, print: session.print },
    ...({ call, show, perform } as Pick<Terminal, "call" | "show" | "perform">),
    callOwn: (fields) => call(own, fields),
    proceed: (fields) => perform(own, fields),
    notify,
    confirm: async (question) => /^y(es)?$/i.test((await ask(`${question} [y/N] `)).trim()),
  };
}
