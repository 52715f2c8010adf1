/** Keeps a list with the line that introduces it, since "peanuts" means nothing without "I'm allergic to:". */
import type { Span } from "../../core/memory.ts";

export const LIST_ITEM = /^(?:[-*+•]|\d{1,3}[.)])\s/;
const INTRODUCES = /[:：]$|\b(?:the following|these things)\W*$/i;
/** Items under such a line mean their opposite without it. */
const FORBIDS = /\b(?:never|not|no|avoid)\b|n['’]t\b/i;
/** In characters. The items of a longer list are statements of their own. */
const LONGEST_LIST = { usual: 200, forbidding: 1_000 };

/** Joins each introduction and its list into one span. The other sentences are returned as they are. */
export function joinLists(text: string, sentences: Span[]): Span[] {
  const joined: Span[] = [];
  for (let place = 0; place < sentences.length; place++) {
    const { start, end } = sentences[place];
    const introduction = text.slice(start, end);
    const last = INTRODUCES.test(introduction) ? endOfList(text, sentences, place) : place;
    const longest = LONGEST_LIST[FORBIDS.test(introduction) ? "forbidding" : "usual"];
    if (sentences[last].end - start <= longest) place = last;
    joined.push({ start, end: sentences[place].end });
  }
  return joined;
}

/** Returns the index of the list's last sentence: one on the introduction's line or on an item's line. */
function endOfList(text: string, sentences: Span[], introduction: number): number {
  let last = introduction;
  for (; last + 1 < sentences.length; last++) {
    const { start, end } = sentences[last + 1];
    const opensLine = text.slice(sentences[last].end, start).includes("\n");
    if (opensLine && !LIST_ITEM.test(text.slice(start, end))) break;
    if (end - sentences[introduction].start > 2 * LONGEST_LIST.forbidding) break;
  }
  return last;
}
