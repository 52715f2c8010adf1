/** Chooses the scopes of the command line, the MCP server and the hooks, from the settings and the working folder. */
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { hexDigest } from "../core/digest.ts";
import { BethinkError } from "../core/errors.ts";
import { PERSONAL } from "../core/memory.ts";
import { personId, privateScope } from "../core/private-scopes.ts";
import { type Config, isShared } from "./config.ts";
import { ensurePersonSecret, findPersonSecret, type PersonSettings } from "./person.ts";
import { commonGitFolder, repositoryScopes } from "./repository.ts";

const IGNORE_FILE = ".bethinkignore";

/** Where a command writes, and what else its recall reads. */
export interface Scopes {
  scope: string;
  also: string[];
}

export type ScopeSettings = PersonSettings & Pick<Config, "store" | "scope" | "sharePrompts">;

/** Returns the chosen scope if any, else the git repository's (also reading `personal`), else `personal`. */
export function scopesFor(settings: ScopeSettings, folder: string): Scopes {
  if (settings.scope !== undefined) return { scope: settings.scope, also: [] };
  const secret = isShared(settings.store) ? findPersonSecret(settings) : undefined;
  const [scope, ...also] = withPrivateParts([...findRepositoryScopes(folder), PERSONAL], secret);
  return { scope, also };
}

/** As `scopesFor`, but on a shared store what an agent learns about its user stays private. */
export function agentScopes(settings: ScopeSettings, folder: string): Scopes {
  if (settings.scope !== undefined || !isShared(settings.store)) return scopesFor(settings, folder);
  const ownPersonal = privateScope(PERSONAL, personId(ensurePersonSecret(settings)));
  const usual = scopesFor(settings, folder);
  return usual.scope === PERSONAL ? writingTo(ownPersonal, [PERSONAL]) : usual;
}

/** As `scopesFor`, but a hook never captures into `personal`, nor where teammates read unless the user chose that. */
export function hookScopes(settings: ScopeSettings, folder: string): Scopes {
  const { scope: chosen, store } = settings;
  if (chosen !== undefined && chosen !== PERSONAL) return { scope: chosen, also: [] };
  // A folder that is gone may have been a repository of its own, inside one that is still there.
  const repository = existsSync(folder) ? findRepositoryScopes(folder) : [];
  const project = repository.length > 0 ? repository : [folderScope(resolve(folder))];
  const secret = isShared(store) ? ensurePersonSecret(settings) : undefined;
  return writingTo(captureScope(settings, project[0]), withPrivateParts([...project, PERSONAL], secret));
}

/** The user's private part of the usual scope, and nothing else. */
export function privateScopes(settings: ScopeSettings, folder: string): Scopes {
  if (!isShared(settings.store))
    throw new BethinkError("invalid", "Only a server or a Postgres database has private scopes.");
  const { scope } = scopesFor(settings, folder);
  return { scope: privateScope(scope, personId(ensurePersonSecret(settings))), also: [] };
}

/** Where the user's conversations about a project are kept. */
export function captureScope(settings: ScopeSettings, project: string): string {
  const isPrivate = isShared(settings.store) && !settings.sharePrompts;
  return isPrivate ? privateScope(project, personId(ensurePersonSecret(settings))) : project;
}

/** Where the conversations that were held in a folder are stored when their transcripts are imported. */
export function transcriptScope(settings: ScopeSettings, folder: string): string {
  return hookScopes({ ...settings, scope: undefined }, folder).scope;
}

/** Whether a coding agent's work in a folder must not be kept. */
export function isIgnored(folder: string): boolean {
  const path = resolve(folder);
  return existsSync(join(path, IGNORE_FILE)) || (dirname(path) !== path && isIgnored(dirname(path)));
}

/** The scope that is written to comes first. The list is empty outside a repository. */
function findRepositoryScopes(folder: string): string[] {
  const gitFolder = commonGitFolder(resolve(folder));
  if (!gitFolder) return [];
  const { current, all } = repositoryScopes(gitFolder);
  return [...new Set([current, ...all])];
}

function folderScope(path: string): string {
  return `folders/${basename(path)}-${hexDigest(path, 8)}`;
}

function withPrivateParts(scopes: string[], secret: string | undefined): string[] {
  return secret ? scopes.flatMap((scope) => [scope, privateScope(scope, personId(secret))]) : scopes;
}

function writingTo(scope: string, read: string[]): Scopes {
  return { scope, also: read.filter((other) => other !== scope) };
}
