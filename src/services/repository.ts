/** Names the scopes of a git repository. Nothing in its working tree has a say in them. */
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { hexDigest } from "../core/digest.ts";
import { BethinkError } from "../core/errors.ts";
import { parsePrivateScope } from "../core/private-scopes.ts";
import { isLocalRemote, remoteName } from "../formats/git-remote.ts";

/** In the git folder, so it follows the repository when that moves. It has a line for each scope, the newest last. */
const SCOPE_FILE = "bethink-scope";
const PREFIX = "repos/";
/** How far a chain of clones on this machine is followed. It also ends a cycle. */
const MOST_LOCAL_CLONES = 4;

export interface RepositoryScopes {
  /** Where the clone writes. */
  current: string;
  /** Every scope that the clone has had, the newest last. */
  all: string[];
}

/**
 * A repository is named by its remote, so that its clones agree. A clone that got a scope of its own before it had a
 * remote keeps writing there until the two are merged.
 */
export function repositoryScopes(gitFolder: string, depth = 0): RepositoryScopes {
  const file = join(gitFolder, SCOPE_FILE);
  let all = existsSync(file) ? readFileSync(file, "utf8").split(/\s*\n/).filter(isRepositoryScope) : [];
  if (all.length === 0 || modifiedAt(join(gitFolder, "config")) >= modifiedAt(file)) {
    const newest = remoteScope(gitFolder, depth) ?? all.at(-1) ?? cloneScope(gitFolder);
    all = [...all.filter((scope) => scope !== newest), newest];
    saveScopes(gitFolder, all);
  }
  return { current: all.find(isCloneScope) ?? all[all.length - 1], all };
}

/** A repository that is read-only still has a scope, since every name can be worked out again. */
export function saveScopes(gitFolder: string, scopes: string[]): void {
  const file = join(gitFolder, SCOPE_FILE);
  const draft = `${file}.${process.pid}`;
  try {
    writeFileSync(draft, `${scopes.join("\n")}\n`);
    renameSync(draft, file);
  } catch (error) {
    if (!/^(EACCES|EPERM|EROFS)$/.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

/** As `git rev-parse --git-common-dir` finds it (see gitrepository-layout), without the cost of starting git. */
export function commonGitFolder(folder: string): string | undefined {
  const dotGit = join(folder, ".git");
  const isLink = statSync(dotGit, { throwIfNoEntry: false })?.isFile();
  const own = isLink ? resolve(folder, firstLine(dotGit).replace(/^gitdir: /, "")) : dotGit;
  if (existsSync(join(own, "HEAD"))) {
    const pointer = join(own, "commondir");
    return existsSync(pointer) ? resolve(own, firstLine(pointer)) : own;
  }
  if (isLink) {
    throw new BethinkError(
      "invalid",
      `${dotGit} points at ${own}, which is gone. Run \`git worktree repair\` in the main checkout, or name a scope.`,
    );
  }
  return dirname(folder) === folder ? undefined : commonGitFolder(dirname(folder));
}

/** A clone of a repository on this machine shares that repository's scope. */
function remoteScope(gitFolder: string, depth: number): string | undefined {
  const url = readRemoteUrl(gitFolder);
  if (url === undefined) return undefined;
  if (!isLocalRemote(url)) {
    const name = remoteName(url);
    return name && isRepositoryScope(PREFIX + name) ? PREFIX + name : undefined;
  }
  const path = resolve(dirname(gitFolder), url.startsWith("file://") ? fileURLToPath(url) : url);
  const origin = [join(path, ".git"), path].find((each) => existsSync(join(each, "HEAD")));
  return origin && depth < MOST_LOCAL_CLONES ? repositoryScopes(origin, depth + 1).all.at(-1) : undefined;
}

/** The URL of `origin`, or else of the first remote. git is asked because it expands includes and `insteadOf`. */
function readRemoteUrl(gitFolder: string): string | undefined {
  const { stdout } = spawnSync("git", [`--git-dir=${gitFolder}`, "remote", "--verbose"], {
    encoding: "utf8",
    windowsHide: true,
  });
  const remotes = [...(stdout ?? "").matchAll(/^(\S+)\t(.+) \(fetch\)/gm)];
  return (remotes.find(([, name]) => name === "origin") ?? remotes.at(0))?.[2];
}

/** The name is made from the folder's identity on disk, so processes that race to make it agree. */
function cloneScope(gitFolder: string): string {
  const { ino, birthtimeMs } = statSync(gitFolder);
  const name = basename(gitFolder) === ".git" ? basename(dirname(gitFolder)) : basename(gitFolder, ".git");
  return `${PREFIX}${name}-${hexDigest(`${ino} ${birthtimeMs} ${gitFolder}`, 8)}`;
}

/** The name of a remote always has a host and a path. */
export function isCloneScope(scope: string): boolean {
  return !scope.slice(PREFIX.length).includes("/");
}

/** A git folder may have come in an archive, so it cannot name `personal` or any other kind of scope. */
function isRepositoryScope(scope: string): boolean {
  return scope.startsWith(PREFIX) && !parsePrivateScope(scope);
}

function modifiedAt(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function firstLine(file: string): string {
  return readFileSync(file, "utf8").split("\n", 1)[0].trim();
}
