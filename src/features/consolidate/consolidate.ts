import { chunksOf } from "../../core/batches.ts";
import { BethinkError } from "../../core/errors.ts";
import type { Progress } from "../../core/progress.ts";
import type { MemoryServices } from "../../memory/services.ts";
import { saveConflict } from "../../memory/supersession.ts";
import type { Entailer } from "../../models/entailer.ts";
import type { Chat } from "../../runs/chat.ts";
import { bisect, unlessRefused } from "../../runs/refusals.ts";
import type { Run } from "../../runs/run.ts";
import { inParallel } from "../../runs/steps.ts";
import { prepareFact, verifyFacts } from "./admit.ts";
import { nextPage, type Page, readBookmark, saveBookmark } from "./bookmark.ts";
import { closePairs, conflictsAmong, PAIRS_AT_ONCE } from "./conflicts.ts";
import { readingsOf } from "./excerpts.ts";
import { type Extraction, extract, type Proposal } from "./extract.ts";
import { type Change, changesAmong, type DatedQuote, earlierNotes, NEW_AT_ONCE, saveNotes } from "./notes.ts";
import { refusalNotices, refusedByOthers, saveRefusals } from "./refused.ts";

export interface Consolidated {
  /** Memories that were read for facts. */
  read: number;
  facts: number;
  /** Proposed facts that their citations did not support. */
  rejected: number;
  superseded: number;
  /** Notes that the model chose, and earlier notes that it found to be outdated. */
  notes: number;
  outdated: number;
  notices: string[];
}

export interface Consolidation {
  services: MemoryServices;
  scope: string;
  run: Run;
  chat: Chat;
  entailer: Entailer | undefined;
}

interface PageExtraction extends Extraction {
  /** The ids of the memories that the model refused any passage of, and of those that it read no passage of. */
  refused: string[];
  unread: string[];
}

/** Reads what is new in a scope, a page at a time. */
export async function consolidate(job: Consolidation): Promise<Consolidated> {
  const total: Consolidated = {
    read: 0,
    facts: 0,
    rejected: 0,
    superseded: 0,
    notes: 0,
    outdated: 0,
    notices: [],
  };
  const refused: string[] = [];
  for (let number = 1; ; number++) {
    const key = `page/${number}`;
    const page = await readPage(job, key);
    if (page === null)
      return { ...total, notices: [...new Set(total.notices), ...refusalNotices(job.chat.name, refused)] };
    const extraction = await propose(job, key, page);
    const { facts: proposals, notes } = extraction;
    const changes = await findChanges(job, key, extraction);
    const { supported, notices } = await verify(job, key, proposals);
    const admitted = proposals.filter((_, place) => supported[place]);
    const unchecked = await store(job, key, page, { ...extraction, facts: admitted }, changes);
    total.superseded += await reconcile(job, key, unchecked);
    refused.push(...extraction.refused);
    total.read += page.memories.length - extraction.unread.length;
    total.facts += unchecked.length - page.from.unchecked.length;
    total.rejected += proposals.length - admitted.length;
    total.notes += notes.length;
    total.outdated += new Set(changes.map(({ older }) => older.id)).size;
    total.notices.push(...notices);
  }
}

/**
 * Fills in missing vectors and notes, which needs no chat model. Returns notices of what could not be done.
 */
export function finishUpkeep({
  services,
  scope,
  run,
}: Omit<Consolidation, "chat" | "entailer">): Promise<string[]> {
  return services.upkeep.finish([scope], run.report, run.signal);
}

function readPage({ scope, run, chat }: Consolidation, key: string): Promise<Page | null> {
  return run.commit(`${key}/read`, async (writer) => {
    const page = await nextPage(writer, scope, await refusedByOthers(writer, scope, chat.name));
    await writer.journal.restOn(run.id, page?.memories ?? []);
    return page;
  });
}

async function propose(
  { run, chat }: Consolidation,
  key: string,
  { memories }: Page,
): Promise<PageExtraction> {
  const readings = readingsOf(memories);
  let done = 0;
  const outcomes = await inParallel(run, readings, async (excerpts, place) => {
    const outcome = await bisect(run, `${key}/extract/${place}`, excerpts, (step, part) =>
      extract(chat, step, part),
    );
    await run.report({
      task: "Drawing facts and notes",
      done: ++done,
      total: readings.length,
      unit: "items",
    });
    return outcome;
  });
  const extractions = outcomes.flatMap(({ values }) => values);
  const leftOut = new Set(outcomes.flatMap(({ refused }) => refused));
  const refused = new Set([...leftOut].map(({ id }) => id));
  const read = new Set(readings.flat().flatMap((excerpt) => (leftOut.has(excerpt) ? [] : excerpt.id)));
  // A memory that was read only in part keeps the notes that it has, since the model's would replace them all.
  return {
    facts: extractions.flatMap(({ facts }) => facts),
    notes: extractions.flatMap(({ notes }) => notes).filter(({ id }) => !refused.has(id)),
    judged: [...new Set(extractions.flatMap(({ judged }) => judged))].filter((id) => !refused.has(id)),
    refused: [...refused],
    unread: [...refused].filter((id) => !read.has(id)),
  };
}

