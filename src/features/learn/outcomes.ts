import { localTimestamp } from "../../core/time.ts";
import type { Writer } from "../../store/database.ts";
import type { Outcome } from "./attempts.ts";
import { type Lesson, readLesson, readLessons, type Tally, tallies } from "./lessons.ts";

/** Tasks fail for many reasons, so a lesson is not blamed for one or two. */
const LEAST_HARM = 3;
/** This many failures in a row retire a lesson whatever its past record, since a lesson can go stale. */
const LONGEST_STREAK = 8;

/** Counts a task's outcome for or against each lesson that it used, and retires those that keep harming. */
export async function countOutcome(
  writer: Writer,
  scope: string,
  ids: string[],
  outcome: Outcome,
): Promise<Lesson[]> {
  const counted: Lesson[] = [];
  for (const { id, pinned, retiredAt } of await readLessons(writer, scope, ids)) {
    const tally = updateTally(outcome, await writer.records.get<Tally>(tallies(scope), id));
    await writer.records.put(tallies(scope), id, tally, [id]);
    if (keepsHarming(tally) && !pinned && retiredAt === null) {
      await writer.setRetired(scope, id, localTimestamp(Date.now()));
    }
    counted.push(await readLesson(writer, scope, id));
  }
  return counted;
}

function updateTally(
  outcome: Outcome,
  { helped, harmed, streak }: Tally = { helped: 0, harmed: 0, streak: 0 },
): Tally {
  return outcome === "success"
    ? { helped: helped + 1, harmed, streak: 0 }
    : { helped, harmed: harmed + 1, streak: streak + 1 };
}

function keepsHarming({ helped, harmed, streak }: Tally): boolean {
  return streak >= LONGEST_STREAK || (streak > 0 && harmed >= LEAST_HARM && harmed > 2 * helped);
}
