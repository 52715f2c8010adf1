import { BethinkError } from "../../core/errors.ts";
import { shellWord } from "../../core/text/phrases.ts";
import type { MemoryServices } from "../../memory/services.ts";
import type { Database } from "../../store/database.ts";
import { attach, listAttachedScopes, listVaults, wasDetached } from "./attachments.ts";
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
 * Opens the vault in `folder`, or else the one last attached to the scope. A vault that is new to the store, and
 * holds no thread of another scope, is attached to this one.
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
  const scopes = await listAttachedScopes(database, vault.root);
  if (scopes.length === 0 && (await isUnclaimed(database, vault, scope))) {
    await attach(database, scope, vault.root);
    scopes.push(scope);
  }
  return { vault, services, scope: scopes.includes(scope) ? scope : (scopes[0] ?? scope), scopes };
}

/** Attaches a vault to some scopes. If it belongs to others, at least one of those must be among them. */
export async function share(database: Database, vault: Vault, scopes: string[]): Promise<void> {
  const attached = await listAttachedScopes(database, vault.root);
  const owners = attached.length > 0 ? attached : await listThreadScopes(database, vault);
  if (owners.length > 0 && !owners.some((owner) => scopes.includes(owner)))
    throw askToShare(vault, owners[0], scopes[0]);
  for (const scope of scopes) await attach(database, scope, vault.root);
}

/** Throws unless the vault is attached to the scope, which is by default the one that it was opened for. */
export function requireAttached({ vault, scopes, scope: opened }: OpenedWiki, scope = opened): void {
  if (scopes.includes(scope)) return;
  if (scopes.length > 0) throw askToShare(vault, scopes[0], scope);
  const command = `bethink wiki init --vault ${shellWord(vault.root)}`;
  throw new BethinkError("not_found", `The vault is attached to no scope. Attach it with \`${command}\`.`);
}

function askToShare({ root }: Vault, owner: string, guest: string): BethinkError {
  const command = `bethink wiki init --vault ${shellWord(root)} --scope ${shellWord(owner)} --also ${shellWord(guest)}`;
  const problem = `The vault belongs to the scope ${JSON.stringify(owner)}, not to ${JSON.stringify(guest)}.`;
  return new BethinkError("conflict", `${problem} To let both read and change all of it: ${command}`);
}

async function isUnclaimed(database: Database, vault: Vault, scope: string): Promise<boolean> {
  if (await wasDetached(database, vault.root)) return false;
  const owners = await listThreadScopes(database, vault);
  return owners.length === 0 || owners.includes(scope);
}

async function listThreadScopes(database: Database, vault: Vault): Promise<string[]> {
  return (await listOwnThreads(database, await vault.at())).map(({ thread }) => thread.scope);
}
