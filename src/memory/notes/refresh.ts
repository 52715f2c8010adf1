/** Finds the notes of the memories that are queued in the backlog. */
import { APPROVED_PLAN, type Span } from "../../core/memory.ts";
import { paced } from "../../core/pace.ts";
import { detectLanguages } from "../../core/text/languages/detect.ts";
import { decisionsOfPlan } from "../../recall/notes/decisions.ts";
import {
  type Classifiers,
  candidatesIn,
  type NoteCandidate,
  notesFrom,
  overlap,
  type Utterance,
} from "../../recall/notes/find.ts";
import { isBefore } from "../../recall/notes/link.ts";
import { priorityOf } from "../../recall/notes/priority.ts";
import { textToEmbed } from "../../recall/passages.ts";
import type { BacklogEntry } from "../../store/backlog.ts";
import type { Database, Reader } from "../../store/database.ts";
import type { FoundNote, NewNote } from "../../store/notes.ts";
import type { SearchIndex } from "../../store/search.ts";
import { Authors, mayHaveNotes } from "./authors.ts";
import { type ModelNote, noteCollection, readNoteRecords, type StatedLink, type Verdict } from "./records.ts";

/** How many later notes are linked again when an older one arrives after them. */
const LATER_NEIGHBOURS = 12;

interface Job {
  item: BacklogEntry;
  utterance: Utterance;
  verdicts: Verdict[];
  choices: ModelNote[] | undefined;
}

/** Resolves to false, having changed nothing, if the embedder fails. */
export async function refreshNotes(
  database: Database,
  scope: string,
  items: BacklogEntry[],
  classifiers: Classifiers,
): Promise<boolean> {
  const jobs = await database.read((reader) => readJobs(reader, scope, items));
  const index = await database.search([scope], { now: Date.now() });
  const candidates: NoteCandidate[][] = [];
  for await (const { utterance } of paced(jobs)) candidates.push(candidatesIn(utterance, classifiers));
  const wanted = candidates.flat().flatMap(({ toEmbed }) => toEmbed ?? []);
  const vectors = await vectorsFor(wanted, items, index, classifiers).catch(() => undefined);
  if (!vectors) return false;
  const notes: NewNote[][] = [];
  for await (const [place, job] of paced(jobs.entries())) {
    notes.push(
      notesFrom(job.utterance, candidates[place], vectors, classifiers).map((note) => withStatus(note, job)),
    );
  }
  const toRelink = await findMemoriesToRelink(jobs, notes, index);

  await database.write([scope], async ({ backlog, notes: writer }) => {
    for await (const [place, { item }] of paced(jobs.entries())) {
      if (!(await backlog.finish(item.entry))) continue;
      await writer.replace(item.key, notes[place]);
      if (notes[place].length > 0) await backlog.add(scope, "links", [item.key]);
      if (!classifiers.vectors && candidates[place].length > 0)
        await backlog.add(scope, "notes-by-meaning", [item.key]);
    }
    await backlog.add(scope, "links", toRelink);
  });
  return true;
}

async function readJobs(reader: Reader, scope: string, items: BacklogEntry[]): Promise<Job[]> {
  const ids = items.map(({ memory }) => memory.id);
  const authors = new Authors(reader);
  const byAgent = await readNoteRecords(reader.records, scope, "note-authors", ids);
  const choicesById = await readNoteRecords(reader.records, scope, "note-choices", ids);
  // A verdict on any earlier version counts. A scope has few verdicts, whereas a memory may have many versions.
  const hasRevision = items.some(({ memory }) => memory.replaces !== null);
  const verdictsById = await readNoteRecords(
    reader.records,
    scope,
    "note-verdicts",
    hasRevision ? undefined : ids,
  );
  const linked = (await reader.records.list<StatedLink>(noteCollection(scope, "note-links")))
    .filter(({ value }) => value.holds)
    .flatMap(({ value }) => [value.older, value.newer]);
  const mentioned = [...verdictsById.keys(), ...linked.map(({ id }) => id)];
  const jobs: Job[] = [];
  for (const item of items) {
    const { memory } = item;
    const versions = memory.replaces ? await reader.versionsAmong(scope, memory.id, mentioned) : [memory.id];
    const verdicts = versions.flatMap((id) => verdictsById.get(id) ?? []);
    const choices = choicesById.get(memory.id);
    const isPlan = memory.kind === APPROVED_PLAN;
    const quotes = [
      ...verdicts.toReversed().filter(({ status }) => status === "kept"),
      ...(choices ?? (isPlan ? decisionsOfPlan(memory.text).map((text) => ({ text })) : [])),
      ...linked.filter(({ id }) => versions.includes(id)),
    ];
    const utterance: Utterance = {
      memory,
      ...(await authors.of(item, byAgent.has(memory.id))),
      foreign: (await detectLanguages(memory.text)).length > 0,
      chosen: dropOverlaps(quotes.flatMap(({ text = "" }) => spanOf(text, memory.text) ?? [])),
      onlyChosen: choices !== undefined || isPlan || !mayHaveNotes(item),
    };
    jobs.push({ item, utterance, verdicts, choices });
  }
  return jobs;
}

