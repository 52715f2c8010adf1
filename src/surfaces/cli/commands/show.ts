import type { Command } from "commander";
import type { Memory } from "../../../core/memory.ts";
import { renderFields, renderVersions } from "../../../features/memories/render.ts";
import { inScopeOfId } from "../../../operations/in-scopes.ts";
import { examples } from "../options.ts";
import { harmless } from "../terminal.ts";
import { withStore } from "../with-store.ts";

export function addShow(program: Command): void {
  program
    .command("show")
    .description("show one memory whole, with all its fields")
    .argument("<id>", "the id of a version")
    .addHelpText("after", examples("bethink show 3f9c2a7b1d4e8f60"))
    .action(show);
  program
    .command("history")
    .description("show every version of a memory, oldest first")
    .argument("<id>", "the id of any of its versions")
    .addHelpText("after", examples("bethink history 3f9c2a7b1d4e8f60"))
    .action(history);
}

function show(id: string, _flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "fail" }, async ({ store, scopes, print }) =>
    print(await inScopeOfId(scopes(), (scope) => store.scope(scope).show(id)), renderMemory),
  );
}

function history(id: string, _flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "fail" }, async ({ store, scopes, print }) =>
    print(await inScopeOfId(scopes(), (scope) => store.scope(scope).history(id)), renderVersions),
  );
}

function renderMemory(memory: Memory): string {
  const fields = renderFields({
    id: memory.id,
    scope: memory.scope,
    kind: memory.kind,
    speaker: memory.speaker,
    thread: memory.thread,
    ref: memory.ref,
    said: [...memory.saidBefore, memory.at].join(", "),
    stored: memory.storedAt,
    expires: memory.expires,
    retired: memory.retiredAt,
    replaces: memory.replaces,
    "replaced by": memory.replacedBy,
    pinned: memory.pinned && "yes",
    tags: memory.tags.join(", "),
    metadata: Object.keys(memory.metadata).length > 0 && harmless(JSON.stringify(memory.metadata)),
  });
  return `${fields}\n\n${memory.text}`;
}
