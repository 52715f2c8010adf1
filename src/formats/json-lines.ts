import { BethinkError, messageOf } from "../core/errors.ts";
import { decodeText, parseJson } from "./json.ts";
import { type Chunks, splitLines } from "./lines.ts";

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
  parse = parseJson,
): AsyncGenerator<JsonLine | { line: number; fault: string }> {
  for await (const { line, read } of readRows(input, name, parse)) {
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
  parse = parseJson,
): AsyncGenerator<{ line: number; read(where: string): unknown }> {
  let first = true;
  for await (const { line, bytes } of splitLines(input, name)) {
    const loose = bytes.toString().trim();
    if (loose === "") continue;
    if (first) refuseWholeDocument(loose, name);
    first = false;
    yield { line, read: (where) => parse(decodeText(bytes, where).trim(), `${where} is not valid JSON`) };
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
