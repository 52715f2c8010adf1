/** Links the notes of the memories queued in the backlog to the earlier notes that they outdate. */
import { setImmediate as breathe } from "node:timers/promises";
import { groupBy } from "../../core/batches.ts";
import { paced } from "../../core/pace.ts";
import type { CosineRange } from "../../recall/cosine-scale.ts";
import type { PackedNetwork } from "../../recall/network.ts";
import { NoteContexts } from "../../recall/notes/context.ts";
import { overlap } from "../../recall/notes/find.ts";
import { linkCandidates, mayChangeSomething, scoreLinks } from "../../recall/notes/link.ts";
import type { BacklogEntry } from "../../store/backlog.ts";
import type { Database } from "../../store/database.ts";
import type { NoteEntry, NoteLink } from "../../store/notes.ts";
import type { SearchIndex } from "../../store/search.ts";
import { noteCollection, type Quote, readNoteRecords, type StatedLink } from "./records.ts";
import { spanOf } from "./refresh.ts";

export async function refreshLinks(
  database: Database,
  scope: string,
  entries: BacklogEntry[],
  { network, cosines }: { network: PackedNetwork; cosines: CosineRange | undefined },
): Promise<void> {
  const index = await database.search([scope], { now: Date.now() });
  const linker = { index, contexts: new NoteContexts(index), cosines };
  const ids = entries.map(({ memory }) => memory.id);
  const readByModel = await database.read(({ records }) =>
    readNoteRecords(records, scope, "note-choices", ids),
  );
  const stated = await statedLinks(database, scope, entries, index);
  const notes = await index.notes.inMemories(entries.map(({ key }) => key));

  const links: NoteLink[] = [];
  for (const note of notes.filter(mayChangeSomething)) {
    const [newer] = await linker.contexts.of([note]);
    if (!newer || readByModel.has(newer.id)) continue;
    links.push(...scoreLinks(note, await linkCandidates(newer, linker), network));
    // Yield between notes, so that a server's other requests are not blocked.
    await breathe();
  }
  // Stated links come last, so that they override inferred links.
  const byPair = new Map([...links, ...stated].map((link) => [`${link.older} ${link.newer}`, link]));
  const holding = [...byPair.values()].filter(({ probability }) => probability > 0);
  const [byNewer, byMemory] = [
    groupBy(holding, ({ newer }) => newer),
    groupBy(notes, ({ memory }) => memory),
  ];

  await database.write([scope], async (writer) => {
    for await (const { entry, key } of paced(entries)) {
      if (!(await writer.backlog.finish(entry))) continue;
      const own = byMemory.get(key)?.flatMap(({ note }) => byNewer.get(note) ?? []);
      if (own) await writer.notes.link(key, own);
    }
  });
}

/** The links that the user or a chat model stated for these memories. One that was undone has the probability 0. */
async function statedLinks(
  database: Database,
  scope: string,
  entries: BacklogEntry[],
  index: SearchIndex,
): Promise<NoteLink[]> {
  const notesAt = async ({ id, text }: Quote): Promise<NoteEntry[]> => {
    const current = await database.read((reader) => reader.current(scope, id));
    const span = current && spanOf(text, current.text);
    if (!span) return [];
    return (await index.notes.inMemories(await index.keys([current.id]))).filter((note) =>
      overlap(note, span),
    );
  };
  const records = await database.read(({ records }) =>
    records.list<StatedLink>(noteCollection(scope, "note-links")),
  );
  const links: NoteLink[] = [];
  for (const { value } of records) {
    if (!entries.some(({ memory }) => memory.text.includes(value.newer.text))) continue;
    const [olders, newers] = [await notesAt(value.older), await notesAt(value.newer)];
    const probability = Number(value.holds);
    links.push(
      ...olders.flatMap(({ note: older }) =>
        newers.map(({ note: newer }) => ({ older, newer, probability })),
      ),
    );
  }
  return links;
}
