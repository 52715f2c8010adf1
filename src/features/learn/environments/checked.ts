import * as z from "zod/mini";
import { hexDigest } from "../../../core/digest.ts";
import { BethinkError, messageOf } from "../../../core/errors.ts";
import { validate } from "../../../core/validate.ts";
import { readJsonLinesFile } from "../../../formats/files.ts";
import type { Environment, Episode, Task } from "./environment.ts";
import * as shapes from "./shapes.ts";

/** An environment with every optional member filled in. */
export type CheckedEnvironment = Required<Environment>;

/** Wraps a user's environment to validate its results. Its errors are outages, not the model's failures. */
export function checked(given: Environment, origin: string): CheckedEnvironment {
  const { examples = [], ...described } = validate(shapes.description, given, `${origin} is no environment`);
  if (typeof given.start !== "function") {
    throw new BethinkError("invalid", `${origin} is no environment: it has no start function.`);
  }

  async function ask<Value>(what: string, shape: z.ZodMiniType<Value>, work: () => unknown): Promise<Value> {
    try {
      return validate(shape, await work(), "What it gave");
    } catch (cause) {
      const problem = `The environment ${described.name} failed in ${what}. ${messageOf(cause)}`;
      throw new BethinkError("unavailable", problem, { cause });
    }
  }

  return {
    ...described,
    examples,
    async tasks(file) {
      const own = given.tasks && (await ask("tasks", z.array(shapes.task), () => given.tasks?.(file)));
      return withIds(own ?? (await readTasks(file, described.name)));
    },
    async start(task) {
      const episode = await ask("start", z.custom<Episode>(), () => given.start(structuredClone(task)));
      return {
        call: (tool, input) => ask(`its tool ${tool}`, shapes.result, () => episode.call(tool, input)),
        async verdict() {
          const { success, feedback } = await ask("verdict", shapes.verdict, () => episode.verdict());
          return { success, feedback: feedback ?? undefined };
        },
      };
    },
    close: () => given.close?.(),
  };
}

export function requireFile(file: string | undefined, environment: string): string {
  if (file !== undefined) return file;
  throw new BethinkError("invalid", `The environment ${environment} needs a file of tasks: give --tasks.`);
}

type Row = z.output<typeof shapes.task>;

async function readTasks(file: string | undefined, environment: string): Promise<Row[]> {
  const path = requireFile(file, environment);
  const rows: Row[] = [];
  for await (const { line, value } of readJsonLinesFile(path)) {
    rows.push(validate(shapes.task, value, `${path} line ${line}`));
  }
  return rows;
}

function withIds(rows: Row[]): Task[] {
  return rows.map((row) => ({ ...row, id: String(row.id ?? hexDigest(JSON.stringify(row), 12)) }));
}
