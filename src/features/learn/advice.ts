import type { Filter } from "../../core/memory.ts";
import { asData } from "../../core/prompt.ts";
import { listItem } from "../../core/text/markdown.ts";
import { loadTokenCounter } from "../../core/text/tokens.ts";
import { localTimestamp } from "../../core/time.ts";
import { search } from "../../memory/search.ts";
import type { MemoryServices } from "../../memory/services.ts";
import type { Effort } from "../../recall/types.ts";
import { ATTEMPT, type Attempt, attemptOf, retold } from "./attempts.ts";
import { currentLessons, LESSON, type Lesson, readLessons } from "./lessons.ts";

const ATTEMPT_CHARACTERS = 2_000;
/** A long attempt is several passages, which may all be found. */
const PASSAGES_EACH = 3;

export interface AdviceRequest {
  task: string;
  /** At most so many of each. */
  lessons: number;
  attempts: number;
  budget: number;
  effort: Exclude<Effort, "deep">;
}

export interface Advice {
  /** Pinned lessons, then those that bear on the task, then general ones. */
  lessons: Lesson[];
  /** The most similar first. */
  attempts: Attempt[];
  /** The same as prompt-ready text, within the budget. Long attempts are shortened in it. */
  context: string;
  notices: string[];
}

/** What experience has to say about a task. Lessons have the first claim on the budget. */
export async function advise(
  services: MemoryServices,
  scope: string,
  request: AdviceRequest,
): Promise<Advice> {
  const { task, effort, budget } = request;
  const notices = new Set<string>();

  async function closest(kind: string, limit: number): Promise<string[]> {
    if (limit === 0) return [];
    const filter: Filter = { now: Date.now(), kind: [kind] };
    const now = localTimestamp(filter.now);
    const asked = { query: task, limit, budget: Infinity, effort, now, explain: false };
    const found = await search(services, [scope], filter, asked);
    for (const notice of found.notices) notices.add(notice);
    return [...new Set(found.items.map(({ id }) => id))];
  }

  const bearing = await closest(LESSON, request.lessons);
  const similar = await closest(ATTEMPT, request.attempts * PASSAGES_EACH);
  const candidates = await services.database.read(async (reader) => {
    const pinned = await currentLessons(reader, scope, { pinned: true });
    // A general lesson need share no word with a task to apply to it.
    const general = await currentLessons(reader, scope, { metadata: { general: true } });
    const ids = new Set([...pinned.map(({ id }) => id), ...bearing, ...general.map(({ id }) => id)]);
    const attempts = await Promise.all(similar.slice(0, request.attempts).map((id) => reader.get(scope, id)));
    return {
      lessons: await readLessons(reader, scope, [...ids].slice(0, request.lessons)),
      attempts: attempts.flatMap((memory) => (memory ? attemptOf(memory) : [])),
    };
  });

  const lessons = await thoseThatFit(candidates.lessons, budget, (taken) => contextOf(taken, []));
  const attempts = await thoseThatFit(candidates.attempts, budget, (taken) => contextOf(lessons, taken));
  return { lessons, attempts, context: contextOf(lessons, attempts), notices: [...notices] };
}

function contextOf(lessons: Lesson[], attempts: Attempt[]): string {
  const list = lessons.map(({ text }) => listItem(text)).join("\n");
  return [
    ...(lessons.length > 0 ? [asData("lessons", list)] : []),
    ...attempts.map((attempt) => asData("attempt", retold(attempt, ATTEMPT_CHARACTERS))),
  ].join("\n");
}

/** One that is too large is passed over for the smaller ones after it. */
async function thoseThatFit<Item>(
  items: Item[],
  budget: number,
  textOf: (taken: Item[]) => string,
): Promise<Item[]> {
  if (await fits(textOf(items), budget)) return items;
  const taken: Item[] = [];
  for (const item of items) if (await fits(textOf([...taken, item]), budget)) taken.push(item);
  return taken;
}

/** No token is less than a byte, which spares a short text the loading of the tokenizer. */
async function fits(text: string, budget: number): Promise<boolean> {
  return Buffer.byteLength(text) <= budget || (await loadTokenCounter())(text) <= budget;
}
