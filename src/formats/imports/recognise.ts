import { hexDigest } from "../../core/digest.ts";
import { BethinkError } from "../../core/errors.ts";
import { callsTool, isTranscriptLine, saidIn } from "../transcript.ts";
import { chatGptEntries } from "./chatgpt.ts";
import { claudeEntries } from "./claude.ts";
import { claudeMemoryEntries, claudeProjectEntries } from "./claude-account.ts";
import { isTrue } from "./columns.ts";
import { conversationEntries } from "./conversations.ts";
import { looksLikeDate } from "./dates.ts";
import { type Entry, type Fields, type Item, isFields, noise, type Owner } from "./entry.ts";
import { graphEntries, mem0Entries, openMemoryEntries } from "./memory-tools.ts";
import { plainEntries, sortFields } from "./plain.ts";
import { isSlackMessage, slackEntries } from "./slack.ts";

/** The fields under which an object holds records. Telegram's export of all chats has them in `chats.list`. */
export const LISTS = [
  "results",
  "memories",
  "conversations",
  "chats",
  "entities",
  "relations",
  "data",
  "items",
  "records",
  "rows",
  "notes",
];

/** What the files of one import share. */
export interface Origin {
  /** Identifies the chat export: its user's id, or else its first conversation's id. */
  account?: string;
  /** The Claude account that a record of the export last named. */
  claudeAccount?: unknown;
  /** The names of a Slack workspace's members, by their ids. */
  names?: Map<unknown, unknown>;
}

type Value = Extract<Item, { value: unknown }>;

/** Each record is recognised by its own shape, so neither a file's name nor its wrapping matters. */
export async function* readEntries(
  items: AsyncIterable<Item>,
  file: string,
  origin: Origin,
): AsyncGenerator<Entry> {
  let emptyRecords = 0;
  for await (const item of withoutAsides(items)) {
    const entries = "fault" in item ? [item] : entriesOrFault(item, file, origin);
    if (entries.length === 0) emptyRecords++;
    yield* entries;
  }
  yield* noise(file, emptyRecords);
}

/** Holds a transcript's reply back until a later line shows whether it only led to a tool call. */
async function* withoutAsides(items: AsyncIterable<Item>): AsyncGenerator<Item> {
  let held: Item[] = [];
  for await (const item of items) {
    const line =
      "value" in item && isFields(item.value) && isTranscriptLine(item.value) ? item.value : undefined;
    const speaker = line && !line.isSidechain ? saidIn(line)[0]?.speaker : undefined;
    if (line && callsTool(line)) held = [];
    if (!line || speaker === "user" || (line.type === "user" && !line.isSidechain)) yield* held.splice(0);
    if (speaker === "assistant") held.push(item);
    else yield item;
    if (isFields(line?.message) && line.message.stop_reason === "end_turn") yield* held.splice(0);
  }
  yield* held;
}

function entriesOrFault(item: Value, file: string, origin: Origin): Entry[] {
  const { value, place } = item;
  if (typeof value === "string") return [{ place, message: { text: value } }];
  if (Array.isArray(value) && value.every(isFields)) return conversationEntries({}, value, { place });
  if (!isFields(value)) return [{ place, fault: "It is not an object." }];
  try {
    return readByShape(value, item, file, origin);
  } catch (error) {
    if (error instanceof BethinkError) return [{ place, fault: error.message }];
    throw error;
  }
}

