/** What a model is told before a conversation's first prompt: pinned memories, standing notes and lessons. */
import { LIMITS } from "../../core/limits.ts";
import type { Memory } from "../../core/memory.ts";
import { DAY } from "../../core/text/dates.ts";
import { counted, excerpt } from "../../core/text/phrases.ts";
import { plainWords } from "../../recall/choose.ts";
import { MAY_OUTDATE } from "../../recall/notes/link.ts";
import { KEPT } from "../../recall/notes/priority.ts";
import type { Database } from "../../store/database.ts";
import type { SearchIndex } from "../../store/search.ts";
import { chronologically, type Excerpt, keyOf, type Limits, lineOf, TextBudget, textOf } from "./excerpts.ts";
import { type QuotedNote, quoteNotes } from "./standing.ts";

/** With its frame, a brief of this size is about 700 tokens. */
export const USUAL_CHARACTERS = 2_680;
/** Pinned memories may make it this long. A coding agent takes 10,000 characters from a hook. */
const MOST_CHARACTERS = 8_000;
/** However much is pinned, notes get this much. */
const LEAST_FOR_NOTES = 1_000;
const LESSONS = { most: 8, characters: 300, share: 0.3 };
/** Only this many notes of the highest priority are considered. */
const CONSIDERED = 150;
/** With age, a note loses up to this share of its priority, and half of that in this time. */
const AGEING = { share: 0.25, halfLife: 120 * DAY };

const HEADINGS = {
  pinned: "Pinned:",
  notes: "The user said, oldest first (later overrides earlier):",
  lessons: "Lessons:",
};

export interface BriefRequest extends Limits {
  scopes: string[];
  /** The conversation whose own turns are left out. */
  thread?: string;
  /** In milliseconds. Memories that were first stored after it are left out, so that a conversation's brief stays the same. */
  startedAt: number;
  lessons: Pick<Memory, "id" | "text">[];
}

export interface Brief {
  text: string;
  /** What it holds, for the `except` of `relevant`: the id of each memory, with a span if only a part is quoted. */
  ids: string[];
}

export async function makeBrief(database: Database, briefing: BriefRequest): Promise<Brief> {
  const { scopes, characters, budget, ids } = briefing;
  const isLimited = characters !== undefined || budget !== undefined;
  const room = await TextBudget.within(isLimited ? briefing : { characters: MOST_CHARACTERS });
  const index = await database.search(scopes, { now: Date.now() });
  const line = (each: Excerpt): string => lineOf(each, { ids, scopes, ownVoice: true });

  const allPinned = await pinnedIn(database, index, briefing);
  const pinned = takeGroups(allPinned, room, HEADINGS.pinned, line);
  const leftOut = allPinned.filter(([each]) => !pinned.includes(each)).length;
  const overflow =
    leftOut > 0 ? [`${counted(leftOut, "more pinned memory does", "more pinned memories do")} not fit.`] : [];
  const pinnedLines = [...pinned.sort(chronologically).map(line), ...(room.take(overflow) ? overflow : [])];
  if (!isLimited)
    room.narrow(Math.max(USUAL_CHARACTERS - (MOST_CHARACTERS - room.characters), LEAST_FOR_NOTES));

  const lessons = takeLessons(
    briefing.lessons.filter(({ id }) => !pinned.some(({ memory }) => memory.id === id)),
    room,
  );
  const standing = (await standingIn(database, index, briefing)).map((group) =>
    group.filter((each) => !pinned.some(({ memory }) => memory.id === each.memory.id)),
  );
  const notes = takeGroups(standing, room, HEADINGS.notes, line).sort(chronologically);

  const sections = [
    [HEADINGS.pinned, ...pinnedLines],
    [HEADINGS.notes, ...notes.map(line)],
    [HEADINGS.lessons, ...lessons.map(lessonLine)],
  ];
  return {
    text: sections
      .filter((section) => section.length > 1)
      .flat()
      .join("\n"),
    ids: [...[...pinned, ...notes].map(keyOf), ...lessons.map(({ id }) => id)],
  };
}

