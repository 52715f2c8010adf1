/**
 * Which vaults belong to which scope. That is kept in the store's own scope, where no remote caller can write,
 * so none can lead a read to a folder of their choosing.
 */
import { STORE_SCOPE } from "../../runs/run.ts";
import type { Database } from "../../store/database.ts";

/** By scope: the folders of its vaults, the one in use first. */
const SHELF = { scope: STORE_SCOPE, collection: "wiki-vaults" };

export function attach(database: Database, scope: string, root: string): Promise<void> {
  return database.write(async ({ records }) => {
    const before = (await records.get<string[]>(SHELF, scope)) ?? [];
    await records.put(SHELF, scope, [...new Set([root, ...before])]);
  });
}

export function detach(database: Database, scope: string, root: string): Promise<unknown> {
  return database.write(async ({ records }) => {
    const left = ((await records.get<string[]>(SHELF, scope)) ?? []).filter((each) => each !== root);
    return left.length > 0 ? records.put(SHELF, scope, left) : records.delete(SHELF, scope);
  });
}

export async function listVaults(database: Database, scope: string): Promise<string[]> {
  return (await database.read(({ records }) => records.get<string[]>(SHELF, scope))) ?? [];
}

export async function listAttachedScopes(database: Database, root: string): Promise<string[]> {
  const all = await database.read(({ records }) => records.list<string[]>(SHELF));
  return all.filter(({ value }) => value.includes(root)).map(({ key }) => key);
}
