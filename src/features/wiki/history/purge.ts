/** Rewrites a vault's git history without a removed source, or without a source's earlier versions. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { BethinkError } from "../../../core/errors.ts";
import { discard, keptDrafts } from "../compile/kept.ts";
import { reviseSentences } from "../pages/rewrite.ts";
import { sentencesOf } from "../pages/sentences.ts";
import { withoutLinks } from "../pages/upkeep.ts";
import { setUnpurged } from "../secrets/committed.ts";
import { type Content, writeCommits } from "../vault/commits.ts";
import type { Git } from "../vault/git.ts";
import { INBOX, INDEX, isPage, LEDGER, LOG, REVIEWS } from "../vault/layout.ts";
import { withLock } from "../vault/lock.ts";
import { findSource, keyOf, type Source, sourcesIn, textPath, type VaultState } from "../vault/state.ts";
import { textOf } from "../vault/tree.ts";
import { NEXT, type Vault } from "../vault/vault.ts";
import { type PastCommit, pastCommits } from "./past.ts";

export interface Purged {
  key: string;
  /** True if the whole source was purged, and false if only its earlier versions were. */
  removed: boolean;
  commits: number;
  /** The owner's branches, tags and remotes that may still hold the old history. */
  remains: string[];
}

/** The source to purge. */
interface Target {
  key: string;
  isRemoved: boolean;
  /** Every path that its original and its text have had. */
  files: Set<string>;
  /** The citations of the source that still resolve. */
  standing: Set<string>;
  live: VaultState;
  /** The pages found so far that the purge leaves empty, without their extension. */
  emptied: Set<string>;
}

export function purge(vault: Vault, named: string, signal?: AbortSignal): Promise<Purged> {
  const { git } = vault;
  return withLock(vault.privatePath("batch.lock"), signal, () =>
    vault.edit(async (vaultState) => {
      const versions = await findVersions(git, named);
      const [{ key }] = versions;
      const live = await vault.at(await clearLive(vault, vaultState, key));
      const source = live.sources.get(key);
      const target: Target = {
        key,
        isRemoved: source === undefined,
        files: new Set(versions.flatMap((version) => [version.raw, textPath(version)])),
        standing: new Set((source ? await live.passagesOf(source) : []).map(({ citation }) => citation)),
        live,
        emptied: new Set(),
      };
      const { kept, past } = splitHistory(await pastCommits(git), target);
      let tip = kept.slice(-1).map(({ id }) => id);
      await git.run(["update-ref", "-d", NEXT]);
      for (const commit of past) {
        signal?.throwIfAborted();
        const message =
          (target.isRemoved ? withoutLinesOf(key, commit.message) : commit.message).trim() ||
          "Change a source";
        tip = [
          await writeCommits(git, NEXT, [
            { ...commit, message, parents: tip, files: await rewriteFiles(git, commit, target) },
          ]),
        ];
      }
      await replaceHistory(vault, tip[0]);
      return {
        key,
        removed: target.isRemoved,
        commits: past.length,
        remains: await listOtherRefsAndRemotes(git),
      };
    }),
  );
}

/**
 * Splits the history at the first commit of the source. Earlier commits stay as they are, with their merges
 * and signatures, because the repository may be older than the vault.
 */
function splitHistory(commits: PastCommit[], { files }: Target): { kept: PastCommit[]; past: PastCommit[] } {
  const first = commits.findIndex(({ changes }) => [...files].some((path) => changes.has(path)));
  const kept = commits.slice(0, Math.max(first, 0));
  return { kept, past: commits.slice(kept.length) };
}

/** Finds every ledger entry that a source has ever had. If two sources had this name, the later is used. */
async function findVersions(git: Git, named: string): Promise<Source[]> {
  const patches = await git.run([
    "log",
    "--first-parent",
    "-m",
    "-p",
    "-U0",
    "--no-color",
    "--no-ext-diff",
    "--format=",
    "--",
    LEDGER,
  ]);
  const all = sourcesIn(
    patches
      .split("\n")
      .filter((line) => line.startsWith("+{"))
      .map((line) => line.slice(1))
      .join("\n"),
  );
  const found = findSource(all, named);
  if (!found) throw new BethinkError("not_found", `The vault never had a source ${JSON.stringify(named)}.`);
  return all.filter(({ key }) => key === found.key);
}