/** Has the model say which notes the new ones outdate. Each group of them is shown with the new ones before it. */
async function findChanges(
  { services, scope, run, chat }: Consolidation,
  key: string,
  { notes, judged }: Extraction,
): Promise<Change[]> {
  const changes = await inParallel(run, chunksOf(notes, NEW_AT_ONCE), async (fresh, place) => {
    const earlier = await run.step(`${key}/earlier-notes/${place}`, async () => {
      const found = await earlierNotes(services.database, scope, fresh, new Set(judged));
      await run.restOn(found.map(({ id }) => ({ scope, id })));
      return found;
    });
    return compareNotes(
      chat,
      `${key}/changes/${place}`,
      [...earlier, ...notes.slice(0, place * NEW_AT_ONCE)],
      fresh,
    );
  });
  return changes.flat();
}

/** If the model refuses the notes, halving them finds those at fault, and the rest are then compared together. */
async function compareNotes(
  chat: Chat,
  key: string,
  earlier: DatedQuote[],
  fresh: DatedQuote[],
): Promise<Change[]> {
  const notes = [...earlier, ...fresh];
  if (notes.length < 2) return [];
  const ask = (step: string, part: DatedQuote[]): Promise<Change[]> => changesAmong(chat, step, part, fresh);
  const { values, refused } = await bisect(chat.steps, key, notes, ask);
  if (values.length < 2 || refused.length === 0) return values.flat();
  const rest = notes.filter((note) => !refused.includes(note));
  const together = await unlessRefused(chat.steps, `${key}/rest`, () => ask(`${key}/rest`, rest));
  return "value" in together ? together.value : values.flat();
}

function verify(
  { run, entailer }: Consolidation,
  key: string,
  proposals: Proposal[],
): ReturnType<typeof verifyFacts> {
  const watch = {
    signal: run.signal,
    onProgress: (progress: Progress) => void Promise.allSettled([run.report(progress)]),
  };
  return run.step(`${key}/verify`, () => verifyFacts(proposals, entailer, watch));
}

/** Commits the facts, notes and bookmark together. Returns the ids of facts not yet checked for conflicts. */
async function store(
  { services, scope, run, chat }: Consolidation,
  key: string,
  { memories, from, to }: Page,
  { facts: admitted, notes, judged, unread }: PageExtraction,
  changes: Change[],
): Promise<string[]> {
  const facts = await Promise.all(admitted.map((proposal) => prepareFact(scope, proposal, services.redacts)));
  return run.commit(`${key}/store`, async (writer) => {
    if ((await readBookmark(writer, scope)).cursor !== from.cursor) {
      throw new BethinkError(
        "conflict",
        "Another run has consolidated these memories meanwhile. Start a new one.",
      );
    }
    const unchecked = [...from.unchecked];
    for (const fact of facts) {
      if ((await writer.withKey(scope, fact.keys[0])).length > 0) continue;
      await writer.insert(fact, fact.passages);
      await writer.journal.restOn(run.id, [fact.memory]);
      unchecked.push(fact.memory.id);
    }
    await saveNotes(writer, scope, judged, notes, changes);
    await saveRefusals(writer, scope, chat.name, { shown: memories.map(({ id }) => id), refused: unread });
    await saveBookmark(writer, scope, { ...to, unchecked });
    return unchecked;
  });
}

/** Finds the conflicts of the new facts and records them. Returns how many facts were superseded. */
async function reconcile(job: Consolidation, key: string, unchecked: string[]): Promise<number> {
  const { services, scope, run, chat } = job;
  const pairs = await run.step(`${key}/pairs`, async () => {
    await finishUpkeep(job);
    const found = await closePairs(services, scope, unchecked);
    await run.restOn(found.flatMap(({ older, newer }) => [older, newer]).map(({ id }) => ({ scope, id })));
    return found;
  });
  const compared = await inParallel(run, chunksOf(pairs, PAIRS_AT_ONCE), (group, place) =>
    bisect(run, `${key}/compare/${place}`, group, (step, part) => conflictsAmong(chat, step, part)),
  );
  const conflicts = compared.flatMap(({ values }) => values.flat());
  return run.commit(`${key}/supersede`, async (writer) => {
    for (const { older, newer, reason } of conflicts) {
      await saveConflict(writer, scope, { older: older.id, by: newer.id, at: newer.at, reason });
    }
    await saveBookmark(writer, scope, { ...(await readBookmark(writer, scope)), unchecked: [] });
    return new Set(conflicts.map(({ older }) => older.id)).size;
  });
}
