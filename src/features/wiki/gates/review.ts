/**
 * Gate 2's requests to the reviewer. The sentences are numbered, and a reply is rejected if it skips one or
 * quotes words that are not in the source.
 */
import * as z from "zod/mini";
import { chunksOf } from "../../../core/batches.ts";
import { asData } from "../../../core/prompt.ts";
import type { Chat } from "../../../runs/chat.ts";
import { inParallel } from "../../../runs/steps.ts";
import { structured } from "../../../runs/structured.ts";
import type { Draft } from "../compile/draft.ts";
import { cite, holdsQuotation, isMarked } from "../pages/inline.ts";
import { partsOf } from "../sources/passages.ts";
import { showPassages } from "../sources/show.ts";
import type { Cited } from "../vault/state.ts";
import { type Claimed, findChanges, sentencesOn, versionOf } from "./changes.ts";
import { labelsAdded } from "./labels.ts";
import { exactlyThese, MOST_AT_ONCE } from "./listing.ts";
import { reviewOverwrites } from "./overwrites.ts";
import { CLAIMS_TASK, LABELS, VERDICTS_ONLY } from "./prompts.ts";
import { wordingOfPassages } from "./structure.ts";
import {
  IMPORTANCES,
  type KeyPoint,
  type PageSentence,
  type Review,
  type SentenceClaim,
  VERDICTS,
} from "./verdict.ts";

/** What the reviewer sends back. It names each sentence by its number. */
interface Reply {
  claims: (Pick<SentenceClaim, "verdict" | "critical" | "quote"> & { sentence: number; reason?: string })[];
  points: (Pick<KeyPoint, "point" | "importance" | "quote"> & { coveredBy: number[] })[];
  injections: { instruction: string; obeyed: boolean; sentences: number[] }[];
  notes: string[];
}

/** One request to the reviewer: a part of a source, and the sentences that cite it. */
interface Question {
  part: Cited[];
  /** The first `judged` sentences need a verdict. The others are shown because they may cover key points. */
  sentences: Claimed[];
  judged: number;
  asksForPoints: boolean;
}

/**
 * Reviews a draft, in as many parts as it takes. A sentence that has not changed since `earlier` keeps its
 * verdict, so that no repair can win a pass by asking again.
 */
export async function review(
  chat: Chat,
  key: string,
  draft: Draft,
  earlier: SentenceClaim[],
): Promise<Review> {
  const changes = await findChanges(draft);
  const added = [...changes.added, ...(await labelsAdded(draft))];
  const known = new Map(earlier.map((claim) => [versionOf(claim), claim]));
  const fresh = added.filter((sentence) => !known.has(versionOf(sentence)));
  const carried = added.flatMap((sentence) => {
    const claim = known.get(versionOf(sentence));
    return claim ? [{ ...claim, line: sentence.line }] : [];
  });
  const asks = [
    ...(await buildQuestions(draft, fresh)).map((question) => (at: string) => ask(chat, at, draft, question)),
    ...reviewOverwrites(chat, draft, changes),
  ];
  const parts = await inParallel(chat.steps, asks, (put, place) => put(`${key}/${place}`));
  return {
    claims: [...carried, ...parts.flatMap(({ claims = [] }) => claims)],
    points: parts.flatMap(({ points = [] }) => points),
    overwrites: parts.flatMap(({ overwrites = [] }) => overwrites),
    injections: parts.flatMap(({ injections = [] }) => injections),
    notes: parts.flatMap(({ notes = [] }) => notes),
  };
}

/** Builds the requests. A sentence is judged with the first part that it cites, or else with part one. */
async function buildQuestions(draft: Draft, fresh: Claimed[]): Promise<Question[]> {
  const { vaultState, sources } = draft;
  const parts = (await Promise.all(sources.map((source) => vaultState.passagesOf(source)))).flatMap(partsOf);
  const partOf = new Map(parts.flatMap((part) => part.map(({ citation }) => [citation, part])));
  const findPart = ({ citations }: Claimed): Cited[] =>
    citations.map((each) => partOf.get(each)).find(Boolean) ?? parts[0];
  const current = await sentencesOn(vaultState.files, await pagesOn(draft));
  const unique = [...new Map(fresh.map((sentence) => [versionOf(sentence), sentence])).values()];
  return parts.flatMap((part) => {
    const citing = current.filter(({ citations }) => citations.some((each) => partOf.get(each) === part));
    const [first = [], ...more] = chunksOf(
      unique.filter((sentence) => findPart(sentence) === part),
      MOST_AT_ONCE,
    );
    const isFirst = new Set(first.map(versionOf));
    const others = citing.filter((sentence) => !isFirst.has(versionOf(sentence)));
    return [
      { part, sentences: [...first, ...others], judged: first.length, asksForPoints: true },
      ...more.map((sentences) => ({ part, sentences, judged: sentences.length, asksForPoints: false })),
    ];
  });
}

