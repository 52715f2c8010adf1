import { BethinkError } from "../../../core/errors.ts";
import { discardOutdated } from "../compile/kept.ts";
import { BATCH_TRAILER } from "../compile/publish.ts";
import { deletePage, tidy, withdrawUnfounded } from "../pages/upkeep.ts";
import { refreshIndex } from "../reading/indexing.ts";
import { appendToLog, messageFor } from "../vault/books.ts";
import { INBOX, isPage, REVIEWS } from "../vault/layout.ts";
import { carryOver } from "../vault/merge.ts";
import type { VaultState } from "../vault/state.ts";
import type { Vault } from "../vault/vault.ts";
import type { OpenedWiki } from "../wiki.ts";

export interface Undone {
  batch: string;
  /** The names of the batch's sources. Each is back in its earlier state, so a new one is pending. */
  sources: string[];
  pages: string[];
}

/** Reverts the latest batch that is still in effect, in a new commit. Later edits to other lines stay. */
export async function undo(wiki: OpenedWiki): Promise<Undone> {
  const { vault } = wiki;
  const undone = await vault.edit(async (live): Promise<Undone> => {
    const { batch, commit, parent } = await latestBatch(vault, live);
    const [before, after] = [await vault.at(parent), await vault.at(commit)];
    const paths = after.files.differencesFrom(before.files);
    const pages = paths.filter(isPage);
    const conflicts = await carryOver(after.files, before.files, live.files, pages);
    if (conflicts.length > 0) {
      throw new BethinkError(
        "conflict",
        `Batch ${batch} cannot be undone: ${conflicts.join(", ")} has changed since.`,
      );
    }
    for (const path of paths)
      if (!before.files.has(path) && [INBOX, REVIEWS].some((folder) => path.startsWith(folder)))
        live.files.delete(path);
    for (const page of pages) if (!live.files.has(page)) await deletePage(live, page);
    // A restored sentence may cite a passage that has since been removed.
    await withdrawUnfounded(live, pages);
    await tidy(live);

    const sources = [...live.sources.values()].filter(({ compiled }) => compiled?.batch === batch);
    for (const source of sources)
      live.sources.set(source.key, { ...source, compiled: before.sources.get(source.key)?.compiled });
    await appendToLog(live, "undid", sources);
    await discardOutdated(vault, live);
    await vault.land(live, messageFor("Undo", sources));
    return { batch, sources: sources.map(({ name }) => name), pages };
  });
  await refreshIndex(wiki);
  return undone;
}

async function latestBatch(
  { git }: Vault,
  { sources }: VaultState,
): Promise<{ batch: string; commit: string; parent: string }> {
  const standing = new Set([...sources.values()].map(({ compiled }) => compiled?.batch));
  for (const entry of await git.list([
    "log",
    "--first-parent",
    "--no-show-signature",
    "-z",
    "--format=%H %P%n%B",
  ])) {
    const [commit, parent] = entry.split(/\s/, 2);
    const batch = entry
      .split("\n")
      .findLast((line) => line.startsWith(BATCH_TRAILER))
      ?.slice(BATCH_TRAILER.length);
    if (batch !== undefined && standing.has(batch)) return { batch, commit, parent };
  }
  throw new BethinkError("not_found", "There is no published batch to undo.");
}
