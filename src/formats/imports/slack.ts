/** Reads Slack's export, which has a folder for each channel and a file in it for each day. */
import { basename, dirname } from "node:path";
import { type Entry, type Fields, isFields, quoteForwarded } from "./entry.ts";

export const SLACK_DAY = /^\d{4}-\d\d-\d\d\.json$/;
/** Every other subtype is a notice, such as of a join, a pin or a deletion. */
const SPOKEN = /^(bot_message|thread_broadcast|reply_broadcast|file_share|me_message)?$/;
const ESCAPES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

export function isSlackMessage({ type, ts }: Fields): boolean {
  return type === "message" && typeof ts === "string" && /^\d{10}\.\d{6}$/.test(ts);
}

/** The members' names by their ids, from the export's `users.json`. */
export function slackNames(users: unknown): Map<unknown, unknown> {
  return new Map(objectsIn(users).map((user) => [user.id, nameIn(user.profile) || nameIn(user)]));
}

/** A channel is one thread. A reply names the message that it answers in `metadata.thread_ts`. */
export function slackEntries(
  row: Fields,
  place: string,
  file: string,
  names?: Map<unknown, unknown>,
): Entry[] {
  const text = plainText(wholeText(row), names);
  if (!SPOKEN.test(String(row.subtype ?? "")) || text.trim() === "") return [];
  const message = {
    text,
    speaker: names?.get(row.user) || nameIn(row.user_profile) || (row.username ?? row.user),
    thread: SLACK_DAY.test(basename(file)) ? basename(dirname(file)) : row.channel,
    ref: row.ts,
    at: row.ts,
    metadata: row.thread_ts ? { thread_ts: row.thread_ts } : undefined,
    revises: true,
  };
  return [{ place, message }];
}

/** A bot often speaks only in blocks or attachments, and a shared message is an attachment. */
function wholeText({ text, blocks, attachments }: Fields): string {
  return joinTexts([text, ...textsOfBlocks(blocks), ...objectsIn(attachments).map(textOfAttachment)]);
}

/** A block of rich text is left out, since the message's own text repeats it. */
function textsOfBlocks(blocks: unknown): unknown[] {
  return objectsIn(blocks)
    .filter(({ type }) => /^(header|section|context|markdown)$/.test(`${type}`))
    .flatMap(({ text, fields, elements }) => [text, ...objectsIn(fields), ...objectsIn(elements)])
    .map((part) => (isFields(part) ? part.text : part));
}

function textOfAttachment(attachment: Fields): string {
  const { pretext, title, text, fields, blocks, fallback } = attachment;
  const isShared = attachment.is_share || attachment.is_msg_unfurl;
  // The preview of a link is the words of its web page.
  if (attachment.from_url && !isShared) return "";
  const labelled = objectsIn(fields).map(({ title, value }) => [title, value].filter(Boolean).join(": "));
  const said =
    joinTexts([pretext, title, text, ...labelled, ...textsOfBlocks(blocks)]) || joinTexts([fallback]);
  return isShared && said ? quoteForwarded(said, attachment.author_name) : said;
}

function joinTexts(texts: unknown[]): string {
  return [...new Set(texts.filter((text) => typeof text === "string" && text !== ""))].join("\n");
}

function objectsIn(list: unknown): Fields[] {
  return Array.isArray(list) ? list.filter(isFields) : [];
}

function nameIn(profile: unknown): unknown {
  return isFields(profile) && (profile.real_name || profile.display_name || profile.name);
}

/** Slack writes mentions and links in angle brackets, with an optional label after a bar. */
function plainText(text: string, names?: Map<unknown, unknown>): string {
  return text
    .replace(/<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>/g, (_mark, sign: string, target: string, label?: string) => {
      if (sign === "") return label && !target.endsWith(label) ? `${label} (${target})` : label || target;
      if (sign === "!") return label || `@${target}`;
      return sign + (names?.get(target) || label || target);
    })
    .replace(/&(amp|lt|gt);/g, (escaped) => ESCAPES[escaped]);
}
