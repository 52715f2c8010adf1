/** How a model's proposals change a list of lessons. Nothing here reads or writes. */
import { alikeTo } from "./alike.ts";

export const FIRST_VOTES = 2;
export const MOST_PROPOSALS = 4;
const REMOVAL_OVER_CAP = 3;

export type Proposal<Id = string> =
  { op: "add"; text: string } | { op: "edit"; id: Id; text: string } | { op: "agree" | "remove"; id: Id };

/** A lesson as the vote sees it. With no votes it is retired. */
export interface VotedLesson {
  /** Undefined until it is stored. */
  id?: string;
  text: string;
  votes: number;
  /** A person's own words, which a model may vote on but not change. */
  fixed?: boolean;
  /** A model may not retire it. */
  pinned?: boolean;
}

/** The whole list after the first few proposals: the same lessons in the same places, and then any new ones. */
export function revise(lessons: VotedLesson[], proposals: Proposal[], cap: number): VotedLesson[] {
  const revised = lessons.map((lesson) => ({ ...lesson }));
  const removal = lessons.filter(({ votes }) => votes > 0).length > cap ? REMOVAL_OVER_CAP : 1;
  const voted = new Set<VotedLesson>();

  /** One reply has one say on each lesson, and none on one that is retired. */
  function vote(lesson: VotedLesson | undefined, votes: number): boolean {
    if (!lesson || lesson.votes === 0 || voted.has(lesson)) return false;
    lesson.votes = Math.max(lesson.votes + votes, lesson.pinned ? 1 : 0);
    voted.add(lesson);
    return true;
  }

  function twinOf(text: string, except?: VotedLesson): VotedLesson | undefined {
    const twins = revised.filter((lesson) => lesson !== except).filter(alikeTo(text));
    return twins.find(({ votes }) => votes > 0) ?? twins.at(0);
  }

  function add(text: string): void {
    const twin = twinOf(text);
    if (twin) return void vote(twin, 1);
    const lesson = { text, votes: FIRST_VOTES };
    revised.push(lesson);
    voted.add(lesson);
  }

  function edit(lesson: VotedLesson | undefined, text: string): void {
    if (!lesson || !vote(lesson, 1) || lesson.fixed) return;
    const twin = twinOf(text, lesson);
    if (!twin) lesson.text = text;
    else if (twin.votes > 0) [twin.votes, lesson.votes] = [twin.votes + lesson.votes, 0];
  }

  const withId = (id: string): VotedLesson | undefined => revised.find((lesson) => lesson.id === id);
  for (const proposal of proposals.slice(0, MOST_PROPOSALS)) {
    if (proposal.op === "add") add(proposal.text);
    else if (proposal.op === "edit") edit(withId(proposal.id), proposal.text);
    else vote(withId(proposal.id), proposal.op === "agree" ? 1 : -removal);
  }
  return revised;
}
