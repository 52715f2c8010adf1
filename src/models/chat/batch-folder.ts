import { createReadStream, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { batches } from "../../core/batches.ts";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { validate } from "../../core/validate.ts";
import { readJsonLines } from "../../formats/json-lines.ts";
import { type ResultLine, replyIn, requestLine, resultLine } from "./batch-lines.ts";
import { type ChatReply, type ChatRequest, ModelError } from "./types.ts";

/**
 * OpenAI allows 50,000 requests or 200 MB in a file. Counting each request as at least 4 kB respects both.
 */
const FILE_BYTES = 190_000_000;
const LEAST_BYTES = 4_000;
const REQUESTS = /^requests-[\da-f]+-\d+\.jsonl$/;

/** A folder that a run leaves its requests in. Every other JSON Lines file in it is read for results. */
export class BatchFolder {
  readonly #folder: string;
  readonly #run: string;
  readonly #results = new Map<string, ResultLine[]>();
  /** The request lines for each model, because a batch file may name only one model. */
  readonly #queued = new Map<string, string[]>();

  private constructor(folder: string, run: string) {
    this.#folder = folder;
    this.#run = run;
  }

  static async open(folder: string, run: string, alsoResults: string[]): Promise<BatchFolder> {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    } catch (cause) {
      throw new BethinkError("invalid", `Cannot keep batch files in ${folder}: ${messageOf(cause)}`, {
        cause,
      });
    }
    const batch = new BatchFolder(folder, run);
    const inFolder = readdirSync(folder).filter((name) => /\.jsonl$/i.test(name) && !REQUESTS.test(name));
    for (const path of [...inFolder.map((name) => join(folder, name)), ...alsoResults])
      await batch.#read(path);
    return batch;
  }

  /** Throws a `ModelError` if the results hold no reply, and say that asking again would bring none. */
  replyTo(id: string, request: ChatRequest): ChatReply | undefined {
    let failure: ModelError | undefined;
    for (const line of this.#results.get(id) ?? []) {
      const found = replyIn(line, request);
      if (found instanceof ModelError) failure = found;
      else if (found) return found;
    }
    if (failure) throw failure;
    return undefined;
  }

  queue(id: string, model: string, request: ChatRequest): void {
    const lines = this.#queued.get(model) ?? [];
    lines.push(requestLine(id, model, request));
    this.#queued.set(model, lines);
  }

  /** Replaces the run's request files with what is still to be answered. */
  async write(): Promise<{ requests: number; files: string[] }> {
    const prefix = `requests-${this.#run}-`;
    for (const name of readdirSync(this.#folder)) {
      if (REQUESTS.test(name) && name.startsWith(prefix)) rmSync(join(this.#folder, name));
    }
    const weigh = (line: string): number => Math.max(Buffer.byteLength(line), LEAST_BYTES);
    const files: string[] = [];
    for (const lines of this.#queued.values()) {
      for await (const part of batches(lines, FILE_BYTES, weigh)) {
        const path = join(this.#folder, `${prefix}${files.length + 1}.jsonl`);
        writeFileSync(path, part.join(""), { mode: 0o600 });
        files.push(path);
      }
    }
    return { requests: [...this.#queued.values()].flat().length, files };
  }

  async #read(path: string): Promise<void> {
    for await (const { line, value } of readJsonLines(createReadStream(path), path)) {
      const result = validate(resultLine, value, `${path} line ${line} is not a batch result`);
      this.#results.set(result.custom_id, [...(this.#results.get(result.custom_id) ?? []), result]);
    }
  }
}
