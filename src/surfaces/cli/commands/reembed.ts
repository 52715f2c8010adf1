import type { Command } from "commander";
import { counted } from "../../../core/text/phrases.ts";
import { interruptibly } from "../exit.ts";
import { examples } from "../options.ts";
import { withStore } from "../with-store.ts";

export function addReembed(program: Command): void {
  program
    .command("reembed")
    .description("fill in missing vectors, or move to another embedder")
    .addHelpText("after", examples("bethink reembed", "bethink reembed --embedder ./models/my-embedder"))
    .action(reembed);
}

function reembed(_flags: object, command: Command): Promise<void> {
  return interruptibly("Run it again to go on from here.", (signal) =>
    withStore(command, { ifMissing: "fail", signal }, async ({ store, watch, print }) =>
      print(await store.reembed(watch), ({ embedded, embedder, notices }) => {
        const outcome =
          embedded > 0
            ? `Embedded ${counted(embedded, "passage")}. The store's embedder is ${embedder}.`
            : `Every passage has its vector. The store's embedder is ${embedder}.`;
        return [outcome, ...notices].join("\n");
      }),
    ),
  );
}
