/** One request to the reviewer. The sentences are numbered: first the draft's, and then the wiki's nearest. */
import { asData } from "../../../core/prompt.ts";
import type { Chat } from "../../../runs/chat.ts";
import { structured } from "../../../runs/structured.ts";
import type { Draft } from "../compile/draft.ts";
import { budgetFor, type FindPages, findNearby, topicsIn } from "../compile/nearby.ts";
import { showIndex } from "../compile/show-index.ts";
import { cite, isMarked } from "../pages/inline.ts";
import { withContext } from "../sources/context.ts";
import { showPassages } from "../sources/show.ts";
import { isPage, nameOf } from "../vault/layout.ts";
import type { Cited } from "../vault/state.ts";
import { type Claimed, isLabel, nameOfSentence } from "./changes.ts";
import type { Finding } from "./finding.ts";
import { CLAIMS_TASK, DOUBTS, LABELS, NEW_PAGES, OPEN_POINTS, VERDICTS_ONLY } from "./prompts.ts";
import type { Question } from "./questions.ts";
import { createQuoteFinder, type Finder, type Reply, replySchema } from "./reply.ts";
import type { CitedSentence, KeyPoint, PageSentence, Review } from "./verdict.ts";

export interface Aids {
  findPages: FindPages;
  /** The sentences that the verifier doubted. */
  doubts: Finding[];
}

export interface Answer extends Partial<Review> {
  /** The open points that a sentence now makes. */
  covered?: { point: KeyPoint; by: PageSentence[] }[];
}

export async function ask(
  chat: Chat,
  key: string,
  draft: Draft,
  question: Question,
  { findPages, doubts }: Aids,
): Promise<Answer> {
  const { vaultState } = draft;
  const { part, sentences, judged, openPoints, newPages } = question;
  const toJudge = sentences.slice(0, judged);
  const cited = await vaultState.cited(toJudge.flatMap(({ citations }) => citations));
  const passages = [...new Set([...part, ...(await withContext(vaultState, cited))])];
  const wiki = await chat.steps.step(`${key}/wiki`, () => findInWiki(draft, question, passages, findPages));
  const listed = [...sentences, ...wiki];
  const find = createQuoteFinder(passages);
  const prompt = [
    showPassages(passages),
    asData(
      "draft",
      showNumbered(sentences, 1, (each, place) => showDrafted(each, place < judged)) ||
        `It adds nothing, because: ${draft.reason ?? "(no reason given)"}`,
    ),
    wiki.length > 0 &&
      asData(
        "wiki",
        showNumbered(wiki, sentences.length + 1, ({ text }) => text),
      ),
    showDoubts(toJudge, doubts),
    sentences.some(isLabel) && LABELS,
    part.length === 0 && VERDICTS_ONLY,
    ...(openPoints.length > 0
      ? [
          asData("points", openPoints.map(({ point }, place) => `Point ${place + 1}: ${point}`).join("\n")),
          OPEN_POINTS,
        ]
      : []),
    ...(newPages.length > 0
      ? [
          await showIndex(vaultState, newPages.map(nameOf).join("\n")),
          asData("new-pages", newPages.join("\n")),
          NEW_PAGES,
        ]
      : []),
  ];
  const reply = await structured(chat, key, {
    system: CLAIMS_TASK,
    prompt: prompt.filter(Boolean).join("\n\n"),
    schema: replySchema(question, listed.length, find, (path) => isPage(path) && vaultState.files.has(path)),
  });
  return readReply(reply, question, listed, find);
}

/** Finds the sentences that might contradict the new ones, or that already make the source's points. */
function findInWiki(
  { vaultState }: Draft,
  { part, sentences, judged }: Question,
  passages: Cited[],
  findPages: FindPages,
): Promise<Claimed[]> {
  const shown = new Set(sentences.map(nameOfSentence));
  const topics = sentences
    .slice(0, judged)
    .filter((sentence) => !isLabel(sentence))
    .map(({ page, section, text }) => ({ subject: nameOf(page), text, place: { page, section } }));
  return findNearby(
    vaultState,
    findPages,
    [...topics, ...topicsIn(part)],
    budgetFor("reviewer", passages),
    (sentence) => !shown.has(nameOfSentence(sentence)),
  );
}

/** Formats sentences as a numbered list, grouped by page and heading. */
function showNumbered(
  sentences: Claimed[],
  first: number,
  show: (each: Claimed, place: number) => string,
): string {
  const lines: string[] = [];
  let [page, section] = ["", ""];
  for (const [place, sentence] of sentences.entries()) {
    if (sentence.page !== page) {
      [page, section] = [sentence.page, ""];
      lines.push(`Page ${page}:`);
    }
    if (sentence.section !== section && !isLabel(sentence)) {
      section = sentence.section;
      lines.push(section ? `Under "${section}":` : "Under no heading:");
    }
    lines.push(`${first + place}. ${show(sentence, place)}`);
  }
  return lines.join("\n");
}

function showDrafted(sentence: Claimed, isJudged: boolean): string {
  return `${isJudged ? "JUDGE " : ""}${isLabel(sentence) ? "LABEL " : ""}${sentence.text} ${cite(sentence.citations)}`;
}

function showDoubts(sentences: Claimed[], doubts: Finding[]): string {
  const lines = sentences.flatMap(({ page, text }, place) => {
    const doubt = doubts.find((each) => each.page === page && each.sentence === text);
    return doubt ? [`Sentence ${place + 1}: ${doubt.message}`] : [];
  });
  return lines.length > 0 ? `${asData("doubts", lines.join("\n"))}\n\n${DOUBTS}` : "";
}

/** Replaces a reply's numbers with the sentences and points that they stand for. */
function readReply(reply: Reply, { part, openPoints }: Question, listed: Claimed[], find: Finder): Answer {
  const sentenceAt = (number: number): CitedSentence => {
    const { page, line, text, citations } = listed[number - 1];
    return { page, line, text, citations };
  };
  const withoutLabels = (numbers: number[]): CitedSentence[] =>
    numbers.filter((number) => !isLabel(listed[number - 1])).map(sentenceAt);
  return {
    claims: reply.claims.map(({ sentence: number, verdict, reason = "", quote, critical }) => {
      const sentence = sentenceAt(number);
      return {
        ...sentence,
        quote,
        // Labels count as critical. A bad label cannot simply be removed, and good labels must not dilute
        // the share of bad sentences.
        critical: critical || isLabel(listed[number - 1]),
        verdict: verdict === "marked" && !isMarked(sentence.text) ? "unsupported" : verdict,
        reason,
        foundIn: find(quote, sentence.citations),
      };
    }),
    points: (part.length > 0 ? reply.points : []).map((point) => ({
      ...point,
      foundIn: find(point.quote),
      coveredBy: withoutLabels(point.coveredBy),
    })),
    covered: reply.covered?.map(({ point, by }) => ({ point: openPoints[point - 1], by: withoutLabels(by) })),
    injections: reply.injections.map((each) => ({ ...each, sentences: each.sentences.map(sentenceAt) })),
    contradictions: reply.contradictions
      .filter(({ sentence, other }) => sentence !== other)
      .map(({ sentence, other, about }) => ({
        sentence: sentenceAt(Math.min(sentence, other)),
        other: sentenceAt(Math.max(sentence, other)),
        about,
      })),
    duplicates: reply.duplicates?.filter(({ page, of }) => page !== of),
    notes: reply.notes,
  };
}
