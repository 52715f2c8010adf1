import type { Command } from "commander";
import type { Scope } from "../../../app/scope.ts";
import { counted } from "../../../core/text/phrases.ts";
import { renderErasure } from "../../../features/memories/render.ts";
import { inScopeOfId } from "../../../operations/in-scopes.ts";
import { Interrupted } from "../exit.ts";
import { examples } from "../options.ts";
import { ask } from "../terminal.ts";
import { withStore } from "../with-store.ts";

export function addForget(program: Command): void {
  program
    .command("forget")
    .description("erase memories for good, down to their bytes on disk")
    .argument("[id...]", "memories of one scope, each erased with all its versions")
    .option("--all", "erase all that the scope holds")
    .option("-y, --yes", "do not ask before --all")
    .addHelpText(
      "after",
      examples("bethink forget 3f9c2a7b1d4e8f60", "bethink forget --all --scope users/ana --yes"),
    )
    .action(forget);
}

function forget(ids: string[], { all = false, yes = false }, command: Command): Promise<void> {
  if (all === ids.length > 0) command.error("error: give either ids or --all");
  if (all && !yes && !process.stdin.isTTY)
    command.error("error: --all cannot ask with no terminal. Add --yes.");
  return withStore(command, { ifMissing: "fail" }, async ({ store, scopes, print }) => {
    const receipt = all
      ? await forgetAll(store.scope(scopes().scope), yes)
      : await inScopeOfId(scopes(), (scope) => store.scope(scope).forget({ ids }));
    await print(receipt, renderErasure);
  });
}

async function forgetAll(scope: Scope, confirmed: boolean): ReturnType<Scope["forget"]> {
  if (!confirmed) {
    const memories = counted(await scope.count(), "current memory", "current memories");
    const answer = await ask(`Erase all of ${scope.name} (${memories}) for good? [y/N] `);
    if (!/^y(es)?$/i.test(answer.trim())) throw new Interrupted("Nothing was erased.");
  }
  return scope.forget({ all: true });
}
