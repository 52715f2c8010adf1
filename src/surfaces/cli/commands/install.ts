import { Argument, type Command } from "commander";
import type { Change, Client } from "../../install/install.ts";
import { examples } from "../options.ts";
import { ask, notify, paint, print } from "../terminal.ts";
import { withStore } from "../with-store.ts";

const CLIENTS: Client[] = ["claude-code", "codex", "cursor"];

export function addInstall(program: Command): void {
  const forClient = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .addArgument(new Argument("<client>").choices(CLIENTS))
      .option("--dry-run", "show the changes, and make none");
  forClient("install", "give a coding agent this memory")
    .option("--background", "have your chat model choose notes by itself, which sends it your history")
    .option("--no-background", "do not, and do not ask")
    .addHelpText("after", examples("bethink install claude-code", "bethink install codex --dry-run"))
    .action(install);
  forClient("uninstall", "undo install; the memories stay").action(uninstall);
}

async function install(
  client: Client,
  { dryRun, background }: { dryRun?: boolean; background?: boolean },
  command: Command,
): Promise<void> {
  const { realpathSync } = await import("node:fs");
  const { prove, register } = await import("../../install/install.ts");
  await withStore(command, { ifMissing: dryRun ? "empty" : "create" }, async (session) => {
    const { store, scope } = command.optsWithGlobals();
    // A URL may hold a password, so it stays in the settings or the environment.
    const isNamedFile = (store ?? process.env.BETHINK_STORE) && !session.path.includes("://");
    const chosen = [...(isNamedFile ? ["--store", session.path] : []), ...(scope ? ["--scope", scope] : [])];
    const launch = { command: process.execPath, args: [realpathSync(process.argv[1]), ...chosen] };
    const changes = register(client, launch, dryRun);
    const proved = client === "claude-code" && !dryRun;
    if (proved) await prove({ ...launch, args: launch.args.slice(0, isNamedFile ? 3 : 1) }, session.store);
    await session.print({ changes, proved }, renderChanges);
    if (!dryRun)
      await (await import("../../install/background.ts")).offerBackground(background, {
        ask: process.stdin.isTTY ? ask : undefined,
        notify,
      });
  });
}

async function uninstall(client: Client, { dryRun }: { dryRun?: boolean }, command: Command): Promise<void> {
  const { register } = await import("../../install/install.ts");
  await print(
    { changes: register(client, undefined, dryRun) },
    renderChanges,
    command.optsWithGlobals().json,
  );
}

function renderChanges({ changes, proved }: { changes: Change[]; proved?: boolean }): string {
  const lines = changes.flatMap(({ path, removed, added }) => [
    paint("bold", path),
    ...removed.map((line) => paint("red", `  - ${line}`)),
    ...added.map((line) => paint("green", `  + ${line}`)),
  ]);
  const proof = proved ? ["Capture and recall work from another folder. Restart the agent to use them."] : [];
  return [...(lines.length > 0 ? lines : ["There was nothing to change."]), ...proof].join("\n");
}
