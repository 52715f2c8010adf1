import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as z from "zod/mini";
import { BethinkError, messageOf } from "../../../core/errors.ts";
import { readJsonFile } from "../../../formats/files.ts";
import type { OpenScratch } from "../scratch.ts";
import { BENCHMARKS, benchmarkEnvironment } from "./benchmarks.ts";
import { type CheckedEnvironment, checked } from "./checked.ts";
import type { Environment, Task } from "./environment.ts";
import { programEnvironment } from "./program.ts";

const PROGRAM = "exec:";
const MODULE = /\.[cm]?[jt]s$/;

export interface EnvironmentSource {
  /** A benchmark's name, a module's path, or `exec:` and a command. */
  env: string;
  /** What the path or the command is relative to. */
  cwd: string;
  /** A file of worked examples, in place of the environment's own. */
  examples?: string;
  /** The address of a MediaWiki API. */
  wikipedia?: string;
}

/** Opens an environment, runs `work` with it, and closes it. */
export async function inEnvironment<Result>(
  source: EnvironmentSource,
  { openScratch, signal }: { openScratch: OpenScratch; signal?: AbortSignal },
  work: (environment: CheckedEnvironment) => Promise<Result>,
): Promise<Result> {
  const { env, wikipedia } = source;
  const isBenchmark = Object.hasOwn(BENCHMARKS, env);
  if (wikipedia !== undefined && !isBenchmark) {
    throw new BethinkError("invalid", "Only hotpotqa and fever can search Wikipedia.");
  }
  const examples = source.examples === undefined ? {} : { examples: await readExamples(source.examples) };
  if (isBenchmark) {
    const live = wikipedia === undefined ? undefined : (await import("./wikipedia.ts")).wikipedia(wikipedia);
    return work({ ...benchmarkEnvironment(env, openScratch, live), ...examples });
  }
  const own = await openOwn(source, signal);
  try {
    return await work({ ...checked(own, env), ...examples });
  } finally {
    await own.close?.();
  }
}

/** The first `limit` tasks of a file. */
export async function loadTasks(
  environment: CheckedEnvironment,
  file?: string,
  limit?: number,
): Promise<Task[]> {
  const tasks = (await environment.tasks(file)).slice(0, limit);
  const where = file ?? `The environment ${environment.name}`;
  if (tasks.length === 0) throw new BethinkError("invalid", `${where} has no tasks.`);
  const ids = new Set<string>();
  for (const { id } of tasks) {
    if (ids.has(id)) throw new BethinkError("invalid", `${where} has the task ${JSON.stringify(id)} twice.`);
    ids.add(id);
  }
  return tasks;
}

function readExamples(file: string): Promise<string[]> {
  return readJsonFile(file, z.array(z.string()), "a JSON array of worked examples");
}

async function openOwn({ env, cwd }: EnvironmentSource, signal?: AbortSignal): Promise<Environment> {
  if (env.startsWith(PROGRAM)) return programEnvironment(env.slice(PROGRAM.length), cwd, signal);
  if (!MODULE.test(env)) {
    throw new BethinkError(
      "invalid",
      `There is no environment ${JSON.stringify(env)}. Give hotpotqa, fever, the path of a module, or ${PROGRAM}COMMAND.`,
    );
  }
  try {
    const { default: environment } = await import(pathToFileURL(resolve(cwd, env)).href);
    if (environment === undefined) throw new Error("It has no default export.");
    return environment;
  } catch (cause) {
    throw new BethinkError("invalid", `Cannot load the environment ${env}: ${messageOf(cause)}`, { cause });
  }
}
