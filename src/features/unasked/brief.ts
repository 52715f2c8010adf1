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
import type { HandedItem } from "./handovers.ts";
import { type QuotedNote, quoteNotes } from "./standing.ts";
import { type Withholds, withoutWithheld } from "./withheld.ts";

/** With its frame, a brief of this size is about 700 tokens. */
export const USUAL_CHARACTERS = 2_680;
/**
 * Pinned memories can extend a brief to this length. A coding agent accepts 10,000 characters from a hook.
 */
const MOST_CHARACTERS = 8_000;
/** However much is pinned, notes get this much. */
const LEAST_FOR_NOTES = 1_000;
const LESSONS = { most: 8, characters: 300, share: 0.3 };
/** Only this many notes of the highest priority are considered. */
const CONSIDERED = 150;
/** A note loses up to `share` of its priority with age, and half of that after `halfLife`. */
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
  withholds: Withholds;
}

export interface Brief {
  text: string;
  /**
   * The keys of the brief's contents, for `relevant`'s `except`: memory ids, with a span for a partial quote.
   */
  ids: string[];
  /** The memories that it quotes, each with the reason why. */
  items: HandedItem[];
}

export async function makeBrief(database: Database, request: BriefRequest): Promise<Brief> {
  const { scopes, characters, budget, ids, withholds } = request;
  const isLimited = characters !== undefined || budget !== undefined;
  const textBudget = await TextBudget.within(isLimited ? request : { characters: MOST_CHARACTERS });
  const index = await database.search(scopes, { now: Date.now() });
  const line = (each: Excerpt): string => lineOf(each, { ids, scopes, ownVoice: true });

  const wanted = (groups: Excerpt[][]): Excerpt[][] =>
    groups.map((group) => withoutWithheld(group, withholds)).filter((group) => group.length > 0);

  const allPinned = wanted(await findPinned(database, index, request));
  const pinned = takeGroups(allPinned, textBudget, HEADINGS.pinned, line);
  const leftOut = allPinned.filter(([each]) => !pinned.includes(each)).length;
  const overflow =
    leftOut > 0 ? [`${counted(leftOut, "more pinned memory does", "more pinned memories do")} not fit.`] : [];
  const pinnedLines = [
    ...pinned.sort(chronologically).map(line),
    ...(textBudget.take(overflow) ? overflow : []),
  ];
  if (!isLimited)
    textBudget.narrow(
      Math.max(USUAL_CHARACTERS - (MOST_CHARACTERS - textBudget.characters), LEAST_FOR_NOTES),
    );

  const lessons = takeLessons(
    request.lessons.filter(
      (lesson) => !withholds(lesson, lesson.text) && !pinned.some(({ memory }) => memory.id === lesson.id),
    ),
    textBudget,
  );
  const standing = wanted(await findStandingNotes(database, index, request)).map((group) =>
    group.filter((each) => !pinned.some(({ memory }) => memory.id === each.memory.id)),
  );
  const notes = takeGroups(standing, textBudget, HEADINGS.notes, line).sort(chronologically);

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
    items: [
      ...pinned.map(({ memory: { id, pinned } }): HandedItem => ({ id, reason: pinned ? "pinned" : "note" })),
      ...notes.map(({ memory: { id } }): HandedItem => ({ id, reason: "note" })),
      ...lessons.map(({ id }): HandedItem => ({ id, reason: "lesson" })),
    ],
  };
}

/** Each pinned memory, newest first, with the user's statements that outdate it. */
async function findPinned(
  database: Database,
  index: SearchIndex,
  request: BriefRequest,
): Promise<Excerpt[][]> {
  const memories: Memory[] = [];
  for (const scope of request.scopes) {
    const filter = { now: Date.now(), pinned: true };
    memories.push(...(await database.read((reader) => reader.list(scope, filter, { limit: LIMITS.rules }))));
  }
  if (memories.length === 0) return [];
  const entries = await index.notes.inMemories(await index.keys(memories.map(({ id }) => id)));
  const notes = await quoteNotes(database, request.scopes, index, entries);
  return memories
    .filter((memory) => wasThereAtTheStart(memory, request))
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
async function findStandingNotes(
  database: Database,
  index: SearchIndex,
  request: BriefRequest,
): Promise<Excerpt[][]> {
  const entries = (await index.notes.byPriority(CONSIDERED)).filter(({ priority }) => priority > 0);
  const notes = await quoteNotes(database, request.scopes, index, entries);
  const worth = ({ note, successor }: QuotedNote): number => {
    if (note.priority === KEPT) return KEPT;
    const freshness = 1 / (1 + Math.max(request.startedAt - note.time, 0) / AGEING.halfLife);
    return note.priority * (1 - AGEING.share * (1 - freshness)) * (1 - (successor?.probability ?? 0));
  };
  return notes
    .filter(({ memory }) => wasThereAtTheStart(memory, request) && memory.thread !== request.thread)
    .sort((a, b) => worth(b) - worth(a))
    .map((each) => {
      const { successor, outdated } = each;
      const later =
        successor && successor.probability >= MAY_OUTDATE && mayEnter(successor) ? [successor] : [];
      if (outdated) return each.note.status === "kept" ? [each, ...later] : later;
      return [each, ...later.filter(({ memory }) => wasThereAtTheStart(memory, request))];
    });
}

function mayEnter({ note: { source, status } }: QuotedNote): boolean {
  return status === "kept" || (source === "user" && status !== "dropped");
}

/**
 * Whether a memory counts as stored by the conversation's start. A new version always does, since the version
 * that it replaces has left the brief. Edited chat messages that are not pinned are the exception.
 */
function wasThereAtTheStart(
  { storedAt, replaces, kind, pinned }: Memory,
  { startedAt }: BriefRequest,
): boolean {
  return (replaces !== null && (pinned || kind !== "message")) || Date.parse(storedAt) <= startedAt;
}

/** Takes each group that fits the budget whole, skipping excerpts whose wording was already taken. */
function takeGroups(
  groups: Excerpt[][],
  textBudget: TextBudget,
  heading: string,
  line: (each: Excerpt) => string,
): Excerpt[] {
  const taken = new Map<string, Excerpt>();
  const wording = (each: Excerpt): string => plainWords(textOf(each)).join(" ");
  for (const group of groups) {
    const fresh = group.filter((each) => !taken.has(wording(each)));
    if (fresh.length === 0 || !textBudget.take([...(taken.size === 0 ? [heading] : []), ...fresh.map(line)]))
      continue;
    for (const each of fresh) taken.set(wording(each), each);
  }
  return [...taken.values()];
}

function takeLessons(lessons: BriefRequest["lessons"], textBudget: TextBudget): BriefRequest["lessons"] {
  const least = textBudget.characters * (1 - LESSONS.share);
  const taken: BriefRequest["lessons"] = [];
  for (const lesson of lessons.slice(0, LESSONS.most)) {
    const lines = [...(taken.length === 0 ? [HEADINGS.lessons] : []), lessonLine(lesson)];
    if (textBudget.characters >= least && textBudget.take(lines)) taken.push(lesson);
  }
  return taken;
}

function lessonLine({ text }: Pick<Memory, "text">): string {
  return `- ${excerpt(text.replace(/\s+/g, " ").trim(), LESSONS.characters)}`;
}
