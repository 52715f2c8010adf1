import { JSONParser, TokenType } from "@streamparser/json";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { notUtf8 } from "../json.ts";
import { readJsonLinesOrFaults } from "../json-lines.ts";
import type { Item } from "./entry.ts";

/** The fields under which a JSON object holds its list of records. */
const LISTS = ["results", "memories", "messages", "conversations", "entities", "relations"];
const HOLDS_LIST = new RegExp(`"(${LISTS.join("|")})"\\s*:\\s*\\[`);

/** Streams the records of JSON Lines, an array, or an object's list. `head` is the start of the file. */
export function jsonItems(bytes: AsyncIterable<Buffer>, name: string, head: string): AsyncIterable<Item> {
  if (head.startsWith("[")) return readElements(bytes, name, ["$.*"]);
  const hasSecondRecord = /^\{.*\}\s*\n\s*\{/.test(head);
  // The first line may be longer than the head, or the only one.
  const isNamedLines = /\.(jsonl|ndjson)$/i.test(name) && !/^\{\s*\n/.test(head);
  if (hasSecondRecord || isNamedLines || !HOLDS_LIST.test(head)) return readLines(bytes, name);
  return readElements(
    bytes,
    name,
    LISTS.map((list) => `$.${list}.*`),
  );
}

async function* readLines(bytes: AsyncIterable<Buffer>, name: string): AsyncGenerator<Item> {
  for await (const { line, ...read } of readJsonLinesOrFaults(bytes, name))
    yield { place: `${name} line ${line}`, ...read };
}

async function* readElements(
  bytes: AsyncIterable<Buffer>,
  name: string,
  paths: string[],
): AsyncGenerator<Item> {
  const parser = new JSONParser({ paths, keepStack: false, separator: "", stringBufferSize: 64 * 1024 });
  // The parser would put U+FFFD for what is not UTF-8.
  const utf8 = new TextDecoder("utf-8", { fatal: true });
  const ready: Item[] = [];
  let [count, depth, size] = [0, 0, 0];
  parser.onValue = ({ value }) => {
    ready.push({ place: `${name} record ${++count}`, value });
    size = 0;
  };
  parser.onToken = ({ token }) => {
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) depth++;
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth--;
    if (depth > LIMITS.recordDepth) throw new Error(`it is nested over ${LIMITS.recordDepth} levels deep`);
  };
  try {
    for await (const chunk of bytes) {
      size += chunk.length;
      if (size > LIMITS.recordMegabytes * 2 ** 20) throw new Error(`it is over ${LIMITS.recordMegabytes} MB`);
      parser.write(utf8.decode(chunk, { stream: true }));
      yield* ready.splice(0);
    }
    if (depth > 0) throw new Error("the file ends in the middle of it");
  } catch (cause) {
    yield* ready;
    if (cause instanceof BethinkError) throw cause;
    if ((cause as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA")
      throw notUtf8(name, cause);
    throw new BethinkError(
      "invalid",
      `${name} record ${count + 1} cannot be read as JSON: ${messageOf(cause)}.`,
      { cause },
    );
  }
}
