/** The kinds of file in which clients keep settings, and how bethink's entries are added without changing the rest. */
import { isDeepStrictEqual } from "node:util";
import type { JSONPath } from "jsonc-parser";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { isFields } from "../../formats/imports/entry.ts";
import { removeAt, setAt, valueAt } from "./json-edit.ts";

/** Matches each of bethink's TOML tables up to its last setting. Later comments belong to the next table. */
const OUR_TABLES =
  /(?:^\r?\n)?^\[mcp_servers\.bethink(?:\.[^\]\n]*)?\].*\r?\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^[#\s].*\r?\n?)*/gm;

/** An MCP server's entry, in the form that the clients share. */
export interface ServerEntry {
  command: string;
  args: string[];
  env?: Record<string, string>;
  env_vars?: unknown[];
}

/** The text of a file that does not exist is undefined. */
export interface SettingsFile {
  path: string;
  add(text: string | undefined): string | undefined;
  /** Also removes the sections that this empties, and then the file, unless `kept` names them. */
  remove(text: string, kept: string[]): string | undefined;
  /** Names the sections that `add` would fill but that exist already, empty. The file itself is "". */
  emptySections(text: string): string[];
  /** The entry of bethink's MCP server, if this file has one. */
  server?(text: string): Partial<ServerEntry> | undefined;
}

/** An object of bethink's own, to which the user may add fields, or bethink's items in a list that it shares. */
export type JsonEntry =
  | { path: string[]; fields: object }
  | { path: string[]; items: unknown[]; isOurs(item: unknown): boolean; onlyIfPresent?: true };

/** `blank` is what a new file starts with. */
export function jsonFile(path: string, entries: JsonEntry[], blank = "{}\n"): SettingsFile {
  const sections = entries.flatMap(({ path }) =>
    path.map((_key, place) => path.slice(0, path.length - place)),
  );
  const isBlank = (text: string): boolean => ["", blank.replace(/\s/g, "")].includes(text.replace(/\s/g, ""));
  return {
    path,
    add: (text) => entries.reduce(addEntry, text?.trim() ? text : blank),
    remove(text, kept) {
      const left = entries.reduce(removeEntry, text);
      if (left === text) return text;
      const pruned = sections
        .filter((section) => !kept.includes(section.join(".")))
        .reduce(
          (edited, section) => (isEmpty(valueAt(edited, section)) ? removeAt(edited, section) : edited),
          left,
        );
      return isBlank(pruned) && !kept.includes("") ? undefined : pruned;
    },
    emptySections: (text) =>
      isBlank(text)
        ? [""]
        : sections.filter((each) => isEmpty(valueAt(text, each))).map((each) => each.join(".")),
    server: (text) => valueAt(text, ["mcpServers", "bethink"]) as ServerEntry | undefined,
  };
}

function addEntry(text: string, entry: JsonEntry): string {
  const found = valueAt(text, entry.path);
  if ("fields" in entry) {
    const merged = { ...(isFields(found) && found), ...entry.fields };
    return isDeepStrictEqual(found, merged) ? text : setAt(text, entry.path, merged);
  }
  if (entry.onlyIfPresent && !(Array.isArray(found) && found.length > 0)) return text;
  // Items that are right stay in place, since Codex trusts a hook by its position.
  const isIn = (list: unknown, item: unknown): boolean =>
    Array.isArray(list) && list.some((each) => isDeepStrictEqual(each, item));
  const current = removeItems(text, entry.path, (item) => !isIn(entry.items, item), entry.isOurs);
  const missing = entry.items.filter((item) => !isIn(found, item));
  return missing.reduce<string>((edited, item) => setAt(edited, [...entry.path, -1], item), current);
}

function removeEntry(text: string, entry: JsonEntry): string {
  return "fields" in entry
    ? removeAt(text, entry.path)
    : removeItems(text, entry.path, () => true, entry.isOurs);
}

/** Removes bethink's items that `isStale` picks. A group of hooks goes only if it holds none of the user's. */
function removeItems(
  text: string,
  path: JSONPath,
  isStale: (item: unknown) => boolean,
  isOurs: (item: unknown) => boolean,
): string {
  const list = valueAt(text, path);
  return (Array.isArray(list) ? list : []).reduceRight((edited: string, item, place) => {
    if (!isStale(item)) return edited;
    const members = item?.hooks?.length > 0 && Array.isArray(item.hooks) ? item.hooks : [item];
    return members.every(isOurs)
      ? removeAt(edited, [...path, place])
      : removeItems(edited, [...path, place, "hooks"], () => true, isOurs);
  }, text);
}

function isEmpty(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length === 0;
}

/** Edits bethink's tables as text, because serialising the whole file would lose its comments. */
export function tomlFile(path: string, entry: ServerEntry): SettingsFile {
  const server = (text: string): ServerEntry | undefined =>
    (parseToml(text) as { mcp_servers?: { bethink?: ServerEntry } }).mcp_servers?.bethink;
  const others = (text: string): object => {
    const all = parseToml(text) as { mcp_servers?: object };
    return { ...all, mcp_servers: { ...all.mcp_servers, bethink: null } };
  };
  const withoutOurs = (text: string): string => {
    const left = server(text) ? text.replace(OUR_TABLES, "") : text;
    if (isDeepStrictEqual(others(left), others(text))) return left;
    throw new Error("bethink's table cannot be told apart from the text around it");
  };
  return {
    path,
    server,
    add(text = "") {
      const found = server(text);
      const env_vars = [...new Set([...(found?.env_vars ?? []), ...(entry.env_vars ?? [])])];
      const bethink = { ...found, ...entry, env_vars };
      if (isDeepStrictEqual(found, bethink)) return text;
      const tables = toToml({ mcp_servers: { bethink } }).replace("[mcp_servers]", "").trim();
      const edited = `${withoutOurs(text)}\n${tables}\n`;
      // Parsing throws if the user has already defined bethink's server in another TOML form.
      parseToml(edited);
      return edited;
    },
    remove(text, kept) {
      const left = withoutOurs(text);
      return left === "" && !kept.includes("") ? undefined : left;
    },
    emptySections: (text) => (text === "" ? [""] : []),
  };
}

/** A file that holds nothing but what bethink wrote. */
export function ownFile(path: string, content: string): SettingsFile {
  return { path, add: () => content, remove: () => undefined, emptySections: () => [] };
}
