import { spawn } from "node:child_process";
import * as z from "zod/mini";
import { BethinkError, messageOf } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { validate } from "../../../core/validate.ts";
import { JsonLinesClient } from "../../../formats/json-lines-client.ts";
import type { Environment } from "./environment.ts";

const Reply = z.object({ result: z.optional(z.unknown()), error: z.nullish(z.string()) });

/** Runs a program as an environment. It gets one request at a time as a JSON line, and replies with one. */
export async function programEnvironment(
  command: string,
  cwd: string,
  signal?: AbortSignal,
): Promise<Environment> {
  const child = spawn(command, { cwd, shell: true, stdio: ["pipe", "pipe", "inherit"] });
  const client = new JsonLinesClient(child, LIMITS.environmentSeconds, signal);

  async function ask<Result>(request: object): Promise<Result> {
    try {
      const { result, error } = validate(Reply, await client.ask(request), "Its reply");
      if (error) throw new Error(error);
      return result as Result;
    } catch (cause) {
      throw new BethinkError("unavailable", `The program \`${command}\`: ${messageOf(cause)}`, { cause });
    }
  }

  const { ownTasks, ...described } = await ask<Environment & { ownTasks?: boolean }>({
    method: "describe",
  }).catch((error) => {
    client.close();
    throw error;
  });
  let episodes = 0;
  return {
    ...described,
    tasks: ownTasks ? (file) => ask({ method: "tasks", file: file ?? null }) : undefined,
    async start(task) {
      const episode = ++episodes;
      await ask({ method: "start", episode, task });
      return {
        call: (tool, input) => ask({ method: "call", episode, tool, input }),
        verdict: () => ask({ method: "verdict", episode }),
      };
    },
    close: () => client.close(),
  };
}
