/** Checks out a new commit. This is the only code that changes the live files. */
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Git, PATHS_ON_STDIN } from "./git.ts";
import { MANAGED } from "./layout.ts";
import type { Tree } from "./tree.ts";

/** The parts of a `Vault` that a checkout uses. */
interface Repository {
  root: string;
  git: Git;
  privatePath(name: string): string;
  tree(commit: string): Promise<Tree>;
  workingFiles(places: string[]): Promise<Tree>;
}

const INTENT = "checkout";
/** How long to wait for a git process that outlived its parent to finish. */
const GIT_WAIT_MS = 3_000;
const POLL_MS = 50;

/**
 * Fast-forwards the vault. Git refuses, and changes nothing, if that would overwrite an uncommitted edit or
 * an ignored file.
 */
export async function checkOut(vault: Repository, from: string, to: string): Promise<void> {
  const intent = vault.privatePath(INTENT);
  writeFileSync(intent, `${from} ${to}`, { flush: true });
  const careful = ["--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures"];
  await vault.git.run(["merge", "--quiet", ...careful, to]);
  rmSync(intent);
}

/**
 * Recovers from an interrupted checkout. Git moves the branch last, so if it has not moved, the files that
 * git already wrote are restored. Files that a person has edited since are left alone.
 */
export async function recoverCheckout(vault: Repository): Promise<void> {
  const intent = vault.privatePath(INTENT);
  if (!existsSync(intent)) return;
  const [from, to] = readFileSync(intent, "utf8").split(" ");
  if (to !== undefined && (await isStuckAt(vault, from))) await rollBack(vault, from, to);
  rmSync(intent);
}

async function isStuckAt({ git }: Repository, commit: string): Promise<boolean> {
  for (const deadline = Date.now() + GIT_WAIT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    if ((await git.run(["rev-parse", "HEAD"])) !== commit) return false;
  }
  return true;
}

async function rollBack(vault: Repository, from: string, to: string): Promise<void> {
  const { root, git } = vault;
  const branch = await git.run(["rev-parse", "--symbolic-full-name", "HEAD"]);
  for (const locked of ["index", "HEAD", "ORIG_HEAD", branch])
    rmSync(join(root, ".git", `${locked}.lock`), { force: true });

  const [before, after] = [await vault.tree(from), await vault.tree(to)];
  const paths = before.differencesFrom(after);
  await git.run(["reset", "--quiet", from, ...PATHS_ON_STDIN], paths.join("\0"));

  const live = await vault.workingFiles(MANAGED);
  const restored: string[] = [];
  for (const path of paths) {
    const [found, meant] = [await live.bytes(path), await after.bytes(path)];
    const wasWrittenByGit = found === undefined || meant?.subarray(0, found.length).equals(found);
    if (wasWrittenByGit && before.has(path)) restored.push(path);
    else if (wasWrittenByGit && found) rmSync(join(root, path));
  }
  if (restored.length > 0)
    await git.run(["checkout", "--quiet", from, ...PATHS_ON_STDIN], restored.join("\0"));
}
