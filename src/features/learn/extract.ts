import { BethinkError } from "../../core/errors.ts";
import type { Chat } from "../../runs/chat.ts";
import { unlessRefused } from "../../runs/refusals.ts";
import type { RecordCollection } from "../../store/records.ts";
import { amend, countEffects, type Effect, type LessonContext, quotedLessons } from "./amendments.ts";
import { allAttempts } from "./attempts.ts";
import { type Comparison, comparisonsOf, markOf } from "./comparisons.ts";
import { type Lesson, listLessons } from "./lessons.ts";
import { propose } from "./propose.ts";

export interface Extracted extends Record<Effect, number> {
  scope: string;
  /** How many times the model was shown attempts. 0 when all had been read before. */
  comparisons: number;
  /** Why each comparison that the model refused, or found too long, was not made. Its attempts stay unread. */
  refused: string[];
  lessons: Lesson[];
}

/** Draws lessons from the attempts of a scope that no extraction has read yet. */
export async function extract(lessonContext: LessonContext, chat: Chat): Promise<Extracted> {
  const { run, services, scope, cap } = lessonContext;
  const comparisons = await run.step("comparisons", () => findUnreadComparisons(lessonContext));
  const effects: Effect[] = [];
  const refused: string[] = [];
  for (const [place, comparison] of comparisons.entries()) {
    const key = `comparison/${place}`;
    const compare = (): Promise<Effect[]> =>
      run.step(key, async () => {
        const lessons = await quotedLessons(lessonContext, `${key}/lessons`);
        return amend(lessonContext, `${key}/amend`, {
          proposals: await propose(chat, `${key}/propose`, comparison, { lessons, cap }),
          origin: "extracted",
          attempts: comparison.attempts.map(({ id }) => id),
          async also({ records }) {
            for (const attempt of comparison.attempts) {
              await records.put(readMarksCollection(scope), markOf(comparison.kind, attempt), true, [
                attempt.id,
              ]);
            }
          },
        });
      });
    const outcome = await unlessRefused(run, key, compare);
    if ("value" in outcome) effects.push(...outcome.value);
    else refused.push(outcome.refusal.message);
    await run.report({ task: "Extracting", done: place + 1, total: comparisons.length, unit: "items" });
  }
  const lessons = await services.database.read((reader) => listLessons(reader, scope));
  await run.restOn(lessons);
  return { scope, comparisons: comparisons.length, ...countEffects(effects), refused, lessons };
}

async function findUnreadComparisons({ run, services, scope }: LessonContext): Promise<Comparison[]> {
  const comparisons = await services.database.read(async (reader) => {
    const attempts = await allAttempts(reader, scope);
    if (attempts.length === 0) {
      const fix = "`bethink learn gather` or `bethink learn record` makes them.";
      throw new BethinkError("not_found", `The scope ${JSON.stringify(scope)} has no attempts. ${fix}`);
    }
    const read = await reader.records.list(readMarksCollection(scope));
    return comparisonsOf(attempts, new Set(read.map(({ key }) => key)));
  });
  await run.restOn(comparisons.flatMap(({ attempts }) => attempts));
  return comparisons;
}

function readMarksCollection(scope: string): RecordCollection {
  return { scope, collection: "attempts-read" };
}
