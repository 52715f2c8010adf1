/** A remembered thread as a source. Each message is a passage of its own, so each can be withdrawn alone. */
import { BethinkError } from "../../../core/errors.ts";
import type { Memory } from "../../../core/memory.ts";
import { STORE_SCOPE } from "../../../runs/run.ts";
import type { Database } from "../../../store/database.ts";
import type { Source, VaultState } from "../vault/state.ts";
import { type IncomingSource, remove, revise } from "./admit.ts";

export const WIKI_KIND = "wiki";
const PAGE = 1_000;
/**
 * Holds the keys of the sources that are this store's threads. Other threads must be skipped, because their
 * messages are not in this store and would all look forgotten.
 */
const OWN_THREADS = { scope: STORE_SCOPE, collection: "wiki-threads" };

export interface Withdrawal {
  source: Source;
  withdrawn: number;
}

export async function readThread(database: Database, scope: string, name: string): Promise<IncomingSource> {
  const filter = { now: Date.now(), thread: [name] };
  const newestFirst: Memory[] = [];
  for (
    let page: Memory[] | undefined;
    page === undefined || page.length === PAGE;
    newestFirst.push(...page)
  ) {
    page = await database.read((reader) =>
      reader.list(scope, filter, { limit: PAGE, after: newestFirst.at(-1)?.id }),
    );
  }
  // The wiki must not become a source of itself.
  const memories = newestFirst.filter(({ kind }) => kind !== WIKI_KIND).reverse();
  if (memories.length > 0) return buildThreadSource(scope, name, memories);
  throw new BethinkError(
    "not_found",
    `The scope ${JSON.stringify(scope)} has no thread ${JSON.stringify(name)}.`,
  );
}

export function ownThread(database: Database, key: string): Promise<void> {
  return database.write([STORE_SCOPE], ({ records }) => records.put(OWN_THREADS, key, true));
}

/** Removes each forgotten message from this store's threads, and the sentences that only it supported. */
export async function withdrawForgotten(vaultState: VaultState, database: Database): Promise<Withdrawal[]> {
  const withdrawals: Withdrawal[] = [];
  for (const source of [...vaultState.sources.values()]) {
    const { thread, key } = source;
    if (!thread || !(await database.read(({ records }) => records.get(OWN_THREADS, key)))) continue;
    const left = await remembered(database, thread);
    if (left.length === thread.memories.length) continue;
    const withdrawn = await (left.length === 0
      ? remove(vaultState, source)
      : revise(vaultState, source, buildThreadSource(thread.scope, thread.name, left)));
    withdrawals.push({ source, withdrawn });
  }
  return withdrawals;
}

export function remembered(
  database: Database,
  { scope, memories }: NonNullable<Source["thread"]>,
): Promise<Memory[]> {
  return database.read(async (reader) => {
    const found: Memory[] = [];
    for (const id of memories)
      found.push(...[await reader.get(scope, id)].filter((each) => each !== undefined));
    return found;
  });
}

function buildThreadSource(scope: string, name: string, memories: Memory[]): IncomingSource {
  const text = memories.flatMap(formatParagraphs).join("\n\n");
  return {
    bytes: Buffer.from(`${text}\n`),
    document: { title: name.replace(/\s+/g, " "), format: "text", text, marks: [] },
    origin: `thread ${JSON.stringify(name)} of ${JSON.stringify(scope)}`,
    thread: { scope, name, memories: memories.map(({ id }) => id) },
  };
}

/**
 * Every paragraph says who said it and when. That also keeps a fence from running on into the next message.
 */
function formatParagraphs({ speaker, at, saidBefore, text }: Memory): string[] {
  const day = (saidBefore[0] ?? at).slice(0, 10);
  const lead = speaker === null ? day : `${speaker.replace(/\s+/g, " ")}, ${day}`;
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim() !== "");
  return lines.map((line) => `${lead}: ${line.trim()}`);
}
