import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import type { Wiki } from "../../../../features/wiki/facade.ts";
import { STAMP } from "../../../../features/wiki/vault/layout.ts";
import type { Session, SessionOptions } from "../../session.ts";
import type { Render } from "../../terminal.ts";
import { withStore } from "../../with-store.ts";

export type Renderers = typeof import("../../../../features/wiki/render.ts");

/** The vault that `--vault` names, or that the command is run in, or else the scope's. */
export function wikiOf({ store, scopes }: Session, command: Command): Wiki {
  return store.scope(scopes().scope).wiki(vaultOf(command));
}

/** A vault needs a store for its index. With neither, there is no wiki to find. */
export function storeFor(command: Command): Pick<SessionOptions, "ifMissing"> {
  return { ifMissing: command.name() === "init" || vaultOf(command) ? "create" : "empty" };
}

/** Does one thing with the wiki, and prints its result. */
export function withWiki<Result>(
  command: Command,
  work: (wiki: Wiki, session: Session) => Promise<Result>,
  renderer: (renderers: Renderers) => Render<Result>,
): Promise<void> {
  return withStore(command, storeFor(command), async (session) =>
    session.print(
      await work(wikiOf(session, command), session),
      renderer(await import("../../../../features/wiki/render.ts")),
    ),
  );
}

function vaultOf(command: Command): string | undefined {
  return command.optsWithGlobals().vault ?? enclosingVault(process.cwd());
}

function enclosingVault(folder: string): string | undefined {
  if (existsSync(join(folder, STAMP))) return folder;
  return dirname(folder) === folder ? undefined : enclosingVault(dirname(folder));
}
