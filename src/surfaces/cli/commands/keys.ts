import { type Command, Option } from "commander";
import { minuteOf } from "../../../display/wording.ts";
import type { Key } from "../../../features/keys/keys.ts";
import { renderTable } from "../../../features/memories/render.ts";
import type { Access } from "../../../operations/caller.ts";
import { examples, nonEmpty, repeatable } from "../options.ts";
import { notify } from "../terminal.ts";
import { withStore } from "../with-store.ts";

interface GrantFlags {
  access?: Access;
  also?: string[];
  prefix?: string[];
  all?: true;
}

export function addKeys(program: Command): void {
  const keys = program
    .command("keys")
    .description("make, list and revoke the server's keys")
    .addHelpText(
      "after",
      examples(
        "bethink keys create chat-app --access write --prefix users/",
        "bethink keys create ana --scope users/ana",
        "bethink keys revoke 3f9c2a7b1d04e6a8",
      ),
    );
  keys
    .command("create")
    .description("make a key for --scope, --prefix or --all, and print its secret once")
    .argument("<name>", "who or what it is for", nonEmpty)
    .addOption(
      new Option("--access <level>", "what it may do (default: read)").choices(["read", "write", "admin"]),
    )
    .option("--also <scope>", "one more scope; repeat for more", repeatable)
    .option("--prefix <prefix>", "every scope that begins with this; repeat for more", repeatable)
    .option("--all", "the whole store")
    .action(create);
  keys.command("list", { isDefault: true }).description("list the keys").action(list);
  keys
    .command("revoke")
    .description("revoke a key")
    .argument("<id>", "the key's id", nonEmpty)
    .action(revoke);
}

function create(name: string, { also = [], prefix, ...flags }: GrantFlags, command: Command): Promise<void> {
  // Only the flag counts: a default scope must not slip into a key.
  const { scope } = command.optsWithGlobals();
  const scopes = scope === undefined ? also : [scope, ...also];
  return withStore(command, { ifMissing: "create" }, async ({ store, print }) => {
    const made = await store.keys.create({ name, scopes, prefixes: prefix, ...flags });
    await print(made, ({ key }) => key);
    notify(`Made key ${made.id}, with ${made.access} access to ${reachOf(made)}. It cannot be shown again.`);
  });
}

function list(_flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "empty" }, async ({ store, print }) =>
    print(await store.keys.list(), renderKeys),
  );
}

function revoke(id: string, _flags: object, command: Command): Promise<void> {
  return withStore(command, { ifMissing: "fail" }, async ({ store, print }) =>
    print(await store.keys.revoke(id), (key) => `Revoked ${key.id} (${key.name}).`),
  );
}

function renderKeys(keys: Key[]): string {
  if (keys.length === 0) return "There are no keys.";
  const rows = keys.map((key) => [
    key.id,
    key.name,
    key.revokedAt ? "revoked" : key.access,
    reachOf(key),
    minuteOf(key.createdAt),
  ]);
  return renderTable(["key", "name", "access", "reaches", "made"], rows);
}

function reachOf({ scopes, prefixes }: Key): string {
  return [...scopes, ...prefixes.map((prefix) => (prefix === "" ? "the whole store" : `${prefix}…`))].join(
    ", ",
  );
}
