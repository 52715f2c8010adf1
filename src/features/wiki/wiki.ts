import { BethinkError } from "../../core/errors.ts";
import type { MemoryServices } from "../../memory/services.ts";
import { attach, listAttachedScopes, listVaults } from "./attachments.ts";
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
 * Opens the vault in `folder`, or else the one last attached to the scope. A vault that is attached to no
 * scope is attached to this one.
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
  const vault = new Vault(root);
  const scopes = await listAttachedScopes(database, vault.root);
  if (scopes.length === 0) {
    await attach(database, scope, vault.root);
    scopes.push(scope);
  }
  return { vault, services, scope: scopes.includes(scope) ? scope : scopes[0], scopes };
}
