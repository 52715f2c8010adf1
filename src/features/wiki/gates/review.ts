/** One round of Gate 2: what is asked anew, and what is carried over from the round before. */
import type { Chat } from "../../../runs/chat.ts";
import { inParallel } from "../../../runs/steps.ts";
import type { Draft } from "../compile/draft.ts";
import { type Aids, type Answer, ask } from "./ask.ts";
import { type Claimed, findChanges, findStanding, nameOfSentence, versionOf } from "./changes.ts";
import { labelsAdded } from "./labels.ts";
import { reviewOverwrites } from "./overwrites.ts";
import { askAboutSentences, askAboutSources, type Question } from "./questions.ts";
import { isBad, type KeyPoint, type Review } from "./verdict.ts";

/**
 * Reviews a draft, in as many parts as it takes. What has not changed since `earlier` keeps its verdict, so
 * that no repair can win a pass by asking again.
 */
export async function review(
  chat: Chat,
  key: string,
  draft: Draft,
  { earlier, ...aids }: Aids & { earlier: Review | undefined },
): Promise<Review> {
  const changes = await findChanges(draft);
  const added = [...changes.added, ...(await labelsAdded(draft))];
  const carried = earlier ? await carryOver(draft, earlier, added) : {};
  const known = new Set(carried.claims?.map(versionOf));
  const fresh = [...new Map(added.map((each) => [versionOf(each), each])).values()].filter(
    (sentence) => !known.has(versionOf(sentence)),
  );
  const questions = carried.points
    ? askAboutSentences(fresh, carried.points.filter(isOpen))
    : await askAboutSources(draft, fresh);
  const asks = [
    ...withNewPages(draft, questions, fresh).map(
      (question) => (at: string) => ask(chat, at, draft, question, aids),
    ),
    ...reviewOverwrites(chat, draft, changes),
  ];
  return merge([carried, ...(await inParallel(chat.steps, asks, (put, place) => put(`${key}/${place}`)))]);
}

/**
 * Keeps the findings about what still stands. The key points are kept too, so the sources need not be read
 * again, unless one holds an instruction that the repair might have obeyed.
 */
async function carryOver({ vaultState }: Draft, earlier: Review, added: Claimed[]): Promise<Partial<Review>> {
  const { files } = vaultState;
  const known = new Map(earlier.claims.map((claim) => [versionOf(claim), claim]));
  const bad = new Set(earlier.claims.filter(isBad).map(nameOfSentence));
  const stands = await findStanding(
    files,
    earlier.points.flatMap(({ coveredBy }) => coveredBy),
  );
  const points = earlier.points.map((point) => ({
    ...point,
    coveredBy: point.coveredBy.filter((sentence) => stands(sentence) && !bad.has(nameOfSentence(sentence))),
  }));
  return {
    claims: added.flatMap((sentence) => {
      const claim = known.get(versionOf(sentence));
      return claim ? [{ ...claim, line: sentence.line }] : [];
    }),
    points: earlier.injections.length > 0 ? undefined : points,
    contradictions: earlier.contradictions,
    duplicates: earlier.duplicates.filter(({ page, of }) => files.has(page) && files.has(of)),
  };
}

function isOpen({ coveredBy }: KeyPoint): boolean {
  return coveredBy.length === 0;
}

/** Has the first request also compare the draft's new pages with the index. */
function withNewPages({ vaultState }: Draft, questions: Question[], fresh: Claimed[]): Question[] {
  const base = vaultState.files.base();
  const newPages = [...new Set(fresh.map(({ page }) => page))].filter((page) => !base.has(page));
  const hasOthers = vaultState.pages().length > 1;
  return questions.map((question, place) =>
    place === 0 && hasOthers ? { ...question, newPages } : question,
  );
}

function merge(parts: Answer[]): Review {
  const covered = parts.flatMap(({ covered = [] }) => covered);
  const withCover = (point: KeyPoint): KeyPoint => ({
    ...point,
    coveredBy: [
      ...point.coveredBy,
      ...covered.filter((each) => each.point === point).flatMap(({ by }) => by),
    ],
  });
  return {
    claims: parts.flatMap(({ claims = [] }) => claims),
    points: parts.flatMap(({ points = [] }) => points).map(withCover),
    overwrites: parts.flatMap(({ overwrites = [] }) => overwrites),
    injections: parts.flatMap(({ injections = [] }) => injections),
    contradictions: parts.flatMap(({ contradictions = [] }) => contradictions),
    duplicates: parts.flatMap(({ duplicates = [] }) => duplicates),
    notes: parts.flatMap(({ notes = [] }) => notes),
  };
}
