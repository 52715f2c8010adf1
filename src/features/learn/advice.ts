import type { Filter } from "../../core/memory.ts";
import { asData } from "../../core/prompt.ts";
import { listItem } from "../../core/text/markdown.ts";
import { loadTokenCounter } from "../../core/text/tokens.ts";
import { localTimestamp } from "../../core/time.ts";
import { LESSON } from "../../memory/retired-lessons.ts";
import { search } from "../../memory/search.ts";
import type { MemoryServices } from "../../memory/services.ts";
import { CLEAR_MATCH, type Effort, type RecallItem } from "../../recall/types.ts";
import { ATTEMPT, type Attempt, attemptOf, retold } from "./attempts.ts";
import { bearsOn } from "./bearing.ts";
import { currentLessons, type Lesson, lessonsTaughtBy, readLessons } from "./lessons.ts";

const ATTEMPT_CHARACTERS = 2_000;
/** How many passages to fetch for each attempt wanted, since several hits may be of one long attempt. */
const PASSAGES_EACH = 3;
/** An attempt that is this relevant brings its lessons. */
const SAME_KIND_OF_TASK = 0.5;

export interface AdviceRequest {
  task: string;
  /** The most lessons to return, and the most attempts. */
  lessons: number;
  attempts: number;
  budget: number;
  effort: Exclude<Effort, "deep">;
  /** Set if all the scope's tasks are of one kind, as in an environment. All its experience is then relevant. */
  oneKindOfTask: boolean;
}

export interface Advice {
  /** Pinned lessons, then those that match the task, then those that similar attempts taught. */
  lessons: Lesson[];
  /** The most similar first. */
  attempts: Attempt[];
  /** The lessons and attempts as text for a prompt, within the budget. Long attempts are shortened. */
  context: string;
  notices: string[];
}

/** Finds the lessons and past attempts that are relevant to a task. Lessons fill the budget first. */
export async function advise(
  services: MemoryServices,
  scope: string,
  request: AdviceRequest,
): Promise<Advice> {
  const { task, effort, budget, oneKindOfTask } = request;
  const wanted = oneKindOfTask ? {} : { minRelevance: CLEAR_MATCH, accepts: bearsOn(task) };
  const notices = new Set<string>();

  async function closest(kind: string, limit: number): Promise<RecallItem[]> {
    if (limit === 0) return [];
    const filter: Filter = { now: Date.now(), kind: [kind] };
    const now = localTimestamp(filter.now);
    const asked = { query: task, limit, budget: Infinity, effort, now, explain: false, ...wanted };
    const found = await search(services, [scope], filter, asked);
    for (const notice of found.notices) notices.add(notice);
    return found.items;
  }

  const relevant = await closest(LESSON, request.lessons);
  const similar = await closest(ATTEMPT, request.attempts * PASSAGES_EACH);
  const candidates = await services.database.read(async (reader) => {
    const pinned = await currentLessons(reader, scope, { pinned: true });
    // A lesson need share no word with a task to apply to it.
    const further = oneKindOfTask
      ? await currentLessons(reader, scope, { metadata: { general: true } })
      : await lessonsTaughtBy(
          reader,
          scope,
          idsOf(similar.filter(({ relevance }) => relevance >= SAME_KIND_OF_TASK)),
        );
    const ids = idsOf([...pinned, ...relevant, ...further]);
    const attempts = await Promise.all(
      idsOf(similar)
        .slice(0, request.attempts)
        .map((id) => reader.get(scope, id)),
    );
    return {
      lessons: await readLessons(reader, scope, ids.slice(0, request.lessons)),
      attempts: attempts.flatMap((memory) => (memory ? attemptOf(memory) : [])),
    };
  });

  const lessons = await takeWithinBudget(candidates.lessons, budget, (taken) => formatContext(taken, []));
  const attempts = await takeWithinBudget(candidates.attempts, budget, (taken) =>
    formatContext(lessons, taken),
  );
  return { lessons, attempts, context: formatContext(lessons, attempts), notices: [...notices] };
}

function idsOf(items: { id: string }[]): string[] {
  return [...new Set(items.map(({ id }) => id))];
}

function formatContext(lessons: Lesson[], attempts: Attempt[]): string {
  const list = lessons.map(({ text }) => listItem(text)).join("\n");
  return [
    ...(lessons.length > 0 ? [asData("lessons", list)] : []),
    ...attempts.map((attempt) => asData("attempt", retold(attempt, ATTEMPT_CHARACTERS))),
  ].join("\n");
}

/** Takes items in order within the budget. An item that is too large is skipped, and later ones are tried. */
async function takeWithinBudget<Item>(
  items: Item[],
  budget: number,
  textOf: (taken: Item[]) => string,
): Promise<Item[]> {
  if (await fits(textOf(items), budget)) return items;
  const taken: Item[] = [];
  for (const item of items) if (await fits(textOf([...taken, item]), budget)) taken.push(item);
  return taken;
}

/** A token is at least one byte, so a short text is accepted without loading the tokenizer. */
async function fits(text: string, budget: number): Promise<boolean> {
  return Buffer.byteLength(text) <= budget || (await loadTokenCounter())(text) <= budget;
}
