import { type Command, Option } from "commander";
import { counted, grouped } from "../../../core/text/phrases.ts";
import { redactionNotices } from "../../../display/wording.ts";
import type { FileReceipt, ImportFileOptions } from "../../../features/transfer/import-file.ts";
import { EXIT, interruptibly } from "../exit.ts";
import { examples, nonEmpty } from "../options.ts";
import { harmless, notify } from "../terminal.ts";
import { withStore } from "../with-store.ts";

const MOST_LISTED = 10;

export function addImport(program: Command): void {
  program
    .command("import")
    .summary("store chats, notes, tables, or another product's export")
    .description(
      "Store a ChatGPT or Claude export, Claude Code transcripts, a mem0 export, the MCP reference server's file, " +
        "a folder of Markdown, CSV, JSON or JSON Lines of messages, or bethink's own export. " +
        "Owners get a scope each unless you give --scope. Importing again stores nothing twice.",
    )
    .argument("<path>", "a file, folder or zip archive, or - for stdin", nonEmpty)
    .addOption(new Option("--dates <order>", "how to read 03/04/2026").choices(["day-first", "month-first"]))
    .option("--dry-run", "say what would be imported, and store nothing")
    .addHelpText(
      "after",
      examples(
        "bethink import chatgpt-export.zip --scope personal",
        "bethink import ~/.claude/projects --dry-run",
        `echo '{"text": "Hi!", "speaker": "Ana", "at": "2026-05-08"}' | bethink import -`,
        "bethink export --store old.db | bethink import - --store new.db",
      ),
    )
    .action(importFile);
}

function importFile(path: string, { dryRun, dates }: ImportFileOptions, command: Command): Promise<void> {
  if (dryRun) command.parent?.setOptionValue("store", ":memory:");
  return interruptibly(
    "What was stored is kept. Run it again to finish: nothing is stored twice.",
    (signal) =>
      withStore(command, { ifMissing: "create", signal }, async ({ store, scopes, watch, print }) => {
        // Only the flag merges owners: a scope from the settings is a default, not an order.
        const options = { scope: command.optsWithGlobals().scope, home: scopes().scope, dryRun, dates };
        const receipt = await store.importFile(path === "-" ? process.stdin : path, options, watch);
        await print(receipt, renderImport);
        notify(...leftOutOf(receipt), ...redactionNotices(receipt.redacted), ...receipt.notices);
        if (receipt.conflicts.length + receipt.faults > 0) process.exitCode = EXIT.failed;
      }),
  );
}

function leftOutOf({ conflicts, skipped }: FileReceipt): string[] {
  const all = [...conflicts, ...skipped];
  const listed = all
    .slice(0, MOST_LISTED)
    .map(({ place, position, reason }) => `${place ?? `Record ${position}`}: ${reason}`);
  return all.length > MOST_LISTED
    ? [...listed, `And ${grouped(all.length - MOST_LISTED)} more; --json lists all.`]
    : listed;
}

function renderImport({ run, stored, duplicates, conflicts, skipped, scopes }: FileReceipt): string {
  const counts = Object.entries(scopes).map(([scope, count]) => ({ scope: harmless(scope), count }));
  const read = counts.reduce((sum, { count }) => sum + count, 0);
  const where = counts.length === 1 ? counts[0].scope : counted(counts.length, "scope");
  const parts = [
    run === null
      ? `Would import ${counted(read, "record")} into ${where}`
      : `Stored ${counted(stored, "memory", "memories")} in ${where}`,
    duplicates > 0 && `${grouped(duplicates)} already there`,
    conflicts.length > 0 && `${grouped(conflicts.length)} in conflict and left out`,
    skipped.length > 0 && `${grouped(skipped.length)} skipped`,
  ];
  const rows =
    counts.length > 1
      ? counts.slice(0, MOST_LISTED).map(({ scope, count }) => `${grouped(count).padStart(10)}  ${scope}`)
      : [];
  return [`${parts.filter(Boolean).join("; ")}.`, ...rows].join("\n");
}
