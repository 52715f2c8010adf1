import type { Command } from "commander";
import { examples, type GlobalOptions } from "../options.ts";
import { withoutStore, withStore } from "../with-store.ts";

export function addBackup(program: Command): void {
  program
    .command("backup")
    .description("copy the store to a new file, even while it is in use")
    .argument("<file>", "a new file, which only you can read")
    .addHelpText("after", examples('bethink backup "backups/$(date +%F).db"'))
    .action(backup);
  program
    .command("restore-backup")
    .description("replace the store with a backup, keeping a copy of it")
    .argument("<file>", "what `bethink backup` wrote")
    .addHelpText("after", examples("bethink restore-backup backups/2026-05-08.db"))
    .action(restoreBackup);
}

function backup(file: string, _flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "fail" }, async ({ store, print }) =>
    print(await store.backup(file), (made) => `Backed up to ${made.file}.`),
  );
}

/** The store is not opened first, since it may be too damaged for that. */
async function restoreBackup(file: string, _flags: object, command: Command): Promise<void> {
  const { loadConfig } = await import("../../../services/config.ts");
  const into = loadConfig({ store: command.optsWithGlobals<GlobalOptions>().store }).store;
  await withoutStore(command, async ({ store, print }) =>
    print(await store.restoreBackup(file, { into }), ({ store, replaced }) =>
      [`Restored ${store}.`, ...(replaced ? [`What it held before is in ${replaced}.`] : [])].join("\n"),
    ),
  );
}
