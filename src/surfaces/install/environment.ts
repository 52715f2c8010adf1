/** The file that gives a client's hooks and server the variables that were chosen at install. Hooks load this. */
import { existsSync, readFileSync } from "node:fs";
import { BethinkError } from "../../core/errors.ts";
import { isFields } from "../../formats/imports/entry.ts";
import { parseJson } from "../../formats/json.ts";

export type Variables = Record<string, string>;

export interface Environment {
  variables: Variables;
  /** By the path of each settings file, the empty sections that it had before the install, for uninstall to leave. */
  kept?: Record<string, string[]>;
}

export function readEnvironment(file: string): Environment {
  const advice = "Run `bethink install` again";
  if (!existsSync(file)) throw new BethinkError("not_found", `${file} is gone. ${advice}.`);
  const read = parseJson(readFileSync(file, "utf8"), `${file} is damaged. Delete it. ${advice}`);
  if (isFields(read) && isFields(read.variables)) return read as unknown as Environment;
  throw new BethinkError("invalid", `${file} has no variables. Delete it. ${advice}.`);
}

/** The file's variables win over those that the client passed on. */
export function loadEnvironment(file: string | undefined): void {
  if (file !== undefined) Object.assign(process.env, readEnvironment(file).variables);
}