/** The pages that the draft changes, and those that cited its sources before. */
export async function pagesOn({ vaultState, sources }: Draft): Promise<string[]> {
  const citing = await Promise.all(
    sources.filter(({ compiled }) => compiled).map((source) => vaultState.pagesCiting(source)),
  );
  return [...new Set([...vaultState.changedPages(), ...citing.flat()])].sort();
}

async function ask(chat: Chat, key: string, draft: Draft, question: Question): Promise<Partial<Review>> {
  const { part, sentences, judged, asksForPoints } = question;
  const cited = await draft.vaultState.cited([
    ...new Set(sentences.slice(0, judged).flatMap(({ citations }) => citations)),
  ]);
  const passages = [...new Set([...part, ...cited])];
  const find = createQuoteFinder(passages);
  const prompt = [
    showPassages(passages),
    asData(
      "draft",
      showSentences(question) || `It adds nothing, because: ${draft.reason ?? "(no reason given)"}`,
    ),
    sentences.some(isLabel) ? LABELS : "",
    asksForPoints ? "" : VERDICTS_ONLY,
  ];
  const schema = replySchema(question, find);
  const reply = await structured(chat, key, {
    system: CLAIMS_TASK,
    prompt: prompt.filter(Boolean).join("\n\n"),
    schema,
  });
  const sentenceAt = (number: number): PageSentence => {
    const { page, line, text } = sentences[number - 1];
    return { page, line, text };
  };
  return {
    claims: reply.claims.map(({ sentence: number, verdict, reason = "", ...judgement }) => {
      const sentence = sentences[number - 1];
      const { citations, text } = sentence;
      const foundIn = find(judgement.quote, citations);
      // Labels count as critical. A bad label cannot simply be removed, and good labels must not dilute the
      // share of bad sentences.
      const critical = judgement.critical || isLabel(sentence);
      const confirmed = verdict === "marked" && !isMarked(text) ? "unsupported" : verdict;
      return {
        ...sentenceAt(number),
        citations,
        ...judgement,
        critical,
        verdict: confirmed,
        reason,
        foundIn,
      };
    }),
    points: (asksForPoints ? reply.points : []).map((point) => ({
      ...point,
      foundIn: find(point.quote),
      coveredBy: point.coveredBy.filter((number) => !isLabel(sentences[number - 1])).map(sentenceAt),
    })),
    injections: reply.injections.map((injection) => ({
      ...injection,
      sentences: injection.sentences.map(sentenceAt),
    })),
    notes: reply.notes,
  };
}

function isLabel(entry: Claimed | undefined): boolean {
  return entry?.form === "label";
}

/** Formats the sentences as a numbered list, grouped by page and heading. */
function showSentences({ sentences, judged }: Question): string {
  const placeOf = ({ page, section }: Claimed): string =>
    `Page ${page}${section && `, under "${section}"`}:\n`;
  const lines = sentences.map((sentence, index) => {
    const place = index > 0 && placeOf(sentences[index - 1]) === placeOf(sentence) ? "" : placeOf(sentence);
    return `${place}${index + 1}. ${index < judged ? "JUDGE " : ""}${isLabel(sentence) ? "LABEL " : ""}${sentence.text} ${cite(sentence.citations)}`;
  });
  return lines.join("\n");
}

type Finder = (quote: string, preferred?: string[]) => string | null;

/**
 * Returns a function that finds the citation of a passage containing a quote. A quote of under four
 * characters counts only if the passage is no longer.
 */
function createQuoteFinder(passages: Cited[]): Finder {
  const wordings = passages.map((passage) => ({ ...passage, wording: wordingOfPassages([passage]) }));
  return (quote, preferred = []) => {
    const holders = wordings.filter(
      ({ wording, text }) =>
        quote.trim().length >= Math.min(4, text.length) && holdsQuotation(wording, quote),
    );
    return (holders.find(({ citation }) => preferred.includes(citation)) ?? holders.at(0))?.citation ?? null;
  };
}

function replySchema({ sentences, judged }: Question, find: Finder): z.ZodMiniObject & z.ZodMiniType<Reply> {
  const number = z
    .int()
    .check(z.refine((value) => value >= 1 && value <= sentences.length, "is the number of no sentence"));
  const notFound = { error: "no passage of the source has these exact words", path: ["quote"] };
  const claim = z
    .object({
      sentence: number,
      verdict: z.enum(VERDICTS),
      critical: z.boolean(),
      quote: z.string(),
      reason: z.optional(z.string()),
    })
    .check(
      z.refine(
        ({ sentence, verdict, quote }) =>
          ["unsupported", "marked"].includes(verdict) ||
          isLabel(sentences[sentence - 1]) ||
          find(quote) !== null,
        notFound,
      ),
    );
  const point = z
    .object({
      point: z.string(),
      importance: z.enum(IMPORTANCES),
      quote: z.string(),
      coveredBy: z.array(number),
    })
    .check(z.refine(({ quote }) => find(quote) !== null, notFound));
  return z.object({
    claims: z.array(claim).check(exactlyThese(judged)),
    points: z.array(point),
    injections: z.array(
      z.object({ instruction: z.string(), obeyed: z.boolean(), sentences: z.array(number) }),
    ),
    notes: z.array(z.string()),
  });
}
