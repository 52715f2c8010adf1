import type { Span } from "../../core/memory.ts";

export interface SecretMatch extends Span {
  rule: string;
}

/** The span of the first of these named groups that took part in a match. Its pattern needs the `d` flag. */
export function spanOfGroup(match: RegExpExecArray, ...names: string[]): Span {
  const [[start, end]] = names
    .map((name) => match.indices?.groups?.[name])
    .filter((span) => span !== undefined);
  return { start, end };
}

/** Matches a sticky pattern at a position, or a global one from there on. */
export function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

/** As `matchAll`, which takes longer to copy a global pattern than to search a short text with it. */
export function* matchesOf(pattern: RegExp, text: string): Generator<RegExpExecArray> {
  for (
    let match = matchAt(pattern, text, 0);
    match;
    match = matchAt(pattern, text, match.index + match[0].length)
  )
    yield match;
}

/** As much of a position's line, before it, as any rule looks at. */
export function lineBefore(text: string, position: number): string {
  const before = text.slice(Math.max(0, position - 100), position);
  return before.slice(before.lastIndexOf("\n") + 1);
}

/** Turns a list of words, divided by white space, into a set. */
export function wordSet(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/));
}
