/** The log of what was handed to an agent. It holds ids, and no text. */
import type { Memory, Timestamp } from "../../core/memory.ts";
import { excerpt } from "../../core/text/phrases.ts";
import type { Database, Reader } from "../../store/database.ts";
import { type RecordCollection, TRANSIENT } from "../../store/records.ts";

export const OCCASIONS = ["start", "compaction", "prompt", "subagent"] as const;
export const REASONS = ["pinned", "note", "lesson", "checkpoint", "relevant", "reminder"] as const;

/** A scope keeps this many entries. Each new one takes the place of the oldest. */
export const MOST_ENTRIES = 1_000;
/** A hook cannot wait for the tokenizer to load, so the cost is estimated from the text's size. */
const BYTES_PER_TOKEN = 3.6;
const PREVIEW_CHARACTERS = 100;

export type Occasion = (typeof OCCASIONS)[number];

export interface HandedItem {
  id: string;
  reason: (typeof REASONS)[number];
  relevance?: number;
}

export interface Handover {
  at: Timestamp;
  client: string;
  thread: string;
  occasion: Occasion;
  items: HandedItem[];
  bytes: number;
}

export interface LogEntry extends Omit<Handover, "items" | "bytes"> {
  /** An estimate. */
  tokens: number;
  /** The start of the prompt that the items came with, unless that has been forgotten. */
  prompt?: string;
  /** `preview` is the start of the memory as it is stored now. A reminder has none, nor does a forgotten memory. */
  items: (HandedItem & { preview?: string })[];
}

function logOf(scope: string): RecordCollection {
  return { scope, collection: `${TRANSIENT}handovers` };
}

export async function recordHandover(database: Database, scope: string, handover: Handover): Promise<void> {
  await database.write([scope], async ({ records }) => {
    const counter = { scope, collection: `${TRANSIENT}handover-count` };
    const number = ((await records.get<number>(counter, "count")) ?? 0) + 1;
    await records.put(counter, "count", number);
    await records.put(logOf(scope), String(number), handover);
    await records.delete(logOf(scope), String(number - MOST_ENTRIES));
  });
}

/** The latest entries of the first scope's log, newest first. Their items may be in any of the scopes. */
export function listHandovers(
  database: Database,
  scopes: string[],
  { thread, limit }: { thread?: string; limit: number },
): Promise<LogEntry[]> {
  return database.read(async (reader) => {
    const all = (await reader.records.list<Handover>(logOf(scopes[0]))).map(({ value }) => value);
    const wanted = all.filter((each) => thread === undefined || each.thread === thread);
    const entries: LogEntry[] = [];
    for (const handover of wanted.reverse().slice(0, limit))
      entries.push(await describe(reader, scopes, handover));
    return entries;
  });
}

async function describe(
  reader: Reader,
  scopes: string[],
  { bytes, ...handover }: Handover,
): Promise<LogEntry> {
  const items: LogEntry["items"] = [];
  for (const item of handover.items) {
    let memory: Memory | undefined;
    for (const scope of scopes) memory ??= await reader.get(scope, item.id);
    items.push(memory ? { ...item, preview: previewOf(memory) } : item);
  }
  const time = Date.parse(handover.at);
  const filter = {
    now: Date.now(),
    thread: [handover.thread],
    speaker: ["user"],
    since: time,
    until: time + 1,
  };
  const [prompt] = handover.occasion === "prompt" ? await reader.list(scopes[0], filter, { limit: 1 }) : [];
  return {
    ...handover,
    tokens: Math.round(bytes / BYTES_PER_TOKEN),
    ...(prompt && { prompt: previewOf(prompt) }),
    items,
  };
}

function previewOf({ text }: Memory): string {
  return excerpt(text.replace(/\s+/g, " ").trim(), PREVIEW_CHARACTERS);
}
