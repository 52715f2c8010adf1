/** How far a scope has been consolidated. Nothing is read twice, so a fact that was forgotten stays gone. */
import type { Timestamp } from "../../core/memory.ts";
import type { Reader, Row, Writer } from "../../store/database.ts";
import { type RecordCollection, TRANSIENT } from "../../store/records.ts";

const PAGE = 1_000;
/** Derived memories are not consolidated, since they have their own checks. */
const DERIVED_KINDS = /^(derived-fact|wiki|lesson|attempt|checkpoint)/;

export interface Bookmark {
  /** The scan position in the scope. It is specific to this store, so it is not exported. */
  cursor: number;
  /** When the last memory read was stored. The cursor is rebuilt from this after an export is imported. */
  storedAt: Timestamp | null;
  /** New facts that have not yet been compared with the others. */
  unchecked: string[];
}

const bookmarkCollections = (scope: string): Record<"lasting" | "local", RecordCollection> => ({
  lasting: { scope, collection: "consolidation" },
  local: { scope, collection: `${TRANSIENT}consolidation` },
});

export async function readBookmark(reader: Reader, scope: string): Promise<Bookmark> {
  const { lasting, local } = bookmarkCollections(scope);
  const kept = await reader.records.get<Omit<Bookmark, "cursor">>(lasting, "bookmark");
  const cursor = await reader.records.get<number>(local, "cursor");
  const { storedAt = null, unchecked = [] } = kept ?? {};
  return {
    storedAt,
    unchecked,
    cursor: cursor ?? (storedAt ? await cursorAfter(reader, scope, storedAt) : 0),
  };
}

async function cursorAfter(reader: Reader, scope: string, storedAt: Timestamp): Promise<number> {
  for (let cursor = 0; ; ) {
    const { rows, next } = await reader.scan(scope, { limit: PAGE, cursor });
    const read = rows.findIndex(({ memory }) => Date.parse(memory.storedAt) > Date.parse(storedAt));
    if (read >= 0) return (await reader.scan(scope, { limit: read, cursor })).next;
    if (rows.length === 0) return cursor;
    cursor = next;
  }
}

export async function saveBookmark(
  { records }: Writer,
  scope: string,
  { cursor, ...kept }: Bookmark,
): Promise<void> {
  const { lasting, local } = bookmarkCollections(scope);
  await records.put(lasting, "bookmark", kept);
  await records.put(local, "cursor", cursor);
}

export interface Page {
  memories: Row["memory"][];
  from: Bookmark;
  to: Bookmark;
}

/** The next memories to read, after those that are to be read `again`. Null when nothing is left to do. */
export async function nextPage(reader: Reader, scope: string, again: Row["memory"][]): Promise<Page | null> {
  const from = await readBookmark(reader, scope);
  const { rows, next } = await reader.scan(scope, { limit: PAGE, cursor: from.cursor });
  if (rows.length + from.unchecked.length + again.length === 0) return null;
  const memories = [...again];
  for (const { memory, sources } of rows) {
    const isOwn = sources.length === 0 && !DERIVED_KINDS.test(memory.kind) && memory.retiredAt === null;
    if (isOwn && !(await reader.get(scope, memory.id))?.replacedBy) memories.push(memory);
  }
  return {
    memories,
    from,
    to: { ...from, cursor: next, storedAt: rows.at(-1)?.memory.storedAt ?? from.storedAt },
  };
}
