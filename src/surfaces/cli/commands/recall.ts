import type { Command } from "commander";
import type { RecallOptions } from "../../../app/scope.ts";
import { doubtsAbout, reminderLines } from "../../../display/wording.ts";
import { renderItems } from "../../../features/memories/render.ts";
import {
  addFilters,
  addRecallOptions,
  examples,
  type Flags,
  scopesToRead,
  share,
  withTags,
} from "../options.ts";
import { notify } from "../terminal.ts";
import { textOf } from "../text-argument.ts";
import { withStore } from "../with-store.ts";

type RecallFlags = Flags<RecallOptions> & { context?: boolean };

export function addRecall(program: Command): void {
  const command = program
    .command("recall")
    .description("find the memories that bear on a question")
    .argument("<query...>", "a question or a few words, or - to read them from stdin");
  addRecallOptions(command)
    .option("--min-relevance <share>", "leave out what is less relevant than this, from 0 to 1", share)
    .option("--explain", "say why each ranked where it did")
    .option("--context", "print dated, cited text for a prompt");
  addFilters(command)
    .addHelpText(
      "after",
      examples(
        'bethink recall "why did we drop Redis?" --explain',
        "bethink recall getUserById --effort fast",
        'bethink recall "release plans" --speaker Ana --since 2026-05-01',
        'bethink recall "how do we deploy?" --budget 500 --context',
      ),
    )
    .action(recall);
}

async function recall(words: string[], { context, ...flags }: RecallFlags, command: Command): Promise<void> {
  const query = await textOf(words, command);
  await withStore(command, { ifMissing: "empty" }, async ({ store, scopes, print }) => {
    const { scope, also } = scopesToRead(scopes(), flags.also);
    const found = await store.scope(scope).recall(query, { ...withTags(flags), also });
    await print(found, (shown, wrap) =>
      context ? shown.context.trimEnd() : renderItems(shown.items, scope, wrap),
    );
    const { projectRoot, staleNotices } = await import("../../../services/tied-files.ts");
    notify(
      ...doubtsAbout(found.items),
      ...reminderLines(found.reminders),
      ...staleNotices(projectRoot("."), found.items),
      ...found.notices,
    );
    if (found.items.length === 0 && flags.minRelevance) notify("Nothing clearly matches.");
    else if (found.items.length === 0) {
      notify(`Nothing found in ${[scope, ...also].join(" or ")}. \`bethink status\` lists the scopes.`);
    }
  });
}
