/** Indexes pages and the texts of sources as memories, so that recall finds them. The index can be rebuilt from the files. */

import { batches } from "../../../core/batches.ts";
import { fingerprint } from "../../../core/digest.ts";
import { DEFAULTS, type Prepared, prepare } from "../../../memory/draft.ts";
import type { Database, Writer } from "../../../store/database.ts";
import type { RecordCollection } from "../../../store/records.ts";
import { redactStrings } from "../secrets/markdown.ts";
import { listOwnThreads, mapCitations } from "../sources/threads.ts";
import { WIKI } from "../vault/layout.ts";
import { textPath, type VaultState } from "../vault/state.ts";
import type { OpenedWiki } from "../wiki.ts";
import {
  type Address,
  type CitedMessages,
  type Excerpt,
  splitPageIntoExcerpts,
  splitSourceIntoExcerpts,
} from "./excerpts.ts";
import { type Indexed, indexCollection } from "./index-records.ts";

const PAGES_AT_ONCE = 50;
/** A page that was indexed under other rules is indexed again. */
const VERSION = 2;

/** Indexes whatever differs from the files as they are now, hand edits included. */
export async function refreshIndex(wiki: OpenedWiki): Promise<void> {
  const { vault } = wiki;
  if ((await stalePages(wiki, await vault.working([WIKI]))).length === 0) return;
  // Under the lock, no page is half written, and none is indexed as it was before a withdrawal.
  await vault.exclusively(async () => {
    const vaultState = await vault.working([WIKI]);
    await indexPages(wiki, vaultState, await stalePages(wiki, vaultState));
  });
}

export async function indexPages(wiki: OpenedWiki, vaultState: VaultState, pages: string[]): Promise<void> {
  const { files } = vaultState;
  const { vault, services, scopes } = wiki;
  const { database, redacts, upkeep } = services;
  const split = await createSplitter(wiki, vaultState);
  const threads = digestThreads(vaultState);
  for await (const some of batches(pages, PAGES_AT_ONCE)) {
    const texts = await files.readAll(some);
    if (redacts) for (const [page, text] of texts) texts.set(page, await redactStrings(text));
    for (const scope of scopes) {
      const collection = indexCollection(scope, vault.id);
      const updates: Update[] = [];
      for (const [page, text] of texts) {
        const before = await database.read(({ records }) => records.get<Indexed>(collection, page));
        const known = new Set(before?.passages.map(({ digest }) => digest));
        const excerpts = new Map(
          split(page, text).map((each) => [fingerprint([each.text, each.metadata, ...each.messages]), each]),
        );
        const prepared = new Map<string, Prepared>();
        for (const [digest, { text, metadata, kind }] of excerpts) {
          const draft = { text, metadata, kind, thread: page };
          if (!known.has(digest))
            prepared.set(digest, await prepare(scope, draft, { inherited: DEFAULTS, redacts }));
        }
        updates.push({ page, blob: files.idOf(page), threads, excerpts, prepared });
      }
      await database.write([scope], async (writer) => {
        for (const update of updates) await apply(writer, collection, update);
      });
    }
  }
  if (pages.length > 0) upkeep.finishInBackground(scopes);
}

async function createSplitter(
  { vault, services }: OpenedWiki,
  vaultState: VaultState,
): Promise<(path: string, text: string) => Excerpt[]> {
  const messages = await mapCitedMessages(services.database, vaultState);
  const sources = new Map([...vaultState.sources.values()].map((source) => [textPath(source), source]));
  return (path, text) => {
    const source = sources.get(path);
    return source
      ? splitSourceIntoExcerpts(vault.id, source, text, messages)
      : splitPageIntoExcerpts(vault.id, path, text, messages);
  };
}

export function dropIndex(database: Database, collection: RecordCollection): Promise<void> {
  return database.write([collection.scope], async (writer) => {
    for (const { key: page } of await writer.records.list(collection))
      await apply(writer, collection, { page, blob: undefined, excerpts: new Map(), prepared: new Map() });
  });
}

interface Update {
  page: string;
  /** Undefined for a page that is gone. */
  blob: string | undefined;
  threads?: string;
  /** This map and the next are keyed by digest. */
  excerpts: Map<string, Excerpt>;
  prepared: Map<string, Prepared>;
}

/** Updates a page's index. A passage that has not changed keeps its id and its vector. */
async function apply(
  writer: Writer,
  collection: RecordCollection,
  { page, blob, threads, excerpts, prepared }: Update,
): Promise<void> {
  const before = (await writer.records.get<Indexed>(collection, page))?.passages ?? [];
  const outdated = before.filter(({ digest }) => !excerpts.has(digest)).map(({ id }) => id);
  if (outdated.length > 0) await writer.erase(collection.scope, outdated);
  const ids = new Map(before.map(({ digest, id }) => [digest, id]));
  const passages: Indexed["passages"] = [];
  for (const [digest, { from, to, messages }] of excerpts) {
    if (!(await allExist(writer, messages))) continue;
    const fresh = ids.has(digest) ? undefined : prepared.get(digest);
    if (fresh) {
      await writer.insert(fresh, fresh.passages);
      await writer.restOn(collection.scope, fresh.memory.id, messages);
    }
    const id = fresh?.memory.id ?? ids.get(digest);
    if (id !== undefined) passages.push({ id, digest, from, to });
  }
  const citesMessages = [...excerpts.values()].some(({ messages }) => messages.length > 0);
  const indexed = { blob, version: VERSION, ...(citesMessages && { threads }), passages };
  if (blob === undefined) await writer.records.delete(collection, page);
  else await writer.records.put(collection, page, indexed);
}

/** A page may still cite a forgotten message, if the vault could not be reached at the time. */
async function allExist(writer: Writer, messages: Address[]): Promise<boolean> {
  for (const { scope, id } of messages) if (!(await writer.get(scope, id))) return false;
  return true;
}

async function mapCitedMessages(database: Database, vaultState: VaultState): Promise<CitedMessages> {
  const messages: CitedMessages = new Map();
  for (const source of await listOwnThreads(database, vaultState)) {
    for (const [citation, id] of await mapCitations(database, source))
      messages.set(citation, { scope: source.thread.scope, id });
  }
  return messages;
}

function digestThreads({ sources }: VaultState): string {
  return fingerprint([...sources.values()].flatMap(({ thread }) => thread?.memories ?? []));
}

async function stalePages(
  { vault, services, scopes }: OpenedWiki,
  vaultState: VaultState,
): Promise<string[]> {
  const stale = new Set<string>();
  const threads = digestThreads(vaultState);
  const texts = [...vaultState.sources.values()].map(textPath);
  const isValid = (indexed: Indexed): boolean =>
    indexed.version === VERSION && (indexed.threads ?? threads) === threads;
  for (const scope of scopes) {
    const records = await services.database.read(({ records }) =>
      records.list<Indexed>(indexCollection(scope, vault.id)),
    );
    const blobs = new Map(records.map(({ key, value }) => [key, isValid(value) && value.blob]));
    for (const page of [...vaultState.pages(), ...texts, ...blobs.keys()])
      if (blobs.get(page) !== vaultState.files.idOf(page)) stale.add(page);
  }
  return [...stale];
}
