/** What a run needs in order to change a scope's lessons. */
import { localTimestamp } from "../../core/time.ts";
import { DEFAULTS, type Prepared, prepare } from "../../memory/draft.ts";
import type { MemoryServices } from "../../memory/services.ts";
import type { Run } from "../../runs/run.ts";
import type { Writer } from "../../store/database.ts";
import { type Lesson, lessonDraft, listLessons, type Origin } from "./lessons.ts";
import { type Proposal, revise, type VotedLesson } from "./votes.ts";

export interface LessonContext {
  run: Run;
  services: MemoryServices;
  scope: string;
  cap: number;
}

export interface Amendment {
  proposals: Proposal[];
  origin: Origin;
  /** The ids of the attempts that the model was shown. */
  attempts: string[];
  /** Runs in the same transaction, and is given the ids of the new lessons. */
  also?(writer: Writer, added: string[]): Promise<void>;
}

export type Effect = "added" | "edited" | "agreed" | "doubted" | "retired";

interface Revision {
  effect: Effect;
  row: Prepared;
}

/**
 * Applies proposals to the lessons as they now are, which a person may have changed since the model saw them.
 */
export async function amend(
  lessonContext: LessonContext,
  key: string,
  amendment: Amendment,
): Promise<Effect[]> {
  const { run, services, scope, cap } = lessonContext;
  const lessons = await services.database.read(async (reader) => [
    ...(await listLessons(reader, scope)),
    ...(await listLessons(reader, scope, true)),
  ]);
  const before = lessons.map(toVotedLesson);
  const revisions: Revision[] = [];
  for (const [place, after] of revise(before, amendment.proposals, cap).entries()) {
    const effect = classifyChange(before.at(place), after);
    if (effect)
      revisions.push({ effect, row: await nextVersion(lessonContext, amendment, after, lessons.at(place)) });
  }
  return run.commit(key, async (writer) => {
    const effects: Effect[] = [];
    for (const { effect, row } of revisions) if (await write(writer, run, effect, row)) effects.push(effect);
    const added = revisions.filter(({ effect }) => effect === "added").map(({ row }) => row.memory.id);
    await amendment.also?.(writer, added);
    return effects;
  });
}

function toVotedLesson({ id, text, votes, pinned, attempts, retiredAt }: Lesson): VotedLesson {
  return {
    id,
    text,
    pinned,
    votes: retiredAt ? 0 : Math.max(votes, 1),
    fixed: pinned || attempts.length === 0,
  };
}

function classifyChange(before: VotedLesson | undefined, after: VotedLesson): Effect | undefined {
  if (before === undefined) return "added";
  if (after.text !== before.text) return "edited";
  if (after.votes === before.votes) return undefined;
  return after.votes > before.votes ? "agreed" : after.votes === 0 ? "retired" : "doubted";
}

async function nextVersion(
  { services: { redacts, database }, scope }: LessonContext,
  { origin, attempts }: Amendment,
  after: VotedLesson,
  lesson: Lesson | undefined,
): Promise<Prepared> {
  const previous =
    lesson && (await database.read((reader) => reader.get(scope, lesson.history.at(-1)?.id ?? "")));
  // Attempts that count against a lesson are not recorded as its sources.
  const support = lesson && after.votes < lesson.votes ? [] : attempts;
  const draft = lessonDraft({ ...after, origin: lesson?.origin ?? origin }, support, lesson);
  const row = await prepare(scope, draft, { inherited: previous ?? DEFAULTS, redacts });
  row.memory.replaces = previous?.id ?? null;
  return row;
}

/** Writes a lesson's new version. Resolves to false, and writes nothing, if the lesson has just changed. */
async function write(writer: Writer, run: Run, effect: Effect, row: Prepared): Promise<boolean> {
  const { scope, id, replaces } = row.memory;
  const previous = replaces === null ? null : await writer.get(scope, replaces);
  if (previous === undefined || previous?.replacedBy || previous?.retiredAt) return false;
  await writer.insert(row, row.passages);
  await writer.journal.restOn(run.id, [row.memory]);
  if (effect === "retired") await writer.setRetired(scope, id, localTimestamp(Date.now()));
  return true;
}

export function countEffects(effects: Effect[]): Record<Effect, number> {
  const counts = { added: 0, edited: 0, agreed: 0, doubted: 0, retired: 0 };
  for (const effect of effects) counts[effect]++;
  return counts;
}

/** The lessons that a prompt is about to quote, kept in the journal so that a resume quotes the same. */
export function quotedLessons(
  { run, services, scope }: Omit<LessonContext, "cap">,
  key: string,
): Promise<Pick<Lesson, "id" | "text">[]> {
  return run.step(key, async () => {
    const lessons = await services.database.read((reader) => listLessons(reader, scope));
    await run.restOn(lessons);
    return lessons.map(({ id, text }) => ({ id, text }));
  });
}
