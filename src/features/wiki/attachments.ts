/**
 * Records which vaults are attached to which scope. The records live in the store's own scope, which no
 * remote caller can write, so a caller cannot redirect a read to a folder of their choosing.
 */
import { STORE_SCOPE } from "../../runs/run.ts";
import type { Database } from "../../store/database.ts";

/** Maps each scope to the folders of its vaults, with the one in use first. */
const ATTACHMENTS = { scope: STORE_SCOPE, collection: "wiki-vaults" };

/** Maps the folder of each vault that was ever detached to the scopes whose forgetting must still reach it. */
const DETACHED = { scope: STORE_SCOPE, collection: "wiki-detached" };

export function attach(database: Database, scope: string, root: string): Promise<void> {
  return database.write([STORE_SCOPE], async ({ records }) => {
    const before = (await records.get<string[]>(ATTACHMENTS, scope)) ?? [];
    await records.put(ATTACHMENTS, scope, [...new Set([root, ...before])]);
  });
}

/** A scope that `isErased` leaves no trace of its name. */
export function detach(database: Database, scope: string, root: string, isErased = false): Promise<unknown> {
  return database.write([STORE_SCOPE], async ({ records }) => {
    const others = ((await records.get<string[]>(DETACHED, root)) ?? []).filter((each) => each !== scope);
    await records.put(DETACHED, root, isErased ? others : [...others, scope]);
    const left = ((await records.get<string[]>(ATTACHMENTS, scope)) ?? []).filter((each) => each !== root);
    return left.length > 0 ? records.put(ATTACHMENTS, scope, left) : records.delete(ATTACHMENTS, scope);
  });
}

export async function listVaults(database: Database, scope: string): Promise<string[]> {
  return (await database.read(({ records }) => records.get<string[]>(ATTACHMENTS, scope))) ?? [];
}

export async function listAttachedScopes(database: Database, root: string): Promise<string[]> {
  const all = await database.read(({ records }) => records.list<string[]>(ATTACHMENTS));
  return all.filter(({ value }) => value.includes(root)).map(({ key }) => key);
}

export async function wasDetached(database: Database, root: string): Promise<boolean> {
  return (await database.read(({ records }) => records.get(DETACHED, root))) !== undefined;
}

/** The vaults that were detached from a scope, which may still quote its threads. */
export async function listFormerVaults(database: Database, scope: string): Promise<string[]> {
  const all = await database.read(({ records }) => records.list<string[]>(DETACHED));
  return all.filter(({ value }) => value.includes(scope)).map(({ key }) => key);
}
