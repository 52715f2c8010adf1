import { hexDigest } from "../../core/digest.ts";
import { localTimestamp } from "../../core/time.ts";
import { redact } from "../../memory/redact.ts";
import { tallies } from "../../memory/retired-lessons.ts";
import type { Database } from "../../store/database.ts";
import { type Outcome, taskKey } from "./attempts.ts";
import { type Lesson, readLesson, readLessons, type Tally } from "./lessons.ts";

/** Tasks fail for many reasons, so a lesson is not blamed for one or two. */
const LEAST_HARM = 3;
/** This many failures in a row retire a lesson whatever its past record, since a lesson can go stale. */
const LONGEST_STREAK = 8;
const TASKS_REMEMBERED = 100;
/** A task's digest is long enough to tell a lesson's tasks apart, and too short to identify its wording. */
const DIGEST_LENGTH = 6;

/** For each open store, the task that each lesson was last advised for. Advice is a read, so it stores nothing. */
const advisedFor = new WeakMap<Database, Map<string, string>>();

/** Lets a later report that names no task count for this one. */
export function noteAdvice(database: Database, task: string, lessons: Lesson[]): void {
  const tasks = advisedFor.get(database) ?? new Map<string, string>();
  for (const { scope, id } of lessons) tasks.set(`${id} ${scope}`, task);
  advisedFor.set(database, tasks);
}

/** Counts a task's outcome for or against each lesson that it used, and retires those that keep harming. */
export async function countOutcome(
  database: Database,
  scope: string,
  { lessons, outcome, task }: { lessons: string[]; outcome: Outcome; task?: string },
): Promise<Lesson[]> {
  const digests = new Map<string, string | undefined>();
  for (const { id } of await database.read((reader) => readLessons(reader, scope, lessons))) {
    const named = task ?? advisedFor.get(database)?.get(`${id} ${scope}`);
    digests.set(id, named && hexDigest(taskKey((await redact(named)).text), DIGEST_LENGTH));
  }
  return database.write([scope], async (writer) => {
    const counted: Lesson[] = [];
    for (const { id, pinned, retiredAt } of await readLessons(writer, scope, lessons)) {
      const before = await writer.records.get<Tally>(tallies(scope), id);
      const tally = updateTally(outcome === "success", digests.get(id), before);
      await writer.records.put(tallies(scope), id, tally, [id]);
      if (tally !== before && keepsHarming(tally) && !pinned && retiredAt === null) {
        await writer.setRetired(scope, id, localTimestamp(Date.now()));
      }
      counted.push(await readLesson(writer, scope, id));
    }
    return counted;
  });
}

/** A task that was counted before is counted only by its latest outcome. */
function updateTally(
  succeeded: boolean,
  task: string | undefined,
  tally: Tally = { helped: 0, harmed: 0, streak: 0 },
): Tally {
  const tasks = new Map(tally.tasks);
  const before = task === undefined ? undefined : tasks.get(task);
  if (before === succeeded) return tally;
  if (task !== undefined) tasks.set(task, succeeded);
  return {
    helped: tally.helped + Number(succeeded) - Number(before === true),
    harmed: tally.harmed + Number(!succeeded) - Number(before === false),
    streak: succeeded ? 0 : tally.streak + 1,
    tasks: [...tasks].slice(-TASKS_REMEMBERED),
  };
}

function keepsHarming({ helped, harmed, streak }: Tally): boolean {
  return streak >= LONGEST_STREAK || (streak > 0 && harmed >= LEAST_HARM && harmed > 2 * helped);
}
