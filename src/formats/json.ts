import { BethinkError, messageOf } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { paced } from "../core/pace.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Decodes what must be UTF-8, such as a request. `where` names the file or line for the error. */
export function decodeText(bytes: Uint8Array, where: string): string {
  try {
    return utf8.decode(bytes);
  } catch (cause) {
    throw notUtf8(where, cause);
  }
}

/** Decodes each chunk as it arrives, so that a large text never takes one long step. */
export async function decodeChunks(chunks: AsyncIterable<Uint8Array>, where: string): Promise<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const decode = (chunk?: Uint8Array): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch (cause) {
      throw notUtf8(where, cause);
    }
  };
  let text = "";
  for await (const chunk of paced(chunks)) text += decode(chunk);
  return text + decode();
}

export function notUtf8(where: string, cause: unknown): BethinkError {
  return new BethinkError("invalid", `${where} is not UTF-8 text. Save the file as UTF-8.`, { cause });
}

export function parseJson(text: string, problem: string): unknown {
  try {
    if (isTooDeep(text)) throw new Error(`It is nested over ${LIMITS.recordDepth} levels deep`);
    return JSON.parse(text);
  } catch (cause) {
    throw new BethinkError("invalid", `${problem}. ${messageOf(cause)}.`, { cause });
  }
}

/** `JSON.parse` takes any depth, at a great cost in memory, and whatever then walks the value overflows the stack. */
function isTooDeep(json: string): boolean {
  let depth = 0;
  for (let at = 0; at < json.length && depth <= LIMITS.recordDepth; at++) {
    const character = json[at];
    if (character === '"') at = endOfString(json, at);
    else if (character === "[" || character === "{") depth++;
    else if (character === "]" || character === "}") depth--;
  }
  return depth > LIMITS.recordDepth;
}

/** The position of the quote that closes a string: the next that has an even number of backslashes before it. */
function endOfString(json: string, start: number): number {
  for (let at = json.indexOf('"', start + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json[at - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}
