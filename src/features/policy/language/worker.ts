import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import * as z from "zod/mini";
import { BethinkError, messageOf } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { validate } from "../../../core/validate.ts";
import { JsonLinesClient } from "../../../formats/json-lines-client.ts";

const LOG_TAIL = 2000;

/** Runs the program of `trainer/`. If it fails, the error quotes the end of its log. */
export class TrainerProcess {
  readonly #program: string;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #client: JsonLinesClient;
  readonly #ended: Promise<void>;
  #log = "";

  constructor(program: string, args: string[], signal?: AbortSignal) {
    this.#program = program;
    this.#child = spawn(program, args, { signal });
    this.#client = new JsonLinesClient(this.#child, LIMITS.trainerSeconds);
    this.#ended = new Promise((resolve) => this.#child.on("close", () => resolve()));
    const note = (text: unknown): void => {
      this.#log = (this.#log + messageOf(text)).slice(-LOG_TAIL);
    };
    this.#child.stderr.on("data", note);
    this.#child.on("error", (error) => note(`${error.message}. docs/policy.md says how to install it.`));
  }

  async ask<Reply>(
    request: { method: string } & Record<string, unknown>,
    schema: z.ZodMiniType<Reply>,
  ): Promise<Reply> {
    const unreadable = `The trainer's reply to ${request.method} is unreadable`;
    const reply = await this.#client.ask(request).catch(async (cause) => {
      if (cause instanceof BethinkError && cause.code === "invalid") {
        throw new BethinkError("invalid", `${unreadable}. ${cause.message}`, { cause });
      }
      // The log is complete only once the program has ended.
      this.#client.close("SIGKILL");
      await this.#ended;
      const why = `${messageOf(cause)}\n${this.#log}`.trim();
      throw new BethinkError("unavailable", `The trainer ${this.#program} stopped: ${why}`, { cause });
    });
    return validate(schema, reply, unreadable);
  }

  async close(): Promise<void> {
    this.#child.kill();
    this.#client.close("SIGKILL");
    await this.#ended;
  }
}

export const Done = z.object({});
