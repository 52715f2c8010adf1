import { BethinkError, messageOf } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";

const NEWLINE = 0x0a;

export type Chunks = AsyncIterable<string | Buffer>;

/** The lines of a stream, counted from 1. `readline` would hold a line of any length, and hide bytes that are not text. */
export async function* splitLines(
  input: Chunks,
  name: string,
): AsyncGenerator<{ line: number; bytes: Buffer }> {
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
