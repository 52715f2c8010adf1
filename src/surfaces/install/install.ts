import { existsSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import envPaths from "env-paths";
import { hexDigest } from "../../core/digest.ts";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { PERSONAL } from "../../core/memory.ts";
import type { GlobalFlags } from "../../operations/command.ts";
import { isShared } from "../../services/config.ts";
import { chooseVariables, configWith, variablesIn } from "./choices.ts";
import { CLIENTS, type Client, type ClientName } from "./clients.ts";
import type { Launch } from "./commands.ts";
import { type Environment, readEnvironment, type Variables } from "./environment.ts";
import { OWNER_ONLY, readIfExists, replaceFile } from "./files.ts";
import { prove } from "./prove.ts";
import type { SettingsFile } from "./settings-file.ts";

const NAMES = Object.keys(CLIENTS) as ClientName[];

export interface Change {
  path: string;
  removed: string[];
  added: string[];
}

export interface Report {
  changes: Change[];
  proved?: boolean;
  clients?: Installed[];
}

interface Installed {
  client: ClientName;
  /** Without its credentials. */
  store: string;
  scope?: string;
  /** Who can read the captured conversations, if other people use the store. */
  prompts?: "private" | "shared";
  advice?: string;
}

/** One client on this machine. */
interface Target {
  name: ClientName;
  client: Client;
  environmentFile: string;
  launch: Launch;
  files: SettingsFile[];
}

interface Edit {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

/** Installs for one client, or for all that are there. No client's settings change unless every proof passes. */
export async function install(
  named: ClientName | undefined,
  flags: GlobalFlags,
  dryRun = false,
): Promise<Report> {
  const targets = (named ? [named] : findClients()).map(targetFor);
  const plans = targets.map((target) => ({ ...target, environment: planEnvironment(target, flags) }));
  const planEdits = (): Edit[] =>
    targets.flatMap(({ files }) => files.flatMap((file) => planEdit(file, (text) => file.add(text))));
  const changes = planEdits().map(describeEdit);
  const clients = plans.map((plan) => describeInstall(plan, plan.environment.variables));
  if (dryRun) return { changes, proved: false, clients };
  await saveAndProve(plans);
  // The files are read again, because a running client may have written them during the proofs.
  for (const { path, after } of planEdits()) replaceFile(path, after);
  return { changes, proved: true, clients };
}

/** Every file is read and edited before any is written. */
export function uninstall(named: ClientName | undefined, dryRun = false): Report {
  const targets = (named ? [named] : NAMES).map(targetFor);
  const edits = targets.flatMap((target) => {
    const kept = savedEnvironment(target)?.kept ?? {};
    return target.files.flatMap((file) =>
      planEdit(file, (text) => (hasOurs(text) ? file.remove(text, kept[file.path] ?? []) : text)),
    );
  });
  if (!dryRun) {
    for (const { path, after } of edits) replaceFile(path, after);
    for (const { environmentFile } of targets) replaceFile(environmentFile, undefined);
  }
  return { changes: edits.map(describeEdit) };
}

function findClients(): ClientName[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const isOnPath = (program: string): boolean =>
    folders.some((folder) =>
      ["", ".exe", ".cmd"].some((ending) => existsSync(join(folder, program + ending))),
    );
  const found = NAMES.filter(
    (name) => existsSync(CLIENTS[name].folder()) || CLIENTS[name].programs.some(isOnPath),
  );
  if (found.length > 0) return found;
  throw new BethinkError("not_found", `No coding agent was found. Name one of ${NAMES.join(", ")}.`);
}

function targetFor(name: ClientName): Target {
  const client: Client = CLIENTS[name];
  const folder = client.folder();
  // A client may have several folders of settings, such as one for work, each with its own store.
  const file = `${name}-${hexDigest(folder, 8)}.json`;
  const environmentFile = join(envPaths("bethink", { suffix: "" }).data, "clients", file);
  const launch: Launch = [process.execPath, realpathSync(process.argv[1]), "--environment", environmentFile];
  return { name, client, environmentFile, launch, files: client.files(folder, launch) };
}

/** A client that is new takes the choices of one that is installed, so that they share a memory. */
function planEnvironment(target: Target, flags: GlobalFlags): Environment {
  const earlier = [target, ...NAMES.map(targetFor)].map(earlierVariables).find(Boolean);
  const kept = savedEnvironment(target)?.kept ?? {};
  for (const file of target.files) {
    const text = readIfExists(file.path);
    if (text !== undefined) kept[file.path] ??= reading(file, () => file.emptySections(text));
  }
  return { variables: chooseVariables(flags, earlier ?? {}), kept };
}

function earlierVariables(target: Target): Variables | undefined {
  const entries = target.files.map((file) => {
    const text = readIfExists(file.path);
    return hasOurs(text) ? reading(file, () => file.server?.(text)) : undefined;
  });
  const entry = entries.find(Boolean);
  return savedEnvironment(target)?.variables ?? (entry && variablesIn(entry));
}

function savedEnvironment({ environmentFile }: Target): Environment | undefined {
  return existsSync(environmentFile) ? readEnvironment(environmentFile) : undefined;
}

/** If a proof fails, the environment files are put back as they were. */
async function saveAndProve(plans: (Target & { environment: Environment })[]): Promise<void> {
  const earlier = plans.map(({ environmentFile: path }) => ({ path, text: readIfExists(path) }));
  try {
    for (const { client, launch, environmentFile, environment } of plans) {
      replaceFile(environmentFile, `${JSON.stringify(environment, null, 2)}\n`, OWNER_ONLY);
      await prove(client, launch, environment.variables);
    }
  } catch (cause) {
    for (const { path, text } of earlier) replaceFile(path, text, OWNER_ONLY);
    throw new BethinkError("unavailable", `${messageOf(cause)} No settings were changed.`, { cause });
  }
}

function hasOurs(text: string | undefined): text is string {
  return text?.includes("bethink") === true;
}

function planEdit(file: SettingsFile, edit: (text: string | undefined) => string | undefined): Edit[] {
  return reading(file, () => {
    const before = readIfExists(file.path);
    const after = edit(before);
    return before === after ? [] : [{ path: file.path, before, after }];
  });
}

/** Names the file in any error. */
function reading<Result>({ path }: SettingsFile, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    throw new BethinkError("invalid", `Cannot edit ${path}: ${messageOf(cause)}. Nothing was changed.`, {
      cause,
    });
  }
}

function describeInstall({ name, client: { advice } }: Target, variables: Variables): Installed {
  const { store, scope, sharePrompts } = configWith(variables);
  const isSharing = sharePrompts || (scope !== undefined && scope !== PERSONAL);
  const prompts = isShared(store) ? (isSharing ? "shared" : "private") : undefined;
  return { client: name, store: withoutCredentials(store), scope, prompts, advice };
}

function describeEdit({ path, before = "", after = "" }: Edit): Change {
  return { path, removed: linesOnlyIn(before, after), added: linesOnlyIn(after, before) };
}

/** Lists the lines about bethink that are in `text` but not in `other`, without the surrounding brackets. */
function linesOnlyIn(text: string, other: string): string[] {
  const linesOf = (each: string): string[] => each.split("\n").map((line) => line.trim().replace(/,$/, ""));
  const others = new Set(linesOf(other));
  return [...new Set(linesOf(text))].filter((line) => /bethink|"mcp"/.test(line) && !others.has(line));
}

function withoutCredentials(store: string): string {
  return store.includes("://") ? store.replace(/\/\/.*@/, "//").replace(/\?.*/, "") : store;
}
