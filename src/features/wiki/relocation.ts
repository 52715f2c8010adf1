/** Keeps a vault with its scopes when its folder moves. */
import { BethinkError } from "../../core/errors.ts";
import { STORE_SCOPE } from "../../runs/run.ts";
import type { Database } from "../../store/database.ts";
import { copyAttachments, dropAttachments, listAttachments, listOwners } from "./attachments.ts";
import { type Indexed, indexCollection, moveIndex } from "./reading/index-records.ts";
import { assignIdentity, readIdentity } from "./vault/identity.ts";
import { isVault, type Vault, vaultId } from "./vault/vault.ts";

/** Maps each vault's identity to the folder where it was last seen. */
const FOLDERS = { scope: STORE_SCOPE, collection: "wiki-folders" };

/** Records where a vault is. If it has moved, its scopes and their indexes follow it. */
export async function trackVault(database: Database, vault: Vault): Promise<void> {
  const { root } = vault;
  const found = readIdentity(root);
  const lastSeen = await readLastFolder(database, found);
  if (lastSeen === root) return;
  // A copy whose original is still in place is a vault of its own, as a clone is.
  const isCopy = lastSeen !== undefined && readIdentity(lastSeen) === found;
  const previous = isCopy ? undefined : (lastSeen ?? (await findFolderByPages(database, vault)));
  if (previous !== undefined) await relocate(database, previous, root);
  const identity = found === undefined || isCopy ? assignIdentity(root) : found;
  if (identity === undefined) return;
  await database
    .write([STORE_SCOPE], ({ records }) => records.put(FOLDERS, identity, root))
    .catch((error) => {
      // A store that is read-only can still be read, and the next call tries again.
      if (!(error instanceof BethinkError && error.code === "storage")) throw error;
    });
}

async function readLastFolder(database: Database, identity: string | undefined): Promise<string | undefined> {
  return identity && database.read(({ records }) => records.get<string>(FOLDERS, identity));
}

/** Finds the missing folder that had these pages, for a vault that moved with no identity, as by `git clone`. */
async function findFolderByPages(database: Database, vault: Vault): Promise<string | undefined> {
  if ((await listOwners(database, vault.root)).length > 0) return undefined;
  for (const { scope, root } of await listAttachments(database)) {
    if (isVault(root)) continue;
    const files = await vault.tree();
    const pages = await database.read(({ records }) =>
      records.list<Indexed>(indexCollection(scope, vaultId(root))),
    );
    if (pages.some(({ key, value }) => value.blob === files.idOf(key))) return root;
  }
  return undefined;
}

async function relocate(database: Database, from: string, to: string): Promise<void> {
  const owners = await listOwners(database, from);
  const stranger = (await listOwners(database, to)).find((scope) => !owners.includes(scope));
  if (stranger !== undefined) {
    const problem = `This vault was moved to ${to}, where the scope ${JSON.stringify(stranger)} had another vault.`;
    throw new BethinkError(
      "conflict",
      `${problem} Move it elsewhere, or first use the other in its new folder.`,
    );
  }
  // A vault that has been made in the old folder since keeps the scopes and the index of that folder.
  const isVacant = !isVault(from) || ((await readLastFolder(database, readIdentity(from))) ?? from) !== from;
  await database.write([STORE_SCOPE, ...owners], async (writer) => {
    await copyAttachments(writer, from, to);
    if (!isVacant) return;
    await dropAttachments(writer, from);
    for (const scope of owners) await moveIndex(writer, scope, vaultId(from), vaultId(to));
  });
}
