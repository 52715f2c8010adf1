import type { Command } from "commander";
import type { Experience } from "../../../../features/learn/facade.ts";
import { nonEmpty } from "../../options.ts";
import type { Session, SessionOptions } from "../../session.ts";
import { withStore } from "../../with-store.ts";

export const loadRender = (): Promise<typeof import("../../../../features/learn/render.ts")> =>
  import("../../../../features/learn/render.ts");

/** A subcommand that works on the usual scope, or on an environment's. */
export function inEitherScope(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .option("--env <environment>", "in this environment's scope, in place of yours", nonEmpty);
}

export async function scopeFor(env: string | undefined, { store, scopes }: Session): Promise<string> {
  return env === undefined ? scopes().scope : store.learn.scopeOf(env);
}

export function withExperience(
  command: Command,
  ifMissing: SessionOptions["ifMissing"],
  work: (experience: Experience, session: Session) => Promise<void>,
): Promise<void> {
  return withStore(command, { ifMissing }, async (session) =>
    work(session.store.scope(await scopeFor(command.opts().env, session)).learn, session),
  );
}

/** The flags that are the library's options. */
export function withoutEnv<Flags extends object>({ env: _env, ...others }: Flags & { env?: string }): Flags {
  return others as Flags;
}
