/** Writes a vault's history again, without what a source no longer says. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { BethinkError } from "../../../core/errors.ts";
import { discard, keptDrafts } from "../compile/kept.ts";
import { reviseSentences } from "../pages/rewrite.ts";
import { sentencesOf } from "../pages/sentences.ts";
import { withoutLinks } from "../pages/upkeep.ts";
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
  /** Whether the source is gone whole. If not, only what its earlier versions said is. */
  removed: boolean;
  commits: number;
  /** Branches, tags and remotes of the owner's, which still hold the old history. */
  remains: string[];
}

/** What is to go. */
interface Target {
  key: string;
  isRemoved: boolean;
  /** Every path that its original and its text have had. */
  files: Set<string>;
  /** The citations that still hold. */
  standing: Set<string>;
  live: VaultState;
  /** The pages, without their extension, that have so far been found to hold nothing else. */
  emptied: Set<string>;
}

export function purge(vault: Vault, named: string, signal?: AbortSignal): Promise<Purged> {
  const { git } = vault;
  return withLock(vault.privatePath("batch.lock"), signal, () =>
    vault.edit(async (vaultState) => {
      const versions = await versionsOf(git, named);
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
      const { kept, past } = divide(await pastCommits(git), target);
      let tip = kept.slice(-1).map(({ id }) => id);
      await git.run(["update-ref", "-d", NEXT]);
      for (const commit of past) {
        signal?.throwIfAborted();
        const message =
          (target.isRemoved ? withoutLinesOf(key, commit.message) : commit.message).trim() ||
          "Change a source";
        tip = [
          await writeCommits(git, NEXT, [
            { ...commit, message, parents: tip, files: await filesOf(git, commit, target) },
          ]),
        ];
      }
      await replaceHistory(vault, tip[0]);
      return { key, removed: target.isRemoved, commits: past.length, remains: await otherHolders(git) };
    }),
  );
}

/** What came before the source stays as it is, with its merges and signatures: the repository may be older than the vault. */
function divide(commits: PastCommit[], { files }: Target): { kept: PastCommit[]; past: PastCommit[] } {
  const first = commits.findIndex(({ changes }) => [...files].some((path) => changes.has(path)));
  const kept = commits.slice(0, Math.max(first, 0));
  return { kept, past: commits.slice(kept.length) };
}

/** Every line that the ledger has ever had for the source. Of two with one name, the later. */
async function versionsOf(git: Git, named: string): Promise<Source[]> {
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

/** A kept draft would keep the old history alive, so its sources are pending again. */
async function clearLive(vault: Vault, live: VaultState, key: string): Promise<string> {
  for (const { batch } of await keptDrafts(vault)) await discard(vault, live, batch.id);
  if (!live.sources.has(key)) live.files.write(LOG, withoutLinesOf(key, await live.files.read(LOG)));
  return vault.land(live, "Prepare for a purge");
}

async function filesOf(git: Git, { changes }: PastCommit, target: Target): Promise<Map<string, Content>> {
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
  // Which pages go must be known before the links to them are taken out.
  const cleaned = quoting.map(({ path }, place) => ({
    path,
    text: cleanedOf(path, textOf(blobs[place]), target),
  }));
  for (const [place, { path, text }] of cleaned.entries()) {
    const hasLinks = text !== null && (isPage(path) || path === INDEX);
    const final = hasLinks ? withoutLinks(text, (linked) => target.emptied.has(linked)) : text;
    if (final !== textOf(blobs[place])) files.set(path, final === null ? null : Buffer.from(final));
  }
  return files;
}

/** Null if the file is to go. */
function cleanedOf(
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

/** The files are the same at both tips, so only the branch moves. Then git lets go of all that it no longer needs. */
async function replaceHistory({ git, root }: Vault, tip: string): Promise<void> {
  const [before, after] = (await git.run(["rev-parse", "HEAD^{tree}", `${tip}^{tree}`])).split("\n");
  if (before !== after)
    throw new BethinkError(
      "conflict",
      "The purge would have changed the live vault, so the history is as it was.",
    );
  await git.run(["update-ref", "HEAD", tip]);
  for (const name of ["ORIG_HEAD", "COMMIT_EDITMSG"]) rmSync(join(root, ".git", name), { force: true });
  // Not the stash, whose entries are its reflog.
  const logged = (await refsOf(git)).filter((ref) => ref.startsWith("refs/heads/"));
  await git.run(["reflog", "expire", "--expire=now", "--expire-unreachable=now", "HEAD", ...logged]);
  await git.run(["gc", "--quiet", "--prune=now"]);
}

async function otherHolders(git: Git): Promise<string[]> {
  const own = [NEXT, await git.run(["rev-parse", "--symbolic-full-name", "HEAD"])];
  const remotes = (await git.run(["remote"])).split("\n").filter(Boolean);
  return [
    ...(await refsOf(git)).filter((ref) => !own.includes(ref)),
    ...remotes.map((name) => `the remote ${name}`),
  ];
}

async function refsOf(git: Git): Promise<string[]> {
  return (await git.run(["for-each-ref", "--format=%(refname)"])).split("\n");
}
