import type { Span } from "../memory.ts";

/**
 * A passage's size limit, in quarters of a word piece. It fits 256 pieces, with room for a speaker's name.
 */
const CAPACITY = 1000;

/** Where to cut, best first. A cut falls at the end of a match. */
const EDGES = [/\n\s*\n/g, /[.!?]["'”’)]*\s|[。！？।؟]|\n/g, /[,;:]\s|[，；、]/g, /\s/g];

/**
 * Cuts a text into passages at paragraph or sentence edges. A text that fits is one passage, whole;
 * otherwise the passages are in order, and only white space lies outside them.
 */
export function splitPassages(text: string): Span[] {
  return [...eachPassage(text)];
}

/** As `splitPassages`, but each cut is made only when it is asked for. */
export function* eachPassage(text: string): Generator<Span> {
  if (furthestEnd(text, 0) === text.length) return yield { start: 0, end: text.length };
  if (skipSpace(text, 0) === text.length) return yield { start: 0, end: 1 };
  for (let start = skipSpace(text, 0); start < text.length; ) {
    const limit = furthestEnd(text, start);
    const window = text.slice(start, limit);
    const passage = limit === text.length ? window : window.slice(0, lastEdge(window));
    yield { start, end: start + passage.trimEnd().length };
    start = skipSpace(text, start + passage.length);
  }
}

/** About how many word pieces a small model makes of a text. */
export function estimatePieces(text: string): number {
  let quarters = 0;
  for (const character of text) quarters += quarterPieces(character.codePointAt(0) ?? 0);
  return quarters / 4;
}

/** How far a passage that begins at `start` can go. Never between the halves of a surrogate pair. */
function furthestEnd(text: string, start: number): number {
  let end = start;
  for (let size = 0; end < text.length && size < CAPACITY; ) {
    const code = text.codePointAt(end) ?? 0;
    size += quarterPieces(code);
    end += code > 0xffff ? 2 : 1;
  }
  return end;
}

/** English runs at about four letters to a piece; a symbol or an ideograph is a piece by itself. */
function quarterPieces(code: number): number {
  const lowerCase = code | 0x20;
  if (code <= 0x20 || (lowerCase >= 0x61 && lowerCase <= 0x7a)) return 1;
  const isDigit = code >= 0x30 && code <= 0x39;
  const isAlphabetic = code >= 0xc0 && code < 0x2000;
  return isDigit || isAlphabetic ? 2 : 3;
}

/** Finds the last edge of the best kind in the window's second half, so that no passage is very short. */
function lastEdge(window: string): number {
  for (const edge of EDGES) {
    const last = [...window.matchAll(edge)].at(-1);
    const end = last ? last.index + last[0].length : 0;
    if (end > window.length / 2) return end;
  }
  return window.length;
}

function skipSpace(text: string, from: number): number {
  const visible = /\S/g;
  visible.lastIndex = from;
  return visible.exec(text)?.index ?? text.length;
}
