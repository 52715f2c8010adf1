import { BethinkError } from "../../core/errors.ts";
import type { Filter, Memory, Timestamp } from "../../core/memory.ts";
import type { Draft } from "../../memory/draft.ts";
import { LESSON, tallies } from "../../memory/retired-lessons.ts";
import type { Reader } from "../../store/database.ts";
import { FIRST_VOTES } from "./votes.ts";

/**
 * `written` by a person or an agent, `extracted` from attempts, or `transferred` from another environment.
 */
export type Origin = "written" | "extracted" | "transferred";

export type Change = "added" | "agreed" | "edited" | "doubted" | "pinned" | "unpinned";

export interface Lesson {
  /** The id of the lesson's first version, so it never changes. Operations accept any version's id. */
  id: string;
  scope: string;
  text: string;
  origin: Origin;
  votes: number;
  /** How many tasks succeeded with it, and how many failed. */
  helped: number;
  harmed: number;
  pinned: boolean;
  retiredAt: Timestamp | null;
  /** The ids of the attempts that support the lesson. */
  attempts: string[];
  /** Its versions, oldest first. */
  history: { id: string; at: Timestamp; change: Change; text: string; votes: number }[];
}

export interface Tally extends Pick<Lesson, "helped" | "harmed"> {
  /** Failures since the last success. */
  streak: number;
  /** The latest tasks that were counted, oldest first: whether each succeeded, by a digest of its wording. */
  tasks?: [digest: string, succeeded: boolean][];
}

export async function readLesson(reader: Reader, scope: string, id: string): Promise<Lesson> {
  const versions = await reader.versions(scope, id);
  const [first] = versions;
  const current = versions.at(-1);
  if (current?.kind !== LESSON) {
    throw new BethinkError(
      "not_found",
      `The scope ${JSON.stringify(scope)} has no lesson ${JSON.stringify(id)}.`,
    );
  }
  const attempts = new Set<string>();
  for (const version of versions) {
    for (const source of await reader.sources(scope, version.id)) attempts.add(source.id);
  }
  const tally = await reader.records.get<Tally>(tallies(scope), first.id);
  const { origin } = first.metadata;
  return {
    id: first.id,
    scope,
    text: current.text,
    origin: origin === "extracted" || origin === "transferred" ? origin : "written",
    votes: votesOf(current),
    helped: tally?.helped ?? 0,
    harmed: tally?.harmed ?? 0,
    pinned: current.pinned,
    retiredAt: current.retiredAt,
    attempts: [...attempts],
    history: versions.map((version, place) => ({
      id: version.id,
      at: version.at,
      change: changeBetween(versions[place - 1], version),
      text: version.text,
      votes: votesOf(version),
    })),
  };
}

export async function readLessons(reader: Reader, scope: string, ids: string[]): Promise<Lesson[]> {
  const lessons = new Map<string, Lesson>();
  for (const id of ids) {
    const lesson = await readLesson(reader, scope, id);
    lessons.set(lesson.id, lesson);
  }
  return [...lessons.values()];
}

/** The current version of each lesson: pinned ones first, and then by votes. */
export async function currentLessons(
  reader: Reader,
  scope: string,
  conditions: Pick<Filter, "retired" | "pinned" | "metadata"> = {},
): Promise<Memory[]> {
  const filter = { ...conditions, now: Date.now(), kind: [LESSON] };
  const lessons = await reader.list(scope, filter, { limit: Number.MAX_SAFE_INTEGER });
  return lessons.sort(
    (a, b) => Number(b.pinned) - Number(a.pinned) || votesOf(b) - votesOf(a) || (a.text < b.text ? -1 : 1),
  );
}

/** The current lessons that rest on any of these attempts, in the order of `currentLessons`. */
export async function lessonsTaughtBy(reader: Reader, scope: string, attempts: string[]): Promise<Memory[]> {
  const taught = new Set<string | undefined>();
  for (const attempt of attempts) {
    for (const { id } of await reader.derived(scope, attempt))
      taught.add((await reader.current(scope, id))?.id);
  }
  return taught.size === 0 ? [] : (await currentLessons(reader, scope)).filter(({ id }) => taught.has(id));
}

export async function listLessons(reader: Reader, scope: string, retired?: boolean): Promise<Lesson[]> {
  const ids = (await currentLessons(reader, scope, { retired })).map(({ id }) => id);
  return readLessons(reader, scope, ids);
}

/**
 * Builds a lesson's first or next version. A lesson is kept as long as any of its attempts is. A lesson with
 * no attempts never gains any, or forgetting them would delete what a person wrote.
 */
export function lessonDraft(
  { text, votes, origin }: Pick<Lesson, "text" | "votes" | "origin">,
  attempts: string[],
  previous?: Pick<Lesson, "attempts">,
): Draft {
  const cited = previous?.attempts.length === 0 ? [] : attempts;
  return {
    kind: LESSON,
    text,
    metadata: { origin, votes, general: origin !== "written" },
    sources: cited.map((id) => ({ id, shared: true })),
  };
}

function votesOf({ metadata: { votes } }: Memory): number {
  return typeof votes === "number" ? votes : FIRST_VOTES;
}

/** Infers the change by comparing versions, so that a change made with `remember` is also named correctly. */
function changeBetween(before: Memory | undefined, after: Memory): Change {
  if (before === undefined) return "added";
  if (before.pinned !== after.pinned && before.text === after.text)
    return after.pinned ? "pinned" : "unpinned";
  if (before.text === after.text && votesOf(before) !== votesOf(after)) {
    return votesOf(after) > votesOf(before) ? "agreed" : "doubted";
  }
  return "edited";
}
