/** Redacts Markdown, where escapes and citations may stand between a credential and its label. */
import type { Span } from "../../../core/memory.ts";
import { type Redaction, redact } from "../../../memory/redact.ts";
import type { Chat } from "../../../runs/chat.ts";
import { CITATION } from "../pages/inline.ts";

/** Matches what a reader does not see: the backslash of an escape, a citation, and a passage's id. */
const UNSEEN = new RegExp(`\\\\(?=[!-/:-@[-\`{-~])|${CITATION.source}|(?: |\\n\\n)\\^[a-z\\d]{5}$`, "gm");
const MARKER = /(\[REDACTED:[^\]]*\])/;

export interface Cut extends Span {
  marker: string;
}

export interface RedactedText {
  text: string;
  redacted: Redaction[];
  /** What was replaced, by its offsets in the text that was given. */
  cuts: Cut[];
}

export async function redactMarkdown(markdown: string): Promise<RedactedText> {
  const seen = markdown.replace(UNSEEN, "");
  const { text: result, redacted } = await redact(seen);
  if (redacted.length === 0) return { text: markdown, redacted, cuts: [] };
  const offsetOf = offsetsInto(markdown);
  const cuts = findCuts(seen, result).map((cut) => ({
    marker: cut.marker,
    start: offsetOf(cut.start),
    end: offsetOf(cut.end),
  }));
  const pieces = cuts.map(({ start, marker }, place) => markdown.slice(cuts[place - 1]?.end, start) + marker);
  return { text: pieces.join("") + markdown.slice(cuts.at(-1)?.end), redacted, cuts };
}

/** Redacts every string in a JSON value as Markdown. */
export async function redactStrings<Value>(value: Value): Promise<Value> {
  if (typeof value === "string") return (await redactMarkdown(value)).text as Value;
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return (await Promise.all(value.map(redactStrings))) as Value;
  const entries = Object.entries(value).map(async ([name, item]) => [name, await redactStrings(item)]);
  return Object.fromEntries(await Promise.all(entries));
}

/** Redacts what is sent to a model, since pages and instructions that a person committed may hold credentials. */
export function redactRequests(chat: Chat): Chat {
  return {
    ...chat,
    async reply(key, request, onText) {
      const messages = request.messages.map(async (each) => ({
        ...each,
        content: await redactStrings(each.content),
      }));
      return chat.reply(key, { ...request, messages: await Promise.all(messages) }, onText);
    },
  };
}

export function mergeRedactions(...lists: Redaction[][]): Redaction[] {
  const counts = new Map<string, number>();
  for (const { rule, count } of lists.flat()) counts.set(rule, (counts.get(rule) ?? 0) + count);
  return [...counts].map(([rule, count]) => ({ rule, count }));
}

/** Finds what each marker of a redacted text stands for, from the text that was kept around it. */
function findCuts(original: string, result: string): Cut[] {
  const [first, ...pieces] = result.split(MARKER);
  const cuts: Cut[] = [];
  for (let place = 0, start = first.length; place < pieces.length; place += 2) {
    const [marker, kept] = [pieces[place], pieces[place + 1]];
    const isOld = original.startsWith(marker + kept, start);
    const isLast = place + 2 === pieces.length;
    const end = isLast
      ? original.length - kept.length
      : original.indexOf(kept, start + (isOld ? marker.length : 1));
    if (original.slice(start, end) !== marker) cuts.push({ start, end, marker });
    start = end + kept.length;
  }
  return cuts;
}

/** Maps ascending offsets in the text that a reader sees to offsets in its Markdown. */
function offsetsInto(markdown: string): (offset: number) => number {
  const unseen = [...markdown.matchAll(UNSEEN)];
  let [next, skipped] = [0, 0];
  return (offset) => {
    while (unseen[next]?.index < offset + skipped) skipped += unseen[next++][0].length;
    return offset + skipped;
  };
}
