import type { Memory } from "../core/memory.ts";
import { alikeTo } from "../core/text/alike.ts";
import type { Database } from "../store/database.ts";
import type { RecordCollection } from "../store/records.ts";

export const LESSON = "lesson";
export const STAYS_RETIRED = "This lesson was retired, and stays so. `unretire` brings it back.";

/** How often each lesson helped and harmed, by its id. */
export function tallies(scope: string): RecordCollection {
  return { scope, collection: "lesson-tallies" };
}

/** Finds the retired lesson that a new memory repeats. Storing it again would bring it back with its harm reset. */
export async function findRetiredLesson(
  database: Database,
  { scope, kind, text }: Pick<Memory, "scope" | "kind" | "text">,
): Promise<Memory | undefined> {
  if (kind !== LESSON) return undefined;
  const filter = { now: Date.now(), kind: [LESSON], retired: true };
  const retired = await database.read((reader) =>
    reader.list(scope, filter, { limit: Number.MAX_SAFE_INTEGER }),
  );
  return retired.find(alikeTo(text));
}