/** Each pinned memory, newest first, with the user's statements that outdate it. */
async function pinnedIn(
  database: Database,
  index: SearchIndex,
  briefing: BriefRequest,
): Promise<Excerpt[][]> {
  const memories: Memory[] = [];
  for (const scope of briefing.scopes) {
    const filter = { now: Date.now(), pinned: true };
    memories.push(...(await database.read((reader) => reader.list(scope, filter, { limit: LIMITS.rules }))));
  }
  if (memories.length === 0) return [];
  const entries = await index.notes.inMemories(await index.keys(memories.map(({ id }) => id)));
  const notes = await quoteNotes(database, briefing.scopes, index, entries);
  return memories
    .filter((memory) => wasThereAtTheStart(memory, briefing))
    .map((memory) => {
      const own = notes.filter((note) => note.memory.id === memory.id);
      const successors = own.flatMap(({ outdated, successor }) =>
        outdated && successor && mayEnter(successor) ? successor : [],
      );
      const source = own.find(({ source }) => source === "assistant")?.source;
      return [
        { memory, span: { start: 0, end: memory.text.length }, source, outdated: successors.length > 0 },
        ...successors,
      ];
    });
}

/** The notes that may enter, best first, each with the later one that may outdate it. */
async function standingIn(
  database: Database,
  index: SearchIndex,
  briefing: BriefRequest,
): Promise<Excerpt[][]> {
  const entries = (await index.notes.byPriority(CONSIDERED)).filter(({ priority }) => priority > 0);
  const notes = await quoteNotes(database, briefing.scopes, index, entries);
  const worth = ({ note, successor }: QuotedNote): number => {
    if (note.priority === KEPT) return KEPT;
    const freshness = 1 / (1 + Math.max(briefing.startedAt - note.time, 0) / AGEING.halfLife);
    return note.priority * (1 - AGEING.share * (1 - freshness)) * (1 - (successor?.probability ?? 0));
  };
  return notes
    .filter(({ memory }) => wasThereAtTheStart(memory, briefing) && memory.thread !== briefing.thread)
    .sort((a, b) => worth(b) - worth(a))
    .map((each) => {
      const { successor, outdated } = each;
      const later =
        successor && successor.probability >= MAY_OUTDATE && mayEnter(successor) ? [successor] : [];
      if (outdated) return each.note.status === "kept" ? [each, ...later] : later;
      return [each, ...later.filter(({ memory }) => wasThereAtTheStart(memory, briefing))];
    });
}

function mayEnter({ note: { source, status } }: QuotedNote): boolean {
  return status === "kept" || (source === "user" && status !== "dropped");
}

/** A new version counts at once, as the one that it replaces is gone from the brief. An edited chat message does not. */
function wasThereAtTheStart(
  { storedAt, replaces, kind, pinned }: Memory,
  { startedAt }: BriefRequest,
): boolean {
  return (replaces !== null && (pinned || kind !== "message")) || Date.parse(storedAt) <= startedAt;
}

/** Takes each group that fits, whole or not at all. Words that are there already are not repeated. */
function takeGroups(
  groups: Excerpt[][],
  room: TextBudget,
  heading: string,
  line: (each: Excerpt) => string,
): Excerpt[] {
  const taken = new Map<string, Excerpt>();
  const wording = (each: Excerpt): string => plainWords(textOf(each)).join(" ");
  for (const group of groups) {
    const fresh = group.filter((each) => !taken.has(wording(each)));
    if (fresh.length === 0 || !room.take([...(taken.size === 0 ? [heading] : []), ...fresh.map(line)]))
      continue;
    for (const each of fresh) taken.set(wording(each), each);
  }
  return [...taken.values()];
}

function takeLessons(lessons: BriefRequest["lessons"], room: TextBudget): BriefRequest["lessons"] {
  const least = room.characters * (1 - LESSONS.share);
  const taken: BriefRequest["lessons"] = [];
  for (const lesson of lessons.slice(0, LESSONS.most)) {
    const lines = [...(taken.length === 0 ? [HEADINGS.lessons] : []), lessonLine(lesson)];
    if (room.characters >= least && room.take(lines)) taken.push(lesson);
  }
  return taken;
}

function lessonLine({ text }: Pick<Memory, "text">): string {
  return `- ${excerpt(text.replace(/\s+/g, " ").trim(), LESSONS.characters)}`;
}