/** Discards all saved drafts, whose branches would keep the old history reachable, and cleans the log. */
async function clearLive(vault: Vault, live: VaultState, key: string): Promise<string> {
  for (const { batch } of await keptDrafts(vault)) await discard(vault, live, batch.id);
  if (!live.sources.has(key)) live.files.write(LOG, withoutLinesOf(key, await live.files.read(LOG)));
  await setUnpurged(live, (keys) => keys.filter((each) => each !== key));
  return vault.land(live, "Prepare for a purge");
}

async function rewriteFiles(
  git: Git,
  { changes }: PastCommit,
  target: Target,
): Promise<Map<string, Content>> {
  const files = new Map<string, Content>(changes);
  const past = [...changes].flatMap(([path, blob]) =>
    blob && blob.id !== target.live.files.idOf(path) ? [{ path, id: blob.id }] : [],
  );
  for (const { path } of past) if (target.files.has(path)) files.set(path, null);
  const quoting = past.filter(
    ({ path }) =>
      isPage(path) || [INBOX, REVIEWS, LEDGER, LOG, INDEX].some((place) => path.startsWith(place)),
  );
  const blobs = quoting.length > 0 ? await git.blobs(quoting.map(({ id }) => id)) : [];
  // Empty pages are found first, so that the links to them can then be removed.
  const cleaned = quoting.map(({ path }, place) => ({
    path,
    text: cleanFile(path, textOf(blobs[place]), target),
  }));
  for (const [place, { path, text }] of cleaned.entries()) {
    const hasLinks = text !== null && (isPage(path) || path === INDEX);
    const final = hasLinks ? withoutLinks(text, (linked) => target.emptied.has(linked)) : text;
    if (final !== textOf(blobs[place])) files.set(path, final === null ? null : Buffer.from(final));
  }
  return files;
}

/** Returns a file's text without the purged content, or null if the file must be deleted. */
function cleanFile(
  path: string,
  text: string,
  { key, isRemoved, standing, live, emptied }: Target,
): string | null {
  if (!text.includes(key)) return text;
  if (path === LEDGER || path === LOG) return isRemoved ? withoutLinesOf(key, text) : text;
  if (!isPage(path)) return null;
  const isLost = (citation: string): boolean => keyOf(citation) === key && !standing.has(citation);
  const revised = reviseSentences(text, ({ citations }) => (citations.some(isLost) ? null : citations));
  if (sentencesOf(revised).length > 0) return revised;
  if (!live.files.has(path)) emptied.add(path.replace(/\.md$/, ""));
  return null;
}

function withoutLinesOf(key: string, text: string): string {
  return text
    .split("\n")
    .filter((line) => !line.includes(`(${key})`) && !line.includes(`"key":"${key}"`))
    .join("\n");
}

/** Moves the branch to `tip`, which must have the same files, and then prunes the unreachable objects. */
async function replaceHistory({ git, root }: Vault, tip: string): Promise<void> {
  const [before, after] = (await git.run(["rev-parse", "HEAD^{tree}", `${tip}^{tree}`])).split("\n");
  if (before !== after)
    throw new BethinkError(
      "conflict",
      "The purge would have changed the live vault, so the history is as it was.",
    );
  await git.run(["update-ref", "HEAD", tip]);
  for (const name of ["ORIG_HEAD", "COMMIT_EDITMSG"]) rmSync(join(root, ".git", name), { force: true });
  // The stash's reflog is not expired, because it holds the stash entries.
  const logged = (await listRefs(git)).filter((ref) => ref.startsWith("refs/heads/"));
  await git.run(["reflog", "expire", "--expire=now", "--expire-unreachable=now", "HEAD", ...logged]);
  await git.run(["gc", "--quiet", "--prune=now"]);
}

async function listOtherRefsAndRemotes(git: Git): Promise<string[]> {
  const own = [NEXT, await git.run(["rev-parse", "--symbolic-full-name", "HEAD"])];
  const remotes = (await git.run(["remote"])).split("\n").filter(Boolean);
  return [
    ...(await listRefs(git)).filter((ref) => !own.includes(ref)),
    ...remotes.map((name) => `the remote ${name}`),
  ];
}

async function listRefs(git: Git): Promise<string[]> {
  return (await git.run(["for-each-ref", "--format=%(refname)"])).split("\n");
}
