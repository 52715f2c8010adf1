import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import * as z from "zod/mini";
import { BethinkError } from "../core/errors.ts";
import { validate } from "../core/validate.ts";
import { decodeText, parseJson } from "../formats/json.ts";
import { DEFAULT_EMBEDDER, DEFAULT_ENTAILER, DEFAULT_RERANKER } from "../models/local/names.ts";
import { name, optional } from "../operations/fields.ts";
import { baseUrl, concurrency, modelFields } from "./chat-choice.ts";

/** Expands a leading `~`, because no shell does so for a settings file or an MCP client's arguments. */
const place = name.check(z.overwrite((value) => value.replace(/^~(?=[/\\])/, () => homedir())));
const toggle = z.union([z.boolean(), z.stringbool()], "expected true or false");
const price = z.number().check(z.minimum(0));

export const BACKGROUND_TOKENS = 200_000;

/** Each setting can also be given as an environment variable: see `variableOf`. */
export const SETTINGS = z.strictObject({
  store: optional(
    place,
    "The store's file, or the URL of a Postgres database or a server. By default memory.db in your data folder.",
  ),
  key: optional(name, "The key to the server, when the store is an http(s) URL."),
  scope: optional(
    name,
    "The scope of the CLI and MCP. By default the enclosing git repository, else personal.",
  ),
  person: optional(
    name.check(z.regex(/^[\w-]{16,}$/, "must be at least 16 letters and digits")),
    "The secret that opens your private scopes on a shared store. By default one that is made for this machine.",
  ),
  sharePrompts: optional(
    toggle,
    "On a shared store, capture your conversations into the project's scope, which teammates read. Off by default.",
  ),
  allTools: optional(
    toggle,
    "Have `mcp` list every tool with all its fields. Off by default, to save tokens.",
  ),
  embedder: optional(
    place,
    `A Hugging Face model, a folder, PROVIDER:NAME, or "none". By default ${DEFAULT_EMBEDDER}, or a multilingual one for a scope that is mostly not in English.`,
  ),
  embedderBaseUrl: optional(
    baseUrl,
    "Where a provider's embedder is served, such as http://127.0.0.1:8080/v1.",
  ),
  embedderDimensions: optional(
    z.coerce.number().check(z.int(), z.minimum(1)),
    "Ask a provider's embedder for vectors of this length. By default the model's own.",
  ),
  reranker: optional(
    place,
    `A Hugging Face model, a folder or "none", for deep recall. By default ${DEFAULT_RERANKER}.`,
  ),
  entailer: optional(place, `The same for verifying claims. By default ${DEFAULT_ENTAILER}.`),
  models: optional(place, "The folder that models are downloaded to. By default in your cache folder."),
  offline: optional(toggle, "Never download a model."),
  redact: optional(toggle, "Redact credentials before storage. On by default."),
  retentionDays: optional(
    z.coerce.number().check(z.int(), z.minimum(1)),
    "Erase for good each memory that has not been written or said for this many days. Off by default.",
  ),
  ...modelFields,
  background: optional(
    toggle,
    "Have `mcp` and `serve` run `consolidate` by themselves, which sends history to the chat model. Off by default.",
  ),
  backgroundTokens: optional(
    z.coerce.number().check(z.int(), z.minimum(1)),
    `At most this many chat model tokens a day for that, over the whole store. By default ${BACKGROUND_TOKENS}.`,
  ),
  prices: optional(
    z.record(z.string(), z.strictObject({ input: price, output: price })),
    'The price of a million tokens, as {"PROVIDER/NAME": {"input": 1, "output": 5}}.',
  ),
  concurrency: optional(concurrency, "At most this many chat model calls at once. By default 4."),
  timeout: optional(
    z.coerce.number().check(z.positive(), z.maximum(86_400)),
    "Seconds that one try at a call to a chat model, or to a provider's embedder, may take. By default 300.",
  ),
});

export type Settings = z.output<typeof SETTINGS>;

export interface Config extends Settings {
  store: string;
  embedder: string;
  /** False while the embedder is the default, which a scope in another language may replace. */
  embedderIsChosen: boolean;
  reranker: string;
  entailer: string;
  redact: boolean;
  backgroundTokens: number;
  concurrency: number;
  timeout: number;
  /** Where the file of settings is, or would be. */
  file: string;
}

/**
 * Merges the settings. The caller's options win, then the environment, the settings file and the defaults.
 */
export function loadConfig(given: Settings = {}): Config {
  const folders = envPaths("bethink", { suffix: "" });
  const chosenFile = process.env.BETHINK_CONFIG;
  const file = chosenFile || join(folders.config, "config.json");
  const settings: Settings = {
    ...(chosenFile || existsSync(file) ? fromFile(file) : {}),
    ...fromEnvironment(),
    ...Object.fromEntries(
      Object.entries(validate(SETTINGS, given, "Options")).filter(([, value]) => value !== undefined),
    ),
  };
  return {
    store: join(folders.data, "memory.db"),
    embedder: DEFAULT_EMBEDDER,
    reranker: DEFAULT_RERANKER,
    entailer: DEFAULT_ENTAILER,
    redact: true,
    backgroundTokens: BACKGROUND_TOKENS,
    concurrency: 4,
    timeout: 300,
    ...settings,
    embedderIsChosen: settings.embedder !== undefined,
    file,
  };
}

function fromFile(file: string): Settings {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new BethinkError("invalid", `The settings should be in ${file}, but there is no such file.`);
  const text = decodeText(readFileSync(file), file);
  const settings = validate(SETTINGS, parseJson(text, `${file} is not valid JSON`), file);
  // Relative paths are resolved against the settings file, so that they do not depend on the working folder.
  for (const key of ["store", "models"] as const) {
    const value = settings[key];
    if (value && !/^:memory:$|:\/\//.test(value)) settings[key] = resolve(dirname(file), value);
  }
  return settings;
}

function fromEnvironment(): Settings {
  return Object.fromEntries(
    Object.entries(SETTINGS.shape).flatMap(([key, schema]) => {
      const variable = variableOf(key);
      const text = process.env[variable];
      if (!text) return [];
      const isTable = schema.def.innerType.def.type === "record";
      return [[key, validate(schema, isTable ? parseJson(text, `${variable} is not JSON`) : text, variable)]];
    }),
  );
}

/** Names a setting's environment variable: BETHINK_BASE_URL for `baseUrl`. */
export function variableOf(setting: string): string {
  return `BETHINK_${setting.replace(/[A-Z]/g, "_$&").toUpperCase()}`;
}

/** Whether a store's location is the URL of a bethink server. */
export function isServer(store: string): boolean {
  return /^https?:\/\//i.test(store);
}

/** Whether other people may use a store: it is a server or a Postgres database. */
export function isShared(store: string): boolean {
  return store.includes("://");
}
