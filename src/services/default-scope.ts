import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { hexDigest } from "../core/digest.ts";
import { BethinkError } from "../core/errors.ts";
import { PERSONAL } from "../core/memory.ts";

const SCOPE_FILE = "bethink-scope";
const IGNORE_FILE = ".bethinkignore";

/** Where a command writes, and what else its recall reads. */
export interface Scopes {
  scope: string;
  also: string[];
}

/** Returns the chosen scope if any, else the git repository's (also reading `personal`), else `personal`. */
export function scopesFor(chosen: string | undefined, folder: string): Scopes {
  if (chosen !== undefined) return { scope: chosen, also: [] };
  const gitFolder = commonGitFolder(resolve(folder));
  return gitFolder ? { scope: repositoryScope(gitFolder), also: [PERSONAL] } : { scope: PERSONAL, also: [] };
}

/** As `scopesFor`, but a hook never captures into `personal`. */
export function hookScopes(chosen: string | undefined, folder: string): Scopes {
  const isOwn = chosen !== undefined && chosen !== PERSONAL;
  return isOwn ? { scope: chosen, also: [] } : { scope: projectScope(folder), also: [PERSONAL] };
}

/** Where a coding agent's work in a folder belongs: its repository's scope, or else the folder's own. Never `personal`. */
export function projectScope(folder: string): string {
  const path = resolve(folder);
  // A folder that is gone may have been a repository of its own, inside one that is still there.
  const gitFolder = existsSync(path) && commonGitFolder(path);
  return gitFolder ? repositoryScope(gitFolder) : `folders/${basename(path)}-${hexDigest(path, 8)}`;
}

/** Whether a coding agent's work in a folder must not be kept. */
export function isIgnored(folder: string): boolean {
  const path = resolve(folder);
  return existsSync(join(path, IGNORE_FILE)) || (dirname(path) !== path && isIgnored(dirname(path)));
}

/** As `git rev-parse --git-common-dir` finds it (see gitrepository-layout), without the cost of starting git. */
function commonGitFolder(folder: string): string | undefined {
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

/**
 * The name is kept in the git folder, so it follows the repository when that moves. It is made from the folder's
 * identity on disk, so processes that race to make it agree, and a repository that is read-only still has one.
 */
function repositoryScope(gitFolder: string): string {
  const file = join(gitFolder, SCOPE_FILE);
  const kept = existsSync(file) && firstLine(file);
  if (kept) return kept;
  const { ino, birthtimeMs } = statSync(gitFolder);
  const name = basename(gitFolder) === ".git" ? basename(dirname(gitFolder)) : basename(gitFolder, ".git");
  const scope = `repos/${name}-${hexDigest(`${ino} ${birthtimeMs} ${gitFolder}`, 8)}`;
  try {
    writeFileSync(file, `${scope}\n`);
  } catch (error) {
    if (!/^(EACCES|EPERM|EROFS)$/.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
  return scope;
}

function firstLine(file: string): string {
  return readFileSync(file, "utf8").split("\n", 1)[0].trim();
}
