/** Reads the text file that WhatsApp exports for one chat, from Android or iOS. */
import { basename, dirname } from "node:path";
import { decodeText } from "../json.ts";
import { splitLines } from "../lines.ts";
import { type Entry, noise } from "./entry.ts";

const DATE = String.raw`(?<date>\d{1,4}[-/.] ?\d\d?[-/.] ?\d{2,4})\.?,?\s(?:\p{L}{2,3}\.?\s)?`;
const CLOCK = String.raw`(?<clock>\d\d?[:.]\d\d(?:[:.]\d\d)?)(?:\s?(?<half>[ap])\.?\s?m\.?)?`;
/** iOS puts the time in brackets, and Android a dash after it. A notice has no speaker. */
const START = new RegExp(
  String.raw`^\u200e?\[?${DATE}${CLOCK}(?:\]|\s[-–])\s(?:(?<speaker>.{1,80}?):(?:\s|$))?`,
  "iu",
);
/** iOS begins a notice or a stand-in for media with a left-to-right mark. Android's stand-ins are translated. */
const STAND_IN =
  /^\u200e|^<[\p{L} ]+ [\p{L} ]+>$|^(null|This message was deleted|You deleted this message)\.?$|^\S+ \(file attached\)$/u;
const EDITED = /\s*\u200e?<This message was edited>$/;

/** `head` is the start of a file. A diary or log with such times is not a chat unless most name a speaker. */
export function isWhatsAppChat(head: string): boolean {
  const starts = head
    .trimStart()
    .split("\n", 25)
    .map((line) => START.exec(line)?.groups);
  const spoken = starts.filter((start) => start?.speaker && !/^[A-Z]+$/.test(start.speaker));
  return starts[0] !== undefined && spoken.length > 0 && spoken.length >= starts.filter(Boolean).length / 3;
}

export async function* readWhatsAppChat(bytes: AsyncIterable<Buffer>, name: string): AsyncGenerator<Entry> {
  // iOS calls every file `_chat.txt`, and names the archive after the chat.
  const named = basename(name) === "_chat.txt" && dirname(name) !== "." ? dirname(name) : name;
  const thread = basename(named).replace(/( \(\d+\))?\.(txt|zip)$/i, "");
  let notices = 0;
  for await (const { place, start, lines } of splitMessages(bytes, name)) {
    const { date, clock, half, speaker } = start;
    const text = lines.join("\n").trim().replace(EDITED, "");
    if (!speaker || text === "" || STAND_IN.test(text)) notices++;
    else {
      const at = `${date} ${clock.replaceAll(".", ":")}${half ? ` ${half}m` : ""}`;
      yield { place, message: { text, speaker: speaker.replace(/\p{Bidi_Control}|^~\s/gu, ""), thread, at } };
    }
  }
  yield* noise(name, notices);
}

interface Message {
  place: string;
  start: Record<string, string>;
  lines: string[];
}

/** A line that does not begin with a time continues the message before it. */
async function* splitMessages(bytes: AsyncIterable<Buffer>, name: string): AsyncGenerator<Message> {
  let message: Message | undefined;
  for await (const { line, bytes: read } of splitLines(bytes, name)) {
    const place = `${name} line ${line}`;
    const text = decodeText(read, place).replace(/\r$/, "");
    const start = START.exec(text);
    if (start?.groups) {
      if (message) yield message;
      message = { place, start: start.groups, lines: [] };
    }
    message?.lines.push(text.slice(start?.[0].length));
  }
  if (message) yield message;
}
