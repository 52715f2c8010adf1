import type { Command } from "commander";
import { inScopeOfId } from "../../../operations/in-scopes.ts";
import { examples } from "../options.ts";
import { withStore } from "../with-store.ts";

export function addRetire(program: Command): void {
  program
    .command("retire")
    .description("hide a memory from recall, without erasing it")
    .argument("<id>", "the id of any of its versions")
    .addHelpText("after", examples("bethink retire 3f9c2a7b1d4e8f60", "bethink list --retired"))
    .action(retire);
  program
    .command("unretire")
    .description("bring a retired memory back")
    .argument("<id>", "the id of any of its versions")
    .addHelpText("after", examples("bethink unretire 3f9c2a7b1d4e8f60"))
    .action(unretire);
}

function retire(id: string, _flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "fail" }, async ({ store, scopes, print }) => {
    const memory = await inScopeOfId(scopes(), (scope) => store.scope(scope).retire(id));
    await print(memory, ({ id }) => `Retired ${id}. \`bethink unretire ${id}\` brings it back.`);
  });
}

function unretire(id: string, _flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "fail" }, async ({ store, scopes, print }) => {
    const memory = await inScopeOfId(scopes(), (scope) => store.scope(scope).unretire(id));
    await print(memory, ({ id }) => `Brought back ${id}.`);
  });
}
