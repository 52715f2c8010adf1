/** A remembered thread as a source. Each message is a passage of its own, so each can be withdrawn alone. */

import { BethinkError } from "../../../core/errors.ts";
import type { Memory } from "../../../core/memory.ts";
import { WIKI_KINDS } from "../../../core/memory.ts";
import { type Redaction, redact } from "../../../memory/redact.ts";
import { STORE_SCOPE } from "../../../runs/run.ts";
import type { Database, Reader } from "../../../store/database.ts";
import { mergeRedactions } from "../secrets/markdown.ts";
import type { Source, ThreadSource, VaultState } from "../vault/state.ts";
import type { IncomingSource } from "./admit.ts";
import { passagesIn, renderPassages } from "./passages.ts";

/**
 * Holds the keys of the sources that are this store's threads. Other threads must be skipped, because their
 * messages are not in this store and would all look forgotten.
 */
const OWN_THREADS = { scope: STORE_SCOPE, collection: "wiki-threads" };

export type OwnThread = Source & { thread: ThreadSource };

export interface Message {
  memory: Memory;
  /** False for one that is left out of the source's text, and comes back if it is current again. */
  isShown: boolean;
}

export async function readThread(
  database: Database,
  thread: Pick<ThreadSource, "scope" | "name">,
  redacts: boolean,
): Promise<IncomingSource> {
  const { scope, name } = thread;
  const [current, retired] = await database.read(async (reader) => [
    await listThread(reader, scope, [name]),
    await listThread(reader, scope, [name], true),
  ]);
  if (current.length === 0) {
    throw new BethinkError(
      "not_found",
      `The scope ${JSON.stringify(scope)} has no thread ${JSON.stringify(name)}.`,
    );
  }
  const messages = [
    ...current.map((memory) => ({ memory, isShown: true })),
    ...retired.map((memory) => ({ memory, isShown: false })),
  ];
  return buildThreadSource(thread, messages, redacts);
}

/** Oldest first. The wiki's own passages are left out, so that it cannot become a source of itself. */
export async function listThread(
  reader: Reader,
  scope: string,
  names: string[],
  retired?: true,
): Promise<Memory[]> {
  const filter = { now: Date.now(), thread: names, retired };
  const newestFirst = await reader.list(scope, filter, { limit: Number.MAX_SAFE_INTEGER });
  return newestFirst.filter(({ kind }) => !WIKI_KINDS.includes(kind)).reverse();
}

export function ownThread(database: Database, key: string): Promise<void> {
  return database.write([STORE_SCOPE], ({ records }) => records.put(OWN_THREADS, key, true));
}

export async function listOwnThreads(database: Database, { sources }: VaultState): Promise<OwnThread[]> {
  const threads = [...sources.values()].filter((source): source is OwnThread => source.thread !== undefined);
  if (threads.length === 0) return [];
  const keys = threads.map(({ key }) => key);
  const own = new Set(
    (await database.read(({ records }) => records.list(OWN_THREADS, keys))).map(({ key }) => key),
  );
  return threads.filter(({ key }) => own.has(key));
}

/** The versions of a thread's messages that its source was made from, less those that were forgotten. */
export function readMessages(
  database: Database,
  { scope, memories, blocks }: ThreadSource,
): Promise<Message[]> {
  return database.read(async (reader) => {
    const found: Message[] = [];
    for (const [place, id] of memories.entries()) {
      const memory = await reader.get(scope, id);
      if (memory) found.push({ memory, isShown: blocks?.[place].length !== 0 });
    }
    return found;
  });
}

/** Maps the citation of each passage of a thread to the id of its message. */
export async function mapCitations(database: Database, source: OwnThread): Promise<Map<string, string>> {
  const { key, thread, redacted } = source;
  const { memories, blocks = [] } = thread.blocks
    ? thread
    : (await buildThreadSource(thread, await readMessages(database, thread), redacted !== undefined)).thread;
  return new Map(
    memories.flatMap((id, place) => blocks[place].map((block) => [`${key}-${block}`, id] as const)),
  );
}

export async function buildThreadSource(
  { scope, name: given }: Pick<ThreadSource, "scope" | "name">,
  messages: Message[],
  redacts: boolean,
): Promise<IncomingSource & { thread: ThreadSource }> {
  const found: Redaction[][] = [];
  async function clean(text: string): Promise<string> {
    if (!redacts) return text;
    const result = await redact(text);
    found.push(result.redacted);
    return result.text;
  }

  const name = await clean(given);
  const texts: string[] = [];
  for (const { memory, isShown } of messages)
    texts.push(isShown ? await clean(formatMessage({ ...memory, text: await clean(memory.text) })) : "");
  const text = texts.filter(Boolean).join("\n\n");
  const all = listBlocks(text);
  const blocks = texts.map((each) => all.splice(0, listBlocks(each).length));
  return {
    bytes: Buffer.from(`${text}\n`),
    document: { title: name.replace(/\s+/g, " "), format: "text", text, marks: [] },
    origin: `thread ${JSON.stringify(name)} of ${JSON.stringify(scope)}`,
    thread: { scope, name, memories: messages.map(({ memory }) => memory.id), blocks },
    redacted: redacts ? mergeRedactions(...found) : undefined,
  };
}

function listBlocks(text: string): string[] {
  return passagesIn(renderPassages({ title: "", format: "text", text, marks: [] }), "").map(
    ({ block }) => block,
  );
}

/**
 * Every paragraph says who said it and when. That also keeps a fence from running on into the next message.
 */
function formatMessage({ speaker, at, saidBefore, text }: Memory): string {
  const day = (saidBefore[0] ?? at).slice(0, 10);
  const lead = speaker === null ? day : `${speaker.replace(/\s+/g, " ")}, ${day}`;
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim() !== "");
  return lines.map((line) => `${lead}: ${line.trim()}`).join("\n\n");
}
