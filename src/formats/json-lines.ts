import { BethinkError, messageOf } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { decodeText, parseJson } from "./json.ts";

const NEWLINE = 0x0a;

type Chunks = AsyncIterable<string | Buffer>;

export interface JsonLine {
  /** Counted from 1, blank lines included. */
  line: number;
  value: unknown;
}

/** The rows of a JSON Lines stream, one in memory at a time. `name` is what errors call the stream. */
export async function* readJsonLines(input: Chunks, name: string): AsyncGenerator<JsonLine> {
  for await (const { line, read } of readRows(input, name))
    yield { line, value: read(`${name} line ${line}`) };
}

/** Like `readJsonLines`, but yields a fault for a line that cannot be read, and continues. */
export async function* readJsonLinesOrFaults(
  input: Chunks,
  name: string,
): AsyncGenerator<JsonLine | { line: number; fault: string }> {
  for await (const { line, read } of readRows(input, name)) {
    try {
      yield { line, value: read("It") };
    } catch (error) {
      yield { line, fault: messageOf(error) };
    }
  }
}

async function* readRows(
  input: Chunks,
  name: string,
): AsyncGenerator<{ line: number; read(where: string): unknown }> {
  let first = true;
  for await (const { line, bytes } of splitLines(input, name)) {
    const loose = bytes.toString().trim();
    if (loose === "") continue;
    if (first) refuseWholeDocument(loose, name);
    first = false;
    yield { line, read: (where) => parseJson(decodeText(bytes, where).trim(), `${where} is not valid JSON`) };
  }
}

function refuseWholeDocument(firstLine: string, name: string): void {
  const refuse = (kind: string, filter: string): never => {
    const fix = `Put each record on a line of its own, as jq -c '${filter}' does.`;
    throw new BethinkError("invalid", `${name} is ${kind}, not JSON Lines. ${fix}`);
  };
  if (/^\[\s*(?:[{"\]]|$)/.test(firstLine)) refuse("a JSON array", ".[]");
  if (firstLine === "{") refuse("pretty-printed JSON", ".");
}

/** `readline` would hold a line of any length, and hide bytes that are not text. */
async function* splitLines(input: Chunks, name: string): AsyncGenerator<{ line: number; bytes: Buffer }> {
  let line = 1;
  let pieces: Buffer[] = [];
  let size = 0;

  function hold(piece: Buffer): void {
    size += piece.length;
    if (size > LIMITS.recordMegabytes * 2 ** 20) {
      const problem = `${name} line ${line} is longer than ${LIMITS.recordMegabytes} MB`;
      throw new BethinkError(
        "invalid",
        `${problem}. Put each record on a line of its own, or split this one.`,
      );
    }
    pieces.push(piece);
  }

  for await (const chunk of readChunks(input, name)) {
    let rest = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
    for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
      hold(rest.subarray(0, end));
      yield { line: line++, bytes: Buffer.concat(pieces) };
      [rest, pieces, size] = [rest.subarray(end + 1), [], 0];
    }
    hold(rest);
  }
  yield { line, bytes: Buffer.concat(pieces) };
}

async function* readChunks(input: Chunks, name: string): AsyncGenerator<string | Buffer> {
  try {
    yield* input;
  } catch (cause) {
    if (cause instanceof BethinkError) throw cause;
    throw new BethinkError("not_found", `Cannot read ${name}: ${messageOf(cause)}`, { cause });
  }
}
