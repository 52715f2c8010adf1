/** Reads the text file that WhatsApp exports for one chat, from Android or iOS. */
import { basename, dirname } from "node:path";
import { decodeText } from "../json.ts";
import { splitLines } from "../lines.ts";
import { isDate } from "./dates.ts";
import { type Entry, noise } from "./entry.ts";
import { withoutStandIns } from "./whatsapp-stand-ins.ts";

/** Each language has its own digits, and its own words around the clock. */
const TIME = String.raw`\d{1,4}\D{1,3}\d\d?\D{1,3}\d{1,4}\D{1,16}\d\d?[:.h]\d\d(?:[:.]\d\d)?\D{0,20}?`;
/** iOS puts the time in brackets, and Android a dash after it. A notice has no speaker. */
const START = new RegExp(
  String.raw`^[\u200e\u200f]*\[?(?<at>\u200f?${TIME.replaceAll("\\d", "\\p{Nd}").replaceAll("\\D", "\\P{Nd}")})` +
    String.raw`(?:\]|\s[-–])\s(?:(?<speaker>.{1,80}?)(?::(?:\s|$)|：))?`,
  "u",
);
const QUOTE = /["“”„«»「」]/g;

/** `head` is the start of a file. A diary or log with such times is not a chat unless most name a speaker. */
export function isWhatsAppChat(head: string, name: string): boolean {
  const starts = head
    .trimStart()
    .split("\n", 25)
    .map((line) => START.exec(line)?.groups);
  const spoken = starts.filter((start) => start?.speaker && !/^[A-Z]+$/.test(start.speaker));
  if (!starts[0] || spoken.length === 0 || spoken.length < starts.filter(Boolean).length / 3) return false;
  return isDate(starts[0].at) || /whatsapp|_chat\.txt$/i.test(name);
}

export async function* readWhatsAppChat(bytes: AsyncIterable<Buffer>, name: string): AsyncGenerator<Entry> {
  // iOS calls every file `_chat.txt`, and names the archive after the chat.
  const named = basename(name) === "_chat.txt" && dirname(name) !== "." ? dirname(name) : name;
  const thread = basename(named).replace(/( \(\d+\))?\.(txt|zip)$/i, "");
  let notices = 0;
  for await (const { place, start, lines, isMarked } of splitMessages(bytes, name)) {
    const { at, speaker } = start;
    const text = withoutStandIns(lines.join("\n").trim(), isMarked);
    if (!speaker || text === "" || isCutInsideQuotes(speaker, text)) notices++;
    else
      yield { place, message: { text, speaker: speaker.replace(/\p{Bidi_Control}|^~\s/gu, ""), thread, at } };
  }
  yield* noise(name, notices);
}

/** The colon of a notice such as `Ana renamed the group to "Trip: Rome"` does not end a speaker's name. */
function isCutInsideQuotes(speaker: string, text: string): boolean {
  return [speaker, text].every((part) => (part.match(QUOTE)?.length ?? 0) % 2 === 1);
}

interface Message {
  place: string;
  start: Record<string, string>;
  lines: string[];
  /** iOS begins the line of a message that has media with a left-to-right mark. */
  isMarked: boolean;
}

/** A line that does not begin with a time continues the message before it. */
async function* splitMessages(bytes: AsyncIterable<Buffer>, name: string): AsyncGenerator<Message> {
  let message: Message | undefined;
  for await (const { line, bytes: read } of splitLines(bytes, name)) {
    const place = `${name} line ${line}`;
    const text = decodeText(read, place).replace(/\r$/, "");
    const found = START.exec(text);
    const start = found?.groups && (found.groups.speaker || isDate(found.groups.at)) ? found : undefined;
    if (start?.groups) {
      if (message) yield message;
      message = { place, start: start.groups, lines: [], isMarked: text.startsWith("\u200e") };
    }
    message?.lines.push(text.slice(start?.[0].length));
  }
  if (message) yield message;
}
