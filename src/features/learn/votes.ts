/** Applies a model's proposals to a list of lessons. Nothing here touches the store. */
import { alikeTo } from "../../core/text/alike.ts";

export const FIRST_VOTES = 2;
export const MOST_PROPOSALS = 4;
const REMOVAL_OVER_CAP = 3;

export type Proposal<Id = string> =
  { op: "add"; text: string } | { op: "edit"; id: Id; text: string } | { op: "agree" | "remove"; id: Id };

/** The fields of a lesson that voting uses. A lesson with no votes is retired. */
export interface VotedLesson {
  /** Undefined until it is stored. */
  id?: string;
  text: string;
  votes: number;
  /** True if a model may vote on the lesson but not reword it, as when a person wrote it. */
  fixed?: boolean;
  /** A model may not retire it. */
  pinned?: boolean;
}

/** Applies up to `MOST_PROPOSALS` proposals. Existing lessons keep their positions, and new ones follow. */
export function revise(lessons: VotedLesson[], proposals: Proposal[], cap: number): VotedLesson[] {
  const revised = lessons.map((lesson) => ({ ...lesson }));
  const removal = lessons.filter(({ votes }) => votes > 0).length > cap ? REMOVAL_OVER_CAP : 1;
  const voted = new Set<VotedLesson>();

  /** A reply may vote only once on each lesson, and never on a retired one. */
  function vote(lesson: VotedLesson | undefined, votes: number): boolean {
    if (!lesson || lesson.votes === 0 || voted.has(lesson)) return false;
    lesson.votes = Math.max(lesson.votes + votes, lesson.pinned ? 1 : 0);
    voted.add(lesson);
    return true;
  }

  function findDuplicate(text: string, except?: VotedLesson): VotedLesson | undefined {
    const duplicates = revised.filter((lesson) => lesson !== except).filter(alikeTo(text));
    return duplicates.find(({ votes }) => votes > 0) ?? duplicates.at(0);
  }

  function add(text: string): void {
    const duplicate = findDuplicate(text);
    if (duplicate) return void vote(duplicate, 1);
    const lesson = { text, votes: FIRST_VOTES };
    revised.push(lesson);
    voted.add(lesson);
  }

  function edit(lesson: VotedLesson | undefined, text: string): void {
    if (!lesson || !vote(lesson, 1) || lesson.fixed) return;
    const duplicate = findDuplicate(text, lesson);
    if (!duplicate) lesson.text = text;
    else if (duplicate.votes > 0) [duplicate.votes, lesson.votes] = [duplicate.votes + lesson.votes, 0];
  }

  const withId = (id: string): VotedLesson | undefined => revised.find((lesson) => lesson.id === id);
  for (const proposal of proposals.slice(0, MOST_PROPOSALS)) {
    if (proposal.op === "add") add(proposal.text);
    else if (proposal.op === "edit") edit(withId(proposal.id), proposal.text);
    else vote(withId(proposal.id), proposal.op === "agree" ? 1 : -removal);
  }
  return revised;
}
