/** Reads an object that holds a list of messages: a chat API's `{ messages }`, or a messenger's export of one chat. */
import { isUtf8 } from "node:buffer";
import { fingerprint } from "../../core/digest.ts";
import { type Entry, type Fields, isFields, noise, quoteForwarded, textIn } from "./entry.ts";
import { nameOf, plainEntries, sortFields } from "./plain.ts";

/** Roles whose messages a program wrote. */
const UNSPOKEN = /^(system|developer|tool|function|function_call|observation)$/;

/** The conversation's own thread, time and scope hold for each message that names none. */
export function conversationEntries(
  conversation: Fields,
  list: unknown[],
  { place, outermost }: { place: string; outermost?: boolean },
): Entry[] {
  const { given } = sortFields(conversation);
  const spoken = [...list.entries()].filter(([, each]) => !isFields(each) || isSpoken(each));
  // Meta's exports list the newest message first.
  if ("participants" in conversation && isFields(list[0]) && "timestamp_ms" in list[0]) spoken.reverse();
  const unnamed = outermost ? conversation.title : fingerprint(spoken.slice(0, 2).map(([, each]) => each));
  const thread = nameOf(given.thread ?? conversation.id ?? conversation.thread_path ?? unnamed);
  const owner = given.scope === undefined ? undefined : { scope: String(given.scope) };
  const entries = spoken.flatMap(([index, each]): Entry[] => {
    const within = `${place}, message ${index + 1}`;
    if (typeof each === "string") return [{ place: within, message: { text: each, thread }, owner }];
    if (!isFields(each)) return [{ place: within, fault: "It is not an object." }];
    return plainEntries(fromMeta(fromTelegram(markForwarded(each))), within).map((entry) => {
      if (!("message" in entry)) return entry;
      const message = {
        ...entry.message,
        thread: entry.message.thread ?? thread,
        at: entry.message.at ?? given.at,
      };
      return { ...entry, message, owner: entry.owner ?? owner };
    });
  });
  return [...entries, ...noise(place, list.length - spoken.length)];
}

function isSpoken(message: Fields): boolean {
  const hasOnlyMedia = "timestamp_ms" in message && "sender_name" in message && !("content" in message);
  const hasOnlyCalls = "tool_calls" in message && !message.content;
  const isNotice = message.type === "service" || UNSPOKEN.test(String(message.role ?? message.from));
  return !(hasOnlyMedia || hasOnlyCalls || isNotice);
}

/** Telegram lists a forwarded message under the name of the person who forwarded it. */
function markForwarded(message: Fields): Fields {
  const text = "forwarded_from" in message && textIn(message.text);
  return text ? { ...message, text: quoteForwarded(text, message.forwarded_from) } : message;
}

/** Telegram gives the local time with no offset, the instant beside it, and a second copy of the text. */
function fromTelegram(message: Fields): Fields {
  const { date_unixtime: instant, text_entities: _copy, ...rest } = message;
  const minutes = Math.round((Date.parse(`${message.date}Z`) - Number(instant) * 1000) / 60_000);
  if (!(Math.abs(minutes) < 24 * 60)) return message;
  const offset = (minutes < 0 ? "-" : "+") + new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  return { ...rest, date: message.date + offset, ref: message.id, id: null };
}

/** Messenger and Instagram write each byte of UTF-8 as a character of its own. */
function fromMeta(message: Fields): Fields {
  const mend = (text: unknown): unknown => {
    const bytes = typeof text === "string" && !/[^\0-\xff]/.test(text) && Buffer.from(text, "latin1");
    return bytes && isUtf8(bytes) ? bytes.toString() : text;
  };
  if (!("timestamp_ms" in message && "sender_name" in message)) return message;
  return { ...message, sender_name: mend(message.sender_name), content: mend(message.content) };
}
