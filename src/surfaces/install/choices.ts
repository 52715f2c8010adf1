/** Decides which variables an install pins, so that hooks and the server agree however a client starts them. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { BethinkError } from "../../core/errors.ts";
import type { GlobalFlags } from "../../operations/command.ts";
import { type Config, isServer, loadConfig, variableOf } from "../../services/config.ts";
import { parseLeadingFlags } from "../cli/leading.ts";
import type { Variables } from "./environment.ts";
import type { ServerEntry } from "./settings-file.ts";

/** The settings that say where and how memories are stored. A variable for another is taken to be for one command. */
const PINNED = [
  ..."store embedder embedderBaseUrl embedderDimensions models offline redact".split(" ").map(variableOf),
  ..."person sharePrompts".split(" ").map(variableOf),
  ..."BETHINK_CONFIG XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME".split(" "),
];

/** These change with the project or the network, so they are never pinned. */
export const AMBIENT = [
  ..."BETHINK_SCOPE NODE_EXTRA_CA_CERTS".split(" "),
  ..."HTTPS_PROXY HTTP_PROXY NO_PROXY".split(" ").flatMap((name) => [name, name.toLowerCase()]),
];

/** What the flags and the environment choose, over an `earlier` install's choices unless they name another store. */
export function chooseVariables(flags: GlobalFlags, earlier: Variables): Variables {
  const given = withFlags(process.env, flags);
  const isMove = given.BETHINK_STORE !== undefined && given.BETHINK_STORE !== earlier.BETHINK_STORE;
  const variables = { ...(!isMove && earlier), ...given };
  const { store } = configWith(variables);
  if (store === ":memory:")
    throw new BethinkError("invalid", "Hooks cannot share a store that is in memory.");
  const credentials = credentialsFor(store, process.env);
  // A credential is pinned with its store, so that it is never sent to another.
  return Object.keys(credentials).length > 0
    ? { ...variables, BETHINK_STORE: store, ...credentials }
    : variables;
}

/** The settings that hooks have, given these variables. */
export function configWith(variables: Variables): Config {
  return loadConfig({ store: variables.BETHINK_STORE, scope: variables.BETHINK_SCOPE });
}

/** The choices in a server's entry that was written by hand or by the first release. */
export function variablesIn({ args = [], env = {} }: Partial<ServerEntry>): Variables {
  const variables = withFlags(env, parseLeadingFlags(args.slice(1)).flags);
  return { ...variables, ...credentialsFor(variables.BETHINK_STORE ?? "", env) };
}

function withFlags(environment: NodeJS.ProcessEnv, { store, scope, embedder }: GlobalFlags): Variables {
  const flagged = { BETHINK_STORE: store, BETHINK_SCOPE: scope, BETHINK_EMBEDDER: embedder };
  const chosen = { ...pick(environment, (name) => PINNED.includes(name)), ...pick(flagged, () => true) };
  return Object.fromEntries(Object.entries(chosen).map(([name, value]) => [name, absolute(name, value)]));
}

/** Hooks run in other folders. */
function absolute(name: string, value: string): string {
  const isPath = /_(STORE|MODELS|CONFIG)$/.test(name) || (name === "BETHINK_EMBEDDER" && existsSync(value));
  return isPath && !/^:memory:$|:\/\/|^~[/\\]/.test(value) ? resolve(value) : value;
}

function credentialsFor(store: string, environment: NodeJS.ProcessEnv): Variables {
  const isCredential = (name: string): boolean =>
    isServer(store) ? name === "BETHINK_KEY" : store.includes("://") && /^PG[A-Z_]+$/.test(name);
  return pick(environment, isCredential);
}

export function pick(environment: NodeJS.ProcessEnv, isWanted: (name: string) => boolean): Variables {
  return Object.fromEntries(
    Object.entries(environment).filter(([name, value]) => value && isWanted(name)),
  ) as Variables;
}
