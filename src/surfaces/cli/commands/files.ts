/** The commands that move records between the store and files. */

import * as z from "zod/mini";
import { counted } from "../../../core/text/phrases.ts";
import { storageNotices } from "../../../display/wording.ts";
import { exportRecords, INCLUDE_FORGOTTEN, importRecords } from "../../../features/transfer/operations.ts";
import { describeForgotten, leftOutOf, renderImport } from "../../../features/transfer/render.ts";
import { HEADINGS } from "../../../operations/command.ts";
import { name, optional } from "../../../operations/fields.ts";
import { projectRoot } from "../../../services/tied-files.ts";
import { EXIT } from "../exit.ts";
import { withSession } from "../session.ts";
import { special } from "../special.ts";
import { notify } from "../terminal.ts";

export const importing = special({
  usage: "import <path>",
  summary: "store chats, notes, tables, or another product's export",
  description:
    "Store an export of ChatGPT, Claude, Slack, WhatsApp, Telegram or mem0, Claude Code transcripts, the MCP reference server's file, " +
    "a folder of Markdown, CSV, JSON or JSON Lines of messages, or bethink's own export. " +
    "Owners get a scope each unless you give --scope. Importing again stores nothing twice.",
  heading: HEADINGS.store,
  examples: [
    "bethink import chatgpt-export.zip --scope personal",
    "bethink import ~/.claude/projects --dry-run",
    `echo '{"text": "Hi!", "speaker": "Ana", "at": "2026-05-08"}' | bethink import -`,
    "bethink export --store old.db | bethink import - --store new.db",
  ],
  fields: {
    path: name.check(z.describe("A file, folder or zip archive, or - for stdin.")),
    dates: optional(
      z.enum(["day-first", "month-first", "year-first"]),
      "How to read 03/04/26, if the file's other dates do not show it.",
    ),
    encoding: optional(
      name,
      "The file's encoding, such as windows-1250. By default it is told from the bytes.",
    ),
    dryRun: optional(z.boolean(), "Say what would be imported, and store nothing."),
    includeForgotten: optional(z.boolean(), INCLUDE_FORGOTTEN),
  },
  act({ path, ...given }, flags) {
    const interrupted = "What was stored is kept. Run it again to finish: nothing is stored twice.";
    return withSession(
      flags,
      { store: given.dryRun ? "unused" : "create", interrupted },
      async ({ call, config, scopes, watch, print }) => {
        const { importFile } = await import("../../../features/transfer/import-file.ts");
        // Only --scope merges all owners into one scope. A scope from the settings is just the default.
        const options = { ...given, scope: flags.scope, home: scopes().scope };
        const receipt = await importFile(
          { call, config },
          path === "-" ? process.stdin : path,
          options,
          watch,
        );
        await print(receipt, renderImport);
        notify(...leftOutOf(receipt), ...storageNotices(receipt));
        if (receipt.conflicts.length + receipt.faults > 0) process.exitCode = EXIT.failed;
      },
    );
  },
});

export const exporting = special({
  usage: "export [file]",
  summary: "write the store, with its history, as JSON Lines",
  description:
    "Write every version of every memory as JSON Lines: the whole store, unless you choose a scope.",
  heading: HEADINGS.store,
  examples: ["bethink export backup.jsonl", "bethink export --scope users/ana | gzip > ana.jsonl.gz"],
  fields: {
    file: optional(name, "A file that only you can read, written whole or not at all. Stdout by default."),
  },
  act: ({ file = "-" }, flags) =>
    withSession(
      flags,
      { store: "fail", interrupted: "The export was not finished." },
      async ({ call, path, chosenScope, watch }) => {
        const { writeRecords } = await import("../write-records.ts");
        const records = await call(exportRecords, { scope: chosenScope });
        await writeRecords(records, file, { storePath: path, signal: watch.signal as AbortSignal });
      },
    ),
});

export const seed = special({
  usage: "seed",
  summary: "start this repository's memory from its docs, agent instructions and git log",
  heading: HEADINGS.agents,
  fields: { includeForgotten: optional(z.boolean(), INCLUDE_FORGOTTEN) },
  act: ({ includeForgotten }, flags) =>
    withSession(
      flags,
      { store: "create", interrupted: "Run it again to finish." },
      async ({ call, scopes, watch, print }) => {
        const { seedsOf } = await import("../../../features/capture/seed.ts");
        const receipt = await call(
          importRecords,
          { scope: scopes().scope, includeForgotten, records: seedsOf(projectRoot(".")) },
          watch,
        );
        await print(
          receipt,
          ({ stored, duplicates, forgotten }) =>
            `Stored ${counted(stored, "memory", "memories")} from documents and commits; ${duplicates} already there${describeForgotten(forgotten)}.`,
        );
        notify(...receipt.notices);
      },
    ),
});
