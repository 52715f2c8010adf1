import type { Context } from "hono";
import { JSON_LINES } from "../../app/wire.ts";
import { BethinkError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { decodeChunks, parseJson } from "../../formats/json.ts";
import { readJsonLines } from "../../formats/json-lines.ts";
import type { Env } from "./env.ts";
import { Refusal } from "./failures.ts";

/** A JSON object; or JSON Lines, which become `records` beside the fields of the query. */
export async function readInput(c: Context<Env>): Promise<Record<string, unknown>> {
  if (c.req.header("content-type")?.startsWith(JSON_LINES))
    return { ...c.req.query(), records: readRecords(c) };
  const body = await readJson(c);
  if (body?.constructor === Object) return body as Record<string, unknown>;
  throw new BethinkError("invalid", "The request's body must be a JSON object.");
}

export async function readJson(c: Context<Env>): Promise<unknown> {
  const text = await decodeChunks(readBounded(c), "The request's body");
  return parseJson(text || "{}", "The request's body is not JSON");
}

async function* readBounded(c: Context<Env>): AsyncGenerator<Buffer> {
  let size = 0;
  requireSize(Number(c.req.header("content-length")));
  for await (const chunk of c.env.incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    requireSize(size);
    yield chunk;
  }
}

function requireSize(bytes: number): void {
  if (bytes > LIMITS.requestMegabytes * 2 ** 20) {
    throw new Refusal(
      413,
      "invalid",
      `A request is at most ${LIMITS.requestMegabytes} MB. Send a large import as ${JSON_LINES}.`,
    );
  }
}

async function* readRecords(c: Context<Env>): AsyncGenerator<unknown> {
  // The socket must stay open after a bad line, so that the error can be sent back.
  const body = c.env.incoming.iterator({ destroyOnReturn: false });
  for await (const { value } of readJsonLines(body, "The request's body")) yield value;
}
