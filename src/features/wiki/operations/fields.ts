import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import type { CommandGroup, GlobalFlags, StoreUse } from "../../../operations/command.ts";
import { optional, path, scope } from "../../../operations/fields.ts";
import type { Context } from "../../../operations/operation.ts";
import { runFields } from "../../../services/chat-choice.ts";
import { isServer, loadConfig } from "../../../services/config.ts";
import type * as feature from "../index.ts";
import { STAMP } from "../vault/layout.ts";

/** The input fields that identify a wiki. */
export const wikiFields = {
  scope,
  vault: optional(path, "The vault's folder. By default the one that was last attached to the scope."),
};

export const wikiOnly = z.strictObject(wikiFields);

type Opened = typeof feature & { wiki: feature.OpenedWiki };

/** Loads the wiki's code, and opens the wiki that an input names. */
export async function loadWiki(
  input: { scope: string; vault?: string },
  { services }: Pick<Context, "services">,
): Promise<Opened> {
  const loaded = await import("../index.ts");
  return { ...loaded, wiki: await loaded.openWiki(services, input.scope, input.vault) };
}

export const HELP = { build: "Build:", read: "Read:", care: "Look after:" };

/** Makes a command use the vault that --vault names, or else the one it is run in, or else the scope's. */
export const ON_VAULT = {
  // A vault needs a store for its index, so one is created only when there is a vault.
  store: { for: ({ vault }: { vault?: string }): StoreUse => (vault ? "create" : "empty") },
  prepare<Given extends { vault?: string }>(
    given: Given,
    { flags: { store } }: { flags: GlobalFlags },
  ): Given {
    // A server has its own vaults, so the folder that the command is run in means nothing to it.
    const isRemote = isServer(loadConfig({ store }).store);
    return { ...given, vault: given.vault ?? (isRemote ? undefined : enclosingVault(process.cwd())) };
  },
  /** With no scope named, a command acts for the vault's owner. A thread is still read from the usual scope. */
  async defaultScope(
    { vault, threads, scope: usual }: { vault?: string; threads?: unknown; scope: string },
    context: Pick<Context, "services">,
  ): Promise<string> {
    if (vault === undefined || threads !== undefined) return usual;
    const { findOwners } = await import("../index.ts");
    const { Vault } = await import("../vault/vault.ts");
    const owners = await findOwners(context.services.database, new Vault(vault));
    return owners.includes(usual) ? usual : (owners[0] ?? usual);
  },
};

function enclosingVault(folder: string): string | undefined {
  if (existsSync(join(folder, STAMP))) return folder;
  return dirname(folder) === folder ? undefined : enclosingVault(dirname(folder));
}

/** The declaration of a command that needs nothing but the vault and its own arguments. */
export function onVault(
  usage: string,
  summary: string,
  heading?: string,
): typeof ON_VAULT & Omit<CommandGroup, "fields"> {
  return { usage: `wiki ${usage}`, summary, heading, ...ON_VAULT };
}

/** The input fields of every operation that writes and checks pages. */
export const gateFields = {
  ...wikiFields,
  review: optional(z.boolean(), "False switches Gate 2 off. Pages then say that they are unreviewed."),
  repairs: optional(
    z.int().check(z.minimum(0), z.maximum(10)),
    "How many repairs each gate allows: 2 by default.",
  ),
  ...runFields,
};
