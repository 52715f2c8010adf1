/**
 * Records which vaults are attached to which scope. The records live in the store's own scope, which no
 * remote caller can write, so a caller cannot redirect a read to a folder of their choosing.
 */
import { STORE_SCOPE } from "../../runs/run.ts";
import type { Database, Writer } from "../../store/database.ts";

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

export async function listAttachments(database: Database): Promise<{ scope: string; root: string }[]> {
  const all = await database.read(({ records }) => records.list<string[]>(ATTACHMENTS));
  return all.flatMap(({ key: scope, value }) => value.map((root) => ({ scope, root })));
}

export async function listAttachedScopes(database: Database, root: string): Promise<string[]> {
  return (await listAttachments(database)).filter((each) => each.root === root).map(({ scope }) => scope);
}

/** The scopes that a vault is attached to, or if there are none, those that it was detached from. */
export async function listOwners(database: Database, root: string): Promise<string[]> {
  const attached = await listAttachedScopes(database, root);
  if (attached.length > 0) return attached;
  return (await database.read(({ records }) => records.get<string[]>(DETACHED, root))) ?? [];
}

/** Gives the folder `to` the present and former scopes of `from`, and its place in each scope's order. */
export async function copyAttachments({ records }: Writer, from: string, to: string): Promise<void> {
  for (const { key: scope, value: roots } of await records.list<string[]>(ATTACHMENTS)) {
    if (!roots.includes(from)) continue;
    await records.put(ATTACHMENTS, scope, [
      ...new Set(roots.flatMap((root) => (root === from ? [from, to] : root))),
    ]);
  }
  const former = await records.get<string[]>(DETACHED, from);
  if (former === undefined) return;
  const present = (await records.get<string[]>(DETACHED, to)) ?? [];
  await records.put(DETACHED, to, [...new Set([...present, ...former])]);
}

export async function dropAttachments({ records }: Writer, root: string): Promise<void> {
  for (const { key: scope, value: roots } of await records.list<string[]>(ATTACHMENTS)) {
    if (roots.includes(root))
      await records.put(
        ATTACHMENTS,
        scope,
        roots.filter((each) => each !== root),
      );
  }
  await records.delete(DETACHED, root);
}

export async function wasDetached(database: Database, root: string): Promise<boolean> {
  return (await database.read(({ records }) => records.get(DETACHED, root))) !== undefined;
}

/** The vaults that were detached from a scope, which may still quote its threads. */
export async function listFormerVaults(database: Database, scope: string): Promise<string[]> {
  const all = await database.read(({ records }) => records.list<string[]>(DETACHED));
  return all.filter(({ value }) => value.includes(scope)).map(({ key }) => key);
}
