/** Reads the value that starts at a position: a quoted string, or a bare word. */
import type { Span } from "../../core/memory.ts";
import { matchAt } from "./match.ts";
import { JUDGED_LENGTH, type Syntax } from "./values.ts";

export interface Value extends Span {
  text: string;
  isQuoted: boolean;
}

/** What may come between a sign and a string: a prefix such as `b`, or a wrapper such as `[]byte(`. */
const WRAPPER = String.raw`(?:[bBruLN@]|(?:new )?(?:\[\]byte|String(?:::from)?|Secret\w{0,9}(?:::new)?|Some|Buffer\.from|[\w.]{0,20}GetBytes)\(|ConvertTo-SecureString (?:-String )?|\[ ?)?`;
const QUOTED = new RegExp(
  String.raw`${WRAPPER}(?:(?<quote>\\?"|\\?'|\x60|\*\*(?!\*))(?![\s),;])(?<value>(?:(?!\k<quote>)(?:\\.|[^\\\n])){1,4096})\k<quote>(?![A-Za-z])|[“‘«„「] ?(?<curly>[^\n”’»“」]{1,200}?) ?[”’»“」])`,
  "dy",
);
/** A bare value ends at a space, a quote, Asian text, an escaped line break, a closing tag or the next `&name=`. */
const BARE_CHARACTER = String.raw`(?:\\ (?=\w)|(?![&;,][\w -]{1,40}=|,[a-z_]{2,30}:|\)?\]\(|\\[nr"']|</|'(?!\w))[^\s"\x60\u3000-\u9fff\uac00-\ud7af\uff00-\uffef])`;
const BARE = new RegExp(`(?![=>:'])${BARE_CHARACTER}{1,${JUDGED_LENGTH}}`, "y");
const BARE_REST = new RegExp(`${BARE_CHARACTER}{0,16384}`, "y");
const REST_OF_ARGUMENT = /[^\s"'=;&]{1,64}(?: [^\s"'=;&]{1,64}){1,7}/y;
const CLOSERS: Record<string, string> = { ")": "(", "]": "[", "}": "{", ">": "<" };

/** A bare value is read only as far as it is judged. `wholeSpan` gives the rest. */
export function readValue(text: string, position: number): Value | undefined {
  const quoted = matchAt(QUOTED, text, position)?.indices?.groups;
  if (quoted) {
    const [start, end] = quoted.value ?? quoted.curly;
    return { text: text.slice(start, end), start, end, isQuoted: true };
  }
  const bare = trimPunctuation(matchAt(BARE, text, position)?.[0] ?? "");
  // What is left of `f"…"` or `get("…")` is no value.
  if (bare === "" || (/^\w$/.test(bare) && /["']/.test(text[position + 1] ?? ""))) return undefined;
  return { text: bare, start: position, end: position + bare.length, isQuoted: false };
}

/**
 * Reads a value that ends a quoted argument, as in `-u 'ana:two words'`, up to the closing quote. Any other is read
 * as `readValue` does. `opening` is the text from the start of the argument to the value.
 */
export function readArgument(text: string, position: number, opening: string): Value | undefined {
  const quote = /(?:^|[\s=])(["'])[^\s"']*$/.exec(opening)?.[1];
  const rest = quote && matchAt(REST_OF_ARGUMENT, text, position)?.[0];
  if (!rest || text[position + rest.length] !== quote) return readValue(text, position);
  return { text: rest, start: position, end: position + rest.length, isQuoted: true };
}

/** In a shell, backticks hold a command and not a string. */
export function narrowSyntax(text: string, { end }: Value, syntax: Syntax): Syntax {
  return syntax === "argument" && text[end] === "`" ? "literal" : syntax;
}

export function wholeSpan(text: string, { start, end, isQuoted }: Value): Span {
  if (isQuoted || end - start < JUDGED_LENGTH - 8) return { start, end };
  return { start, end: end + trimPunctuation(matchAt(BARE_REST, text, end)?.[0] ?? "").length };
}

/** Drops the punctuation that closes a sentence, or a bracket that was opened before the value. */
function trimPunctuation(word: string): string {
  let end = word.replace(/(?<!\*)\*\*[.,:;]?$/, "").length;
  const closesOutside = (character: string): boolean =>
    character in CLOSERS && !word.includes(CLOSERS[character]);
  while (end > 0 && (".,;:\\".includes(word[end - 1]) || closesOutside(word[end - 1]))) end--;
  return word.slice(0, end);
}