function readByShape(row: Fields, item: Value, file: string, origin: Origin): Entry[] {
  const { place } = item;
  function ownerAt(product: string): Owner {
    origin.account ??= String(row.conversation_id ?? row.id ?? row.uuid ?? row.create_time);
    return { scope: `${product}/${hexDigest(origin.account, 8)}` };
  }
  function claudeOwner(): Owner {
    const account = [row.account, row.creator].find(isFields)?.uuid ?? row.account_uuid;
    origin.claudeAccount = account ?? origin.claudeAccount;
    return origin.claudeAccount ? { scope: `claude/${origin.claudeAccount}` } : ownerAt("claude");
  }
  if (isDeleted(row)) return [{ place, skip: "It is marked as deleted." }];
  if (isFields(row.mapping)) return chatGptEntries(row, place, ownerAt("chatgpt"));
  if ("chat_messages" in row) return claudeEntries(row, place, claudeOwner());
  if ("prompt_template" in row && "docs" in row) return claudeProjectEntries(row, place, claudeOwner());
  if ("conversations_memory" in row || "project_memories" in row || "memory_files" in row)
    return claudeMemoryEntries(row, place, claudeOwner());
  if (isTranscriptLine(row) && !("text" in row)) return transcriptEntries(row, place);
  if (isSlackMessage(row)) return slackEntries(row, place, file, origin.names);
  if ("memory" in row && !("text" in row)) return mem0Entries(row, place);
  if (isFields(row.user) && "apps" in row && "memories" in row) return openMemoryEntries(row, place);
  if ("observations" in row || "relationType" in row) return graphEntries(row, place);
  const turns = turnsIn(row);
  const isConversation = turns && !turns.some((each) => isFields(each) && isSlackMessage(each));
  const mayWrap = item.outermost || !(turns || "text" in row);
  const records = [...(isConversation ? [] : (turns ?? [])), ...(mayWrap ? recordsIn(row) : [])];
  if (!isConversation && records.length === 0) return plainEntries(row, place);
  return [
    ...(isConversation ? conversationEntries(row, turns, item) : []),
    ...records.flatMap((value, index) =>
      entriesOrFault({ value, place: `${place} record ${index + 1}` }, file, origin),
    ),
    ...(item.outermost ? reportUnreadLists(row, place) : []),
  ];
}

/** ShareGPT's layout calls its messages `conversations`. */
function turnsIn({ messages, conversation, conversations }: Fields): unknown[] | undefined {
  const isShareGpt =
    Array.isArray(conversations) && isFields(conversations[0]) && "value" in conversations[0];
  return [messages, conversation, isShareGpt && conversations].find(Array.isArray);
}

/** An API often wraps its list once more, as in `data.messages`. Such a wrapper is given as a record. */
function recordsIn(row: Fields): unknown[] {
  return LISTS.flatMap((name) => {
    const held = isFields(row[name]) ? (row[name].list ?? row[name]) : row[name];
    if (isFields(held)) return turnsIn(held) || recordsIn(held).length > 0 ? [held] : [];
    return Array.isArray(held) && held !== turnsIn(row) ? held : [];
  });
}

/** A list of texts under an unknown name may be anything, such as a system prompt. */
function reportUnreadLists(row: Fields, place: string): Entry[] {
  return Object.entries(row)
    .filter(([name, list]) => Array.isArray(list) && list !== turnsIn(row) && !LISTS.includes(name))
    .filter(([, list]) =>
      (list as unknown[]).some((each) => isFields(each) && "text" in sortFields(each).given),
    )
    .map(([name]) => ({
      place,
      skip: `Its list ${JSON.stringify(name)} was not read. Import that by itself.`,
    }));
}

/** Databases keep a deleted row and mark it. */
function isDeleted(row: Fields): boolean {
  return Object.entries(row).some(([name, value]) => {
    if (/^(is[ _]?)?(deleted|gelöscht|supprimé|eliminado)$/i.test(name)) return isTrue(value);
    if (/^deleted[ _]?(at|on)$/i.test(name)) return looksLikeDate(value) && !/^000/.test(String(value));
    return name === "state" && value === "deleted";
  });
}

function transcriptEntries(line: Fields, place: string): Entry[] {
  const owner = typeof line.cwd === "string" ? { folder: line.cwd } : undefined;
  return saidIn(line).map((said, index) => {
    const ref = index === 0 ? line.uuid : `${line.uuid}:${index}`;
    return { place, message: { ...said, thread: line.sessionId, ref, mayBeCaptured: true }, owner };
  });
}
