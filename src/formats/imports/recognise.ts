import { fingerprint, hexDigest } from "../../core/digest.ts";
import { BethinkError } from "../../core/errors.ts";
import { isTranscriptLine, saidIn } from "../transcript.ts";
import { chatGptEntries } from "./chatgpt.ts";
import { claudeEntries } from "./claude.ts";
import { type Entry, type Fields, type Item, isFields, noise, type Owner } from "./entry.ts";
import { graphEntries, mem0Entries } from "./memory-tools.ts";
import { plainEntries } from "./plain.ts";

/** What the files of one import share. */
export interface Origin {
  /** Identifies the chat export: its user's id, or else its first conversation's id. */
  account?: string;
}

/** Each record is recognised by its own shape, so neither a file's name nor its wrapping matters. */
export async function* readEntries(
  items: AsyncIterable<Item>,
  file: string,
  origin: Origin,
): AsyncGenerator<Entry> {
  let emptyRecords = 0;
  for await (const item of items) {
    if ("fault" in item) yield item;
    else {
      const entries = entriesOrFault(item.value, item.place, origin);
      if (entries.length === 0) emptyRecords++;
      yield* entries;
    }
  }
  yield* noise(file, emptyRecords);
}

function entriesOrFault(value: unknown, place: string, origin: Origin): Entry[] {
  if (typeof value === "string") return [{ place, message: { text: value } }];
  if (!isFields(value)) return [{ place, fault: "It is not an object." }];
  try {
    return readByShape(value, place, origin);
  } catch (error) {
    if (error instanceof BethinkError) return [{ place, fault: error.message }];
    throw error;
  }
}

function readByShape(row: Fields, place: string, origin: Origin): Entry[] {
  function ownerAt(product: string): Owner {
    origin.account ??= String(row.conversation_id ?? row.id ?? row.uuid ?? row.create_time);
    return { scope: `${product}/${hexDigest(origin.account, 8)}` };
  }
  if (isFields(row.mapping)) return chatGptEntries(row, place, ownerAt("chatgpt"));
  if ("chat_messages" in row) return claudeEntries(row, place, ownerAt("claude"));
  if (isTranscriptLine(row) && !("text" in row)) return transcriptEntries(row, place);
  if ("memory" in row && !("text" in row)) return mem0Entries(row, place);
  if ("observations" in row || "relationType" in row) return graphEntries(row, place);
  if (Array.isArray(row.messages)) return conversationEntries(row, row.messages, place);
  return plainEntries(row, place);
}

function transcriptEntries(line: Fields, place: string): Entry[] {
  const said = saidIn(line);
  if (!said) return [];
  const message = { ...said, thread: line.sessionId, ref: line.uuid };
  return [{ place, message, owner: typeof line.cwd === "string" ? { folder: line.cwd } : undefined }];
}

function conversationEntries(row: Fields, messages: unknown[], place: string): Entry[] {
  const thread = row.thread ?? row.id ?? fingerprint(messages.slice(0, 2));
  return messages.flatMap((each, index) => {
    const within = `${place}, message ${index + 1}`;
    return isFields(each)
      ? plainEntries({ thread, ...each }, within)
      : { place: within, fault: "It is not an object." };
  });
}
