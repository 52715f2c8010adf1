/** Reads users' files, in whatever encoding they were saved. */
import { createReadStream } from "node:fs";
import type * as z from "zod/mini";
import { BethinkError, messageOf } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { validate } from "../core/validate.ts";
import { asUtf8, decode } from "./encoding.ts";
import { parseJson } from "./json.ts";
import { type JsonLine, readJsonLines } from "./json-lines.ts";

/** Stops at the limit, since a pipe or a device has no size to ask for. */
export async function readWhole(
  bytes: AsyncIterable<Buffer>,
  name: string,
  megabytes: number,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > megabytes * 2 ** 20) throw new BethinkError("invalid", `${name} is over ${megabytes} MB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Reads a whole JSON file. `expected` says what it should be, for the error: "a LoCoMo file". */
export async function readJsonFile<T>(path: string, schema: z.ZodMiniType<T>, expected: string): Promise<T> {
  const bytes = await readWhole(createReadStream(path), path, LIMITS.jsonMegabytes).catch(
    (cause: unknown) => {
      if (cause instanceof BethinkError) throw cause;
      throw new BethinkError("not_found", `Cannot read ${path} as ${expected}: ${messageOf(cause)}`, {
        cause,
      });
    },
  );
  const text = decode(bytes, path);
  const problem = `${path} is not ${expected}`;
  return validate(schema, parseJson(text, problem), problem);
}

export function readJsonLinesFile(path: string): AsyncGenerator<JsonLine> {
  return readJsonLines(asUtf8(createReadStream(path), path), path);
}
