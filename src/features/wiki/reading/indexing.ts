/** Indexes pages as memories, so that recall finds them. The index can be rebuilt from the files. */
import { batches } from "../../../core/batches.ts";
import { fingerprint } from "../../../core/digest.ts";
import { DEFAULTS, type Prepared, prepare } from "../../../memory/draft.ts";
import type { Database, Writer } from "../../../store/database.ts";
import type { RecordCollection } from "../../../store/records.ts";
import { fieldsOf } from "../pages/front-matter.ts";
import { type Sentence, sentencesOf } from "../pages/sentences.ts";
import { WIKI_KIND } from "../sources/threads.ts";
import { nameOf, WIKI } from "../vault/layout.ts";
import type { VaultState } from "../vault/state.ts";
import type { OpenedWiki } from "../wiki.ts";

/**
 * The most characters in an excerpt. With its title, an excerpt then fits in one passage of recall, so no
 * sentence is separated from its label.
 */
const PASSAGE = 600;
const PAGES_AT_ONCE = 50;

/** The store's record of an indexed page. */
export interface Indexed {
  blob: string;
  passages: { id: string; digest: string; from: number; to: number }[];
}

interface Excerpt {
  text: string;
  metadata: { vault: string; page: string; title: string; review: string | null };
  from: number;
  to: number;
}

export function indexCollection(scope: string, vaultId: string): RecordCollection {
  return { scope, collection: `wiki-pages/${vaultId}` };
}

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

export async function indexPages(wiki: OpenedWiki, { files }: VaultState, pages: string[]): Promise<void> {
  const { vault, services, scopes } = wiki;
  const { database, redacts, upkeep } = services;
  for await (const some of batches(pages, PAGES_AT_ONCE)) {
    const texts = await files.readAll(some);
    for (const scope of scopes) {
      const collection = indexCollection(scope, vault.id);
      const updates: Update[] = [];
      for (const [page, text] of texts) {
        const before = await database.read(({ records }) => records.get<Indexed>(collection, page));
        const known = new Set(before?.passages.map(({ digest }) => digest));
        const excerpts = new Map(
          splitIntoExcerpts(vault.id, page, text).map((each) => [
            fingerprint([each.text, each.metadata]),
            each,
          ]),
        );
        const prepared = new Map<string, Prepared>();
        for (const [digest, { text, metadata }] of excerpts) {
          const draft = { text, metadata, kind: WIKI_KIND, thread: page };
          if (!known.has(digest))
            prepared.set(digest, await prepare(scope, draft, { inherited: DEFAULTS, redacts }));
        }
        updates.push({ page, blob: files.idOf(page), excerpts, prepared });
      }
      await database.write([scope], async (writer) => {
        for (const update of updates) await apply(writer, collection, update);
      });
    }
  }
  if (pages.length > 0) upkeep.finishInBackground(scopes);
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
  /** This map and the next are keyed by digest. */
  excerpts: Map<string, Excerpt>;
  prepared: Map<string, Prepared>;
}

/** Updates a page's index. A passage that has not changed keeps its id and its vector. */
async function apply(
  writer: Writer,
  collection: RecordCollection,
  { page, blob, excerpts, prepared }: Update,
): Promise<void> {
  const before = (await writer.records.get<Indexed>(collection, page))?.passages ?? [];
  const outdated = before.filter(({ digest }) => !excerpts.has(digest)).map(({ id }) => id);
  if (outdated.length > 0) await writer.erase(collection.scope, outdated);
  const ids = new Map(before.map(({ digest, id }) => [digest, id]));
  const passages: Indexed["passages"] = [];
  for (const [digest, { from, to }] of excerpts) {
    const fresh = ids.has(digest) ? undefined : prepared.get(digest);
    if (fresh) await writer.insert(fresh, fresh.passages);
    const id = fresh?.memory.id ?? ids.get(digest);
    if (id !== undefined) passages.push({ id, digest, from, to });
  }
  if (blob === undefined) await writer.records.delete(collection, page);
  else await writer.records.put(collection, page, { blob, passages });
}

async function stalePages(
  { vault, services, scopes }: OpenedWiki,
  vaultState: VaultState,
): Promise<string[]> {
  const stale = new Set<string>();
  for (const scope of scopes) {
    const records = await services.database.read(({ records }) =>
      records.list<Indexed>(indexCollection(scope, vault.id)),
    );
    const blobs = new Map(records.map(({ key, value }) => [key, value.blob]));
    for (const page of [...vaultState.pages(), ...blobs.keys()])
      if (blobs.get(page) !== vaultState.files.idOf(page)) stale.add(page);
  }
  return [...stale];
}

/** Splits a page into excerpts: whole sentences of one section, prefixed with the title and heading. */
function splitIntoExcerpts(vault: string, page: string, text: string): Excerpt[] {
  const fields = fieldsOf(text);
  const title = String(fields.title ?? nameOf(page));
  const metadata = { vault, page, title, review: typeof fields.review === "string" ? fields.review : null };
  const groups: Sentence[][] = [];
  for (const sentence of sentencesOf(text)) {
    const last = groups.at(-1);
    const length = [...(last ?? []), sentence].reduce((sum, each) => sum + each.text.length, 0);
    if (last?.[0].section === sentence.section && length <= PASSAGE) last.push(sentence);
    else groups.push([sentence]);
  }
  return groups.map((group) => {
    const [{ section, line: from }, last] = [group[0], group[group.length - 1]];
    const heading = [...new Set([title, section])].filter(Boolean).join(" › ");
    const words = group.map((each) => each.text).join(" ");
    return {
      text: `${heading}: ${words}`,
      metadata,
      from,
      to: last.line + last.written.split("\n").length - 1,
    };
  });
}
