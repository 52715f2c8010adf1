/** Stores the attempts and lessons that a user's own agent writes. None of this needs a chat model. */

import { alikeTo } from "../../core/text/alike.ts";
import type { Draft } from "../../memory/draft.ts";
import { redactFor } from "../../memory/redact.ts";
import { type Receipt, remember } from "../../memory/remember.ts";
import type { MemoryServices } from "../../memory/services.ts";
import { ATTEMPT, type AttemptDetails, attemptDraft, noSuchAttempt } from "./attempts.ts";
import { currentLessons, type Lesson, lessonDraft, readLesson } from "./lessons.ts";
import { FIRST_VOTES } from "./votes.ts";

export interface AttemptReceipt extends Pick<Receipt, "id" | "scope" | "status" | "redacted" | "notices"> {
  /** The current state of the lesson that was given with the attempt. */
  lesson: Lesson | null;
}

export async function recordAttempt(
  services: MemoryServices,
  scope: string,
  {
    lesson,
    at,
    ref,
    sources,
    ...details
  }: AttemptDetails & Pick<Draft, "at" | "ref" | "sources"> & { lesson?: string },
): Promise<AttemptReceipt> {
  const draft = { ...attemptDraft(details), at, ref, sources };
  const { id, status, redacted, notices } = await remember(services, scope, draft);
  const learned = lesson === undefined ? null : await addLesson(services, scope, lesson, { attempts: [id] });
  return { id, scope, status, redacted, notices, lesson: learned };
}

/** A lesson that is known already gains a vote, unless it cites only what it cited before. A retired one is returned as it is. */
export async function addLesson(
  services: MemoryServices,
  scope: string,
  text: string,
  { attempts = [], pinned }: { attempts?: string[]; pinned?: boolean },
): Promise<Lesson> {
  // Stored lessons are redacted, so the new one is compared in that form.
  const isAlike = alikeTo(await redactFor(services, text));
  const duplicate = await services.database.read(async (reader) => {
    for (const id of attempts) {
      if ((await reader.get(scope, id))?.kind !== ATTEMPT) throw noSuchAttempt(id);
    }
    const known = (await currentLessons(reader, scope)).find(isAlike);
    return known && readLesson(reader, scope, known.id);
  });
  const isRepeat = attempts.length > 0 && attempts.every((id) => duplicate?.attempts.includes(id));
  const standing = duplicate
    ? { ...duplicate, votes: duplicate.votes + Number(!isRepeat) }
    : { text, votes: FIRST_VOTES, origin: "written" as const };
  if (duplicate && isRepeat && !pinned) return duplicate;
  const draft = { ...lessonDraft(standing, attempts, duplicate), pinned, replaces: duplicate?.id };
  const { id } = await remember(services, scope, draft);
  return services.database.read((reader) => readLesson(reader, scope, id));
}

export async function editLesson(
  services: MemoryServices,
  scope: string,
  id: string,
  changes: { text?: string; pinned?: boolean },
): Promise<Lesson> {
  const read = (): Promise<Lesson> => services.database.read((reader) => readLesson(reader, scope, id));
  const lesson = await read();
  const { text = lesson.text, pinned = lesson.pinned } = changes;
  if (text === lesson.text && pinned === lesson.pinned) return lesson;
  await remember(services, scope, { text, pinned, replaces: id });
  return read();
}