export function spanOf(quote: string, text: string): Span | undefined {
  const start = quote === "" ? -1 : text.indexOf(quote);
  return start < 0 ? undefined : { start, end: start + quote.length };
}

/** Drops each span that overlaps an earlier one. */
function dropOverlaps(spans: Span[]): Span[] {
  return spans.filter((span, place) => !spans.slice(0, place).some((earlier) => overlap(earlier, span)));
}

/** Maps each text to its vector. A text that is a whole passage reuses the passage's stored vector. */
async function vectorsFor(
  texts: string[],
  items: BacklogEntry[],
  index: SearchIndex,
  { vectors }: Classifiers,
): Promise<Map<string, Float32Array>> {
  const found = new Map<string, Float32Array>();
  if (!vectors || texts.length === 0) return found;
  const wanted = new Set(texts);
  const memories = new Map(items.map(({ key, memory }) => [key, memory]));
  const passages = (await index.entriesOfMemories([...memories.keys()]))
    .map((entry) => ({
      entry,
      text: textToEmbed(memories.get(entry.memory) as BacklogEntry["memory"], entry),
    }))
    .filter(({ text }) => wanted.has(text));
  const stored = await index.vectors(passages.map(({ entry }) => entry.passage));
  for (const [place, vector] of stored.entries()) if (vector) found.set(passages[place].text, vector);
  const missing = [...wanted].filter((text) => !found.has(text));
  const made = missing.length > 0 ? await vectors.embedder.embed(missing, { purpose: "passage" }) : [];
  for (const [place, vector] of made.entries()) found.set(missing[place], vector);
  return found;
}

function withStatus(note: FoundNote, { item: { memory }, verdicts, choices }: Job): NewNote {
  const coversNote = ({ text }: { text?: string }): boolean => {
    const span = text === undefined ? note : spanOf(text, memory.text);
    return span !== undefined && overlap(span, note);
  };
  const choice = choices?.find(coversNote);
  const status = verdicts.findLast(coversNote)?.status ?? (choice ? "chosen" : "found");
  const judged = { ...note, status, standing: choice ? Number(choice.standing) : note.standing } as const;
  return { ...judged, priority: priorityOf(judged) };
}

/**
 * The other memories whose links may change: the message that each of these replies to, which gains context, and any
 * notes that were said after these but stored before them.
 */
async function findMemoriesToRelink(jobs: Job[], notes: NewNote[][], index: SearchIndex): Promise<number[]> {
  const own = new Set(jobs.map(({ item }) => item.key));
  const entries = await index.entriesOfMemories([...own]);
  const adjacent = (
    await index.around(
      entries.map(({ passage }) => passage),
      1,
    )
  ).map(({ memory }) => memory);
  const affected = (await index.notes.inMemories(adjacent.filter((key) => !own.has(key)))).map(
    ({ memory }) => memory,
  );
  for await (const [place, { item }] of paced(jobs.entries())) {
    const said = { memory: item.key, time: Date.parse(item.memory.at) };
    for (const { vector } of notes[place]) {
      const near = await (vector
        ? index.notes.nearestAround(undefined, vector, LATER_NEIGHBOURS)
        : index.notes.byPriority(LATER_NEIGHBOURS));
      affected.push(...near.filter((other) => isBefore(said, other)).map(({ memory }) => memory));
    }
  }
  return [...new Set(affected)].filter((key) => !own.has(key));
}
