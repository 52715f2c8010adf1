/** A fold's memory, which is built from the fold's training attempts alone and is never stored. */
import { BethinkError } from "../../../core/errors.ts";
import type { MemoryServices } from "../../../memory/services.ts";
import type { Chat } from "../../../runs/chat.ts";
import { unlessRefused } from "../../../runs/refusals.ts";
import { type AdviceRequest, advise } from "../advice.ts";
import { type Attempt, attemptDraft, taskKey } from "../attempts.ts";
import { comparisonsOf } from "../comparisons.ts";
import { lessonDraft } from "../lessons.ts";
import { propose } from "../propose.ts";
import { type OpenScratch, stock } from "../scratch.ts";
import { FIRST_VOTES, revise, type VotedLesson } from "../votes.ts";
import type { Condition } from "./results.ts";

const SCOPE = "fold";
const EXAMPLES = 6;
const HEADING = "From your experience with other tasks:";

/** Extracts lessons as `learn extract` does, starting from only the `inherited` lessons. */
export async function extractAfresh(
  chat: Chat,
  key: string,
  training: Attempt[],
  { inherited, cap }: { inherited: string[]; cap: number },
): Promise<VotedLesson[]> {
  let all: VotedLesson[] = inherited.map((text) => ({ text, votes: FIRST_VOTES }));
  for (const [place, comparison] of comparisonsOf(training).entries()) {
    const named = all.map((lesson, id) => ({ ...lesson, id: String(id) }));
    const lessons = named.filter(({ votes }) => votes > 0);
    const step = `${key}/${place}`;
    const proposed = await unlessRefused(chat.steps, step, () =>
      propose(chat, step, comparison, { lessons, cap }),
    );
    if ("value" in proposed) all = revise(named, proposed.value, cap);
  }
  return all
    .filter(({ votes }) => votes > 0)
    .map(({ text, votes }) => ({ text, votes }))
    .sort((a, b) => b.votes - a.votes);
}

export type ExperiencePrompt = (task: string, condition: Condition) => Promise<string>;

/**
 * Returns a function that briefs an actor. It calls `advise`, as a user's own agent would, on a scratch store
 * that holds only this fold's lessons and successes.
 */
export function briefer(
  { lessons, training }: { lessons: VotedLesson[]; training: Attempt[] },
  { budget, effort, openScratch }: Pick<AdviceRequest, "budget" | "effort"> & { openScratch: OpenScratch },
): ExperiencePrompt {
  let filling: Promise<MemoryServices> | undefined;

  async function fill(): Promise<MemoryServices> {
    const scratch = await openScratch(effort);
    const successes = training.filter(({ outcome }) => outcome === "success");
    const oneEach = new Map(successes.map((success) => [taskKey(success.task), success]));
    await stock(scratch, SCOPE, [
      ...[...oneEach.values()].map((success) => attemptDraft(success)),
      ...lessons.map((lesson) => lessonDraft({ ...lesson, origin: "extracted" }, [])),
    ]);
    return scratch;
  }

  return async (task, condition) => {
    if (condition === "none") return "";
    filling ??= fill();
    const { context, notices } = await advise(await filling, SCOPE, {
      task,
      lessons: condition === "examples" ? 0 : lessons.length,
      attempts: condition === "lessons" ? 0 : EXAMPLES,
      budget,
      effort,
      oneKindOfTask: true,
    });
    // A notice means that the lookup was degraded, so the result would not measure the stated effort.
    if (notices.length > 0) throw new BethinkError("unavailable", notices.join(" "));
    return context && `${HEADING}\n${context}`;
  };
}
