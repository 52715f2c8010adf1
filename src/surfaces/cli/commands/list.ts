import type { Command } from "commander";
import type { ListOptions } from "../../../app/scope.ts";
import { renderList } from "../../../features/memories/render.ts";
import { addFilters, examples, type Flags, itemCount, nonEmpty, withTags } from "../options.ts";
import { notify } from "../terminal.ts";
import { withStore } from "../with-store.ts";

type ListFlags = Flags<ListOptions> & { limit: number };

export function addList(program: Command): void {
  const command = program
    .command("list")
    .description("list a scope's memories, newest first")
    .option("-n, --limit <count>", "at most this many", itemCount, 50)
    .option("--after <id>", "go on after this memory", nonEmpty)
    .option("--retired", "the retired memories, in place of the others");
  addFilters(command)
    .addHelpText("after", examples("bethink list -n 5", "bethink list --scope personal --tag ops --json"))
    .action(list);
}

function list(flags: ListFlags, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "empty" }, async ({ store, scopes, print }) => {
    const { scope } = scopes();
    const memories = await store.scope(scope).list(withTags(flags));
    await print(memories, renderList);
    if (memories.length === 0) notify(`Nothing to list in ${scope}. \`bethink status\` lists the scopes.`);
    if (memories.length === flags.limit) notify(`For the next page, add --after ${memories.at(-1)?.id}`);
  });
}
