import { chunksOf } from "../../core/batches.ts";
import { BethinkError } from "../../core/errors.ts";
import type { Progress } from "../../core/progress.ts";
import type { MemoryServices } from "../../memory/services.ts";
import { saveConflict } from "../../memory/supersession.ts";
import type { Entailer } from "../../models/entailer.ts";
import type { Chat } from "../../runs/chat.ts";
import type { Run } from "../../runs/run.ts";
import { inParallel } from "../../runs/steps.ts";
import { prepareFact, verifyFacts } from "./admit.ts";
import { nextPage, type Page, readBookmark, saveBookmark } from "./bookmark.ts";
import { closePairs, conflictsAmong, PAIRS_AT_ONCE } from "./conflicts.ts";
import { readingsOf } from "./excerpts.ts";
import { type Extraction, extract, type Proposal } from "./extract.ts";
import { type Change, changesAmong, earlierNotes, NEW_AT_ONCE, saveNotes } from "./notes.ts";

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
  for (let number = 1; ; number++) {
    const key = `page/${number}`;
    const page = await readPage(job, key);
    if (page === null) return { ...total, notices: [...new Set(total.notices)] };
    const extraction = await propose(job, key, page);
    const { facts: proposals, notes } = extraction;
    const changes = await findChanges(job, key, extraction);
    const { supported, notices } = await verify(job, key, proposals);
    const admitted = proposals.filter((_, place) => supported[place]);
    const unchecked = await store(job, key, page, { ...extraction, facts: admitted }, changes);
    total.superseded += await reconcile(job, key, unchecked);
    total.read += page.memories.length;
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

function readPage({ scope, run }: Consolidation, key: string): Promise<Page | null> {
  return run.commit(`${key}/read`, async (writer) => {
    const page = await nextPage(writer, scope);
    await writer.journal.restOn(run.id, page?.memories ?? []);
    return page;
  });
}

async function propose({ run, chat }: Consolidation, key: string, { memories }: Page): Promise<Extraction> {
  const readings = readingsOf(memories);
  let done = 0;
  const extractions = await inParallel(run, readings, async (excerpts, place) => {
    const extraction = await extract(chat, `${key}/extract/${place}`, excerpts);
    await run.report({
      task: "Drawing facts and notes",
      done: ++done,
      total: readings.length,
      unit: "items",
    });
    return extraction;
  });
  return {
    facts: extractions.flatMap(({ facts }) => facts),
    notes: extractions.flatMap(({ notes }) => notes),
    judged: [...new Set(extractions.flatMap(({ judged }) => judged))],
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
    return changesAmong(
      chat,
      `${key}/changes/${place}`,
      [...earlier, ...notes.slice(0, place * NEW_AT_ONCE)],
      fresh,
    );
  });
  return changes.flat();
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
  { services, scope, run }: Consolidation,
  key: string,
  { from, to }: Page,
  { facts: admitted, notes, judged }: Extraction,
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
  const conflicts = await inParallel(run, chunksOf(pairs, PAIRS_AT_ONCE), (group, place) =>
    conflictsAmong(chat, `${key}/compare/${place}`, group),
  );
  return run.commit(`${key}/supersede`, async (writer) => {
    for (const { older, newer, reason } of conflicts.flat()) {
      await saveConflict(writer, scope, { older: older.id, by: newer.id, at: newer.at, reason });
    }
    await saveBookmark(writer, scope, { ...(await readBookmark(writer, scope)), unchecked: [] });
    return new Set(conflicts.flat().map(({ older }) => older.id)).size;
  });
}
