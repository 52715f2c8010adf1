import { resolve } from "node:path";
import type { Command } from "commander";
import type { RememberOptions } from "../../../app/scope.ts";
import { redactionNotices } from "../../../display/wording.ts";
import { renderReceipt } from "../../../features/memories/render.ts";
import { inScopeOfId } from "../../../operations/in-scopes.ts";
import { examples, type Flags, jsonObject, nonEmpty, repeatable, time, withTags } from "../options.ts";
import { notify } from "../terminal.ts";
import { textOf } from "../text-argument.ts";
import { withStore } from "../with-store.ts";

export function addRemember(program: Command): void {
  program
    .command("remember")
    .description("store one memory, word for word")
    .argument("[text...]", "what to remember, or - to read it from stdin")
    .option("--replaces <id>", "make it a new version of this memory", nonEmpty)
    .option("--kind <kind>", "what sort it is, such as decision or preference", nonEmpty)
    .option("--speaker <name>", "who said it", nonEmpty)
    .option("--thread <name>", "the conversation that it belongs to", nonEmpty)
    .option("--at <time>", "when it happened, in ISO 8601 (default: now)", time)
    .option("--ref <name>", "your own name for it; a retry stores nothing twice", nonEmpty)
    .option("--tag <tag>", "a label to filter by; repeat for more", repeatable)
    .option("--metadata <json>", "any JSON object", jsonObject)
    .option("--file <path>", "flag it when this file of the project changes", nonEmpty)
    .option("--pinned", "mark it as important")
    .option("--no-pinned", "unpin the new version")
    .option("--expires <time>", "when recall stops giving it", time)
    .addHelpText(
      "after",
      examples(
        'bethink remember "Staging is reset every night" --tag ops',
        'bethink remember "Staging is reset on Sundays" --replaces 3f9c2a7b1d4e8f60',
        "git log -1 --format=%B | bethink remember -",
        'bethink remember -- "--force is banned on main"',
      ),
    )
    .action(remember);
}

async function remember(
  words: string[],
  { file, ...flags }: Flags<RememberOptions> & { file?: string },
  command: Command,
): Promise<void> {
  const text = await textOf(words, command);
  if (text.trim() === "") command.error("error: there is no text to remember");
  if (file !== undefined) {
    const { projectRoot, tieTo } = await import("../../../services/tied-files.ts");
    flags.metadata = { ...flags.metadata, ...tieTo(projectRoot("."), resolve(file)) };
  }
  await withStore(command, { ifMissing: "create" }, async ({ store, scopes, print }) => {
    const receipt = await inScopeOfId(scopes(), (scope) =>
      store.scope(scope).remember(text, withTags(flags)),
    );
    await print(receipt, renderReceipt);
    notify(...redactionNotices(receipt.redacted), ...receipt.notices);
  });
}
