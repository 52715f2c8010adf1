import { type ParsedElementInfo, Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import { BethinkError, messageOf } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { notUtf8, parseJson } from "../json.ts";
import { readJsonLinesOrFaults } from "../json-lines.ts";
import type { Fields, Item } from "./entry.ts";
import { LISTS } from "./recognise.ts";

/** An object's list that is longer than this is given in parts, each with the fields that came before the list. */
const PART_BYTES = 16 * 2 ** 20;

/** Keeps an integer as its digits if a number would round it, as it would the ids of Discord and X. */
class ExactTokenizer extends Tokenizer {
  protected override parseNumber(digits: string): number {
    const number = Number(digits);
    return /^-?\d+$/.test(digits) && !Number.isSafeInteger(number) ? (digits as unknown as number) : number;
  }
}

/** Streams the records of JSON Lines, the elements of an array, or whole objects. `start` is the file's first text. */
export function jsonItems(bytes: AsyncIterable<Buffer>, name: string, start: string): AsyncIterable<Item> {
  const head = start.trimStart();
  const hasSecondRecord = /^(\{.*\}|\[.*\])\s*\n\s*[[{]/.test(head);
  // The first line may be longer than the head, or the only one.
  const isNamedLines = /\.(jsonl|ndjson)$/i.test(name) && !/^(\[|\{\s*\n)/.test(head);
  const isLines = hasSecondRecord ? head.startsWith("{") : isNamedLines || !/^[[{]/.test(head);
  if (isLines) return readLines(bytes, name, parseExactly);
  if (head.startsWith("[")) return readValues(bytes, name, hasSecondRecord ? ["$"] : ["$.*"]);
  return readValues(bytes, name, [
    "$",
    "$.chats.list.*",
    ...["messages", ...LISTS].map((list) => `$.${list}.*`),
  ]);
}

export async function* readLines(
  bytes: AsyncIterable<Buffer>,
  name: string,
  parse = parseJson,
): AsyncGenerator<Item> {
  for await (const { line, ...read } of readJsonLinesOrFaults(bytes, name, parse))
    yield { place: `${name} line ${line}`, ...read };
}

function parseExactly(text: string, problem: string): unknown {
  let value = parseJson(text, problem);
  if (/[:,[]\s*-?\d{16}/.test(text)) createParser(["$"], (parsed) => (value = parsed.value)).write(text);
  return value;
}

function createParser(
  paths: string[],
  onValue: (parsed: ParsedElementInfo.ParsedElementInfo) => unknown,
): { write(text: string): void; isInsideValue(): boolean } {
  const tokenizer = new ExactTokenizer({ separator: "", stringBufferSize: 64 * 1024 });
  const parser = new TokenParser({ paths, keepStack: false, separator: "" });
  let depth = 0;
  parser.onValue = onValue;
  tokenizer.onToken = (parsed) => {
    if (parsed.token === TokenType.LEFT_BRACE || parsed.token === TokenType.LEFT_BRACKET) depth++;
    if (parsed.token === TokenType.RIGHT_BRACE || parsed.token === TokenType.RIGHT_BRACKET) depth--;
    if (depth > LIMITS.recordDepth) throw new Error(`it is nested over ${LIMITS.recordDepth} levels deep`);
    parser.write(parsed);
  };
  return { write: (text) => tokenizer.write(text), isInsideValue: () => depth > 0 };
}

async function* readValues(
  bytes: AsyncIterable<Buffer>,
  name: string,
  paths: string[],
): AsyncGenerator<Item> {
  const ready: Item[] = [];
  const outermost = paths.length > 1;
  let [count, size] = [0, 0];
  /** Takes the finished elements out of the list that is being read. */
  let takePart: (() => Fields) | undefined;

  function give(value: unknown): void {
    const place = !outermost ? `${name} record ${++count}` : ++count > 1 ? `${name} part ${count},` : name;
    ready.push({ place, value, outermost });
    [size, takePart] = [0, undefined];
  }

  const parser = createParser(paths, ({ value, parent, stack }) => {
    if (!outermost || stack.length === 0) return give(value);
    if (!Array.isArray(parent)) return;
    const [{ value: object, key }, finished] = [stack[1], parent.length];
    takePart = () => ({ ...(object as Fields), [key as string]: parent.splice(0, finished) });
    if (size > PART_BYTES) give(takePart());
  });
  // The parser would put U+FFFD for what is not UTF-8.
  const utf8 = new TextDecoder("utf-8", { fatal: true });
  try {
    for await (const chunk of bytes) {
      size += chunk.length;
      if (size > LIMITS.recordMegabytes * 2 ** 20) throw new Error(`it is over ${LIMITS.recordMegabytes} MB`);
      parser.write(utf8.decode(chunk, { stream: true }));
      yield* ready.splice(0);
    }
    if (parser.isInsideValue()) throw new Error("the file ends in the middle of it");
  } catch (cause) {
    const broken = outermost ? name : `${name} record ${count + 1}`;
    if (takePart) give(takePart());
    yield* ready;
    if (cause instanceof BethinkError) throw cause;
    if ((cause as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA")
      throw notUtf8(name, cause);
    throw new BethinkError("invalid", `${broken} cannot be read as JSON: ${messageOf(cause)}.`, { cause });
  }
}
