import { BethinkError } from "../../core/errors.ts";
import { shellWord } from "../../core/text/phrases.ts";
import type { MemoryServices } from "../../memory/services.ts";
import type { Database } from "../../store/database.ts";
import { attach, listAttachedScopes, listOwners, listVaults, wasDetached } from "./attachments.ts";
import { trackVault } from "./relocation.ts";
import { listOwnThreads } from "./sources/threads.ts";
import { Vault } from "./vault/vault.ts";

/** A vault that has been opened for one scope. */
export interface OpenedWiki {
  vault: Vault;
  services: MemoryServices;
  scope: string;
  /** Every scope that the vault is attached to. */
  scopes: string[];
}

/**
 * Opens the vault in `folder`, or else the one last attached to the scope. Throws if it belongs only to other scopes.
 * A vault that is new to the store is attached to this one.
 */
export async function openWiki(
  services: MemoryServices,
  scope: string,
  folder?: string,
): Promise<OpenedWiki> {
  const { database } = services;
  const root = folder ?? (await listVaults(database, scope)).at(0);
  if (root === undefined) {
    const problem = `The scope ${JSON.stringify(scope)} has no wiki.`;
    throw new BethinkError("not_found", `${problem} Make one with \`bethink wiki init --vault DIR\`.`);
  }
  const vault = new Vault(root, services.redacts);
  await requireOwner(database, vault, [scope]);
  const scopes = await listAttachedScopes(database, vault.root);
  if (scopes.length === 0 && !(await wasDetached(database, vault.root))) {
    await attach(database, scope, vault.root);
    scopes.push(scope);
  }
  return { vault, services, scope, scopes };
}

/** Opens a vault that a scope has or once had, to withdraw what the scope forgot. It may now belong to others. */
export async function openForForgetting(
  services: MemoryServices,
  scope: string,
  folder: string,
): Promise<OpenedWiki> {
  const vault = new Vault(folder, services.redacts);
  await trackVault(services.database, vault);
  const scopes = await listAttachedScopes(services.database, vault.root);
  return { vault, services, scope: scopes.includes(scope) ? scope : (scopes[0] ?? scope), scopes };
}

/** The scopes that a vault belongs to. Those of a clone are the scopes whose threads it holds. */
export async function findOwners(database: Database, vault: Vault): Promise<string[]> {
  await trackVault(database, vault);
  const owners = await listOwners(database, vault.root);
  if (owners.length > 0) return owners;
  return (await listOwnThreads(database, await vault.at())).map(({ thread }) => thread.scope);
}

/** Attaches a vault to some scopes. If it belongs to others, at least one of those must be among them. */
export async function share(database: Database, vault: Vault, scopes: string[]): Promise<void> {
  await requireOwner(database, vault, scopes);
  for (const scope of scopes) await attach(database, scope, vault.root);
}

/** Throws if the vault has been detached. */
export function requireAttached({ vault, scopes }: OpenedWiki): void {
  if (scopes.length > 0) return;
  const command = `bethink wiki init --vault ${shellWord(vault.root)}`;
  throw new BethinkError("not_found", `The vault is attached to no scope. Attach it with \`${command}\`.`);
}

async function requireOwner(database: Database, vault: Vault, scopes: string[]): Promise<void> {
  const owners = await findOwners(database, vault);
  if (owners.length === 0 || owners.some((owner) => scopes.includes(owner))) return;
  const [owner, guest] = [owners[0], scopes[0]];
  const command = `bethink wiki init --vault ${shellWord(vault.root)} --scope ${shellWord(owner)} --also ${shellWord(guest)}`;
  const problem = `The vault belongs to the scope ${JSON.stringify(owner)}, not to ${JSON.stringify(guest)}.`;
  throw new BethinkError("conflict", `${problem} To let both read and change all of it: ${command}`);
}
