import * as z from "zod/mini";
import { BethinkError } from "../core/errors.ts";
import { WIKI_KINDS } from "../core/memory.ts";
import { parsePrivateScope, privateScope, publicScope } from "../core/private-scopes.ts";
import { counted, grouped, shellWord } from "../core/text/phrases.ts";
import { escapeControls } from "../display/terminal.ts";
import { list } from "../features/memories/operations/read.ts";
import type { ImportReceipt } from "../memory/bulk.ts";
import type { ExportedMemory, ExportedRecord, ExportRecord } from "../memory/transfer.ts";
import { requireScope } from "../operations/caller.ts";
import { HEADINGS, UsageError } from "../operations/command.ts";
import { name, optional, scope } from "../operations/fields.ts";
import { operation } from "../operations/operation.ts";
import { journaled } from "../runs/journaled.ts";
import { loadConfig } from "../services/config.ts";
import { captureScope, type Scopes } from "../services/default-scope.ts";
import { commonGitFolder, isCloneScope, repositoryScopes, saveScopes } from "../services/repository.ts";
import type { Database } from "../store/database.ts";

/** The index of a wiki's pages is not copied, because each scope builds its own. */
const WIKI_INDEX = "wiki-pages/";

export type MergeReceipt = ImportReceipt & { from: string; scope: string };

export const merge = operation({
  name: "merge",
  description:
    "Copies all that another scope holds into this one, with ids, dates and history, and attaches its wikis. " +
    "The other scope is left as it is. Running it again copies only what is new.",
  input: z.strictObject({ scope, from: name.check(z.describe("The scope to copy from.")) }),
  access: "write",
  async handle({ scope, from }, context): Promise<MergeReceipt> {
    const { services, caller } = context;
    requireScope(caller, from);
    if (from === scope) throw new BethinkError("invalid", `merge: ${from} cannot be merged into itself.`);
    const { exportRecords, importExported } = await import("../memory/transfer.ts");
    const receipt = await journaled(services.database, { scope, kind: "import" }, context, (run) =>
      importExported(services, run, movedTo(scope, exportRecords(services.database, from))),
    );
    await attachWikis(services.database, from, scope);
    return { ...receipt, from, scope };
  },
  command: {
    usage: "merge [from]",
    summary: "copy one scope into another, or this clone's earlier scopes into its project's",
    heading: HEADINGS.teams,
    examples: ["bethink merge", "bethink merge repos/app-3f9c2a7b --scope repos/github.com/acme/app"],
    fields: {
      from: optional(name, "The scope to copy from. By default each that this clone has had before."),
    },
    store: "fail",
    async run({ scope, from }, { proceed, call, chosenScope, scopes, flags, notify }) {
      if (from !== undefined) return proceed({ scope, from });
      const gitFolder = chosenScope === undefined && commonGitFolder(process.cwd());
      if (!gitFolder) throw new UsageError("name the scope to copy from");
      const { all } = repositoryScopes(gitFolder);
      if (all.length === 1) return notify(`This clone has had no other scope than ${all[0]}.`);
      const receipts: MergeReceipt[] = [];
      const project = all[all.length - 1];
      const own = captureScope(loadConfig({ store: flags.store }), project);
      for (const pair of pairScopes(all, scopes())) {
        // Teammates had no cause to read a scope that the clone had to itself, so its conversations stay private.
        const isKeptPrivate =
          own !== project &&
          pair.scope === project &&
          isCloneScope(pair.from) &&
          (await call(list, { scope: pair.from, kind: "message", limit: 1 })).length > 0;
        receipts.push(await proceed(isKeptPrivate ? { ...pair, scope: own } : pair));
        if (isKeptPrivate)
          notify(
            `It holds conversations, so only you can read the copy. To share it all: bethink merge ${shellWord(pair.from)} --scope ${shellWord(project)}`,
          );
      }
      if (receipts.every(({ conflicts }) => conflicts.length === 0)) saveScopes(gitFolder, all.slice(-1));
    },
  },
  print: ({ stored, duplicates, from, scope }) =>
    escapeControls(
      `Copied ${counted(stored, "memory", "memories")} from ${from} to ${scope}` +
        (duplicates > 0 ? `; ${grouped(duplicates)} already there.` : "."),
    ),
  notices: ({ from, stored, duplicates, conflicts }) => [
    ...conflicts.map(({ reason }) => `Left out: ${reason}`),
    ...(conflicts.length === 0 && stored + duplicates > 0
      ? [`To erase the original: bethink forget --all --scope ${shellWord(from)}`]
      : []),
  ],
  exitStatus: ({ conflicts }) => conflicts.length > 0 && "failed",
});

/** Says where each of a clone's earlier scopes goes. The user's private parts stay private. */
function pairScopes(all: string[], read: Scopes): { from: string; scope: string }[] {
  const [earlier, project] = [all.slice(0, -1), all[all.length - 1]];
  return [read.scope, ...read.also]
    .filter((from) => earlier.includes(publicScope(from)))
    .map((from) => {
      const person = parsePrivateScope(from)?.person;
      return { from, scope: person ? privateScope(project, person) : project };
    });
}

async function* movedTo(
  scope: string,
  records: AsyncIterable<ExportRecord>,
): AsyncGenerator<ExportedMemory | ExportedRecord> {
  for await (const record of records) {
    if (record.type === "memory" && !WIKI_KINDS.includes(record.kind)) yield { ...record, scope };
    if (record.type === "record" && !record.collection.startsWith(WIKI_INDEX)) yield { ...record, scope };
  }
}

/** The vault that was attached last is the one in use, so the target's own are attached again after the others. */
async function attachWikis(database: Database, from: string, scope: string): Promise<void> {
  const { attach, listVaults } = await import("../features/wiki/attachments.ts");
  const vaults = [...(await listVaults(database, scope)), ...(await listVaults(database, from))];
  for (const root of vaults.reverse()) await attach(database, scope, root);
}
