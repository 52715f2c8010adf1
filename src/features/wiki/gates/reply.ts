/** The reviewer's reply. It is rejected if it skips a sentence, or quotes words that are not in the source. */
import * as z from "zod/mini";
import { holdsQuotation } from "../pages/inline.ts";
import type { Cited } from "../vault/state.ts";
import { isLabel } from "./changes.ts";
import { exactlyThese } from "./listing.ts";
import type { Question } from "./questions.ts";
import { wordingOfPassages } from "./structure.ts";
import { IMPORTANCES, type KeyPoint, type Review, type SentenceClaim, VERDICTS } from "./verdict.ts";

/** It names each sentence and each open point by its number. */
export interface Reply {
  claims: (Pick<SentenceClaim, "verdict" | "critical" | "quote"> & { sentence: number; reason?: string })[];
  contradictions: { sentence: number; other: number; about: string }[];
  points: (Pick<KeyPoint, "point" | "importance" | "quote"> & { coveredBy: number[] })[];
  injections: { instruction: string; obeyed: boolean; sentences: number[] }[];
  notes: string[];
  /** These two are asked for only with open points, and with new pages. */
  covered?: { point: number; by: number[] }[];
  duplicates?: Review["duplicates"];
}

/** `listed` is how many numbered sentences the reviewer sees, with those of the wiki. */
export function replySchema(
  { sentences, judged, openPoints, newPages }: Question,
  listed: number,
  find: Finder,
  isPage: (path: string) => boolean,
): z.ZodMiniObject & z.ZodMiniType<Reply> {
  const number = numberUpTo(listed, "sentence");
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
  const covered = z.object({ point: numberUpTo(openPoints.length, "point"), by: z.array(number) });
  const duplicate = z.object({
    page: z.string().check(z.refine((page) => newPages.includes(page), "is not the path of a new page")),
    of: z
      .string()
      .check(z.refine(isPage, "is not the path of a page, such as wiki/entities/Ada Lovelace.md")),
  });
  const schema = z.object({
    claims: z.array(claim).check(exactlyThese(judged)),
    contradictions: z.array(z.object({ sentence: number, other: number, about: z.string() })),
    points: z.array(point),
    injections: z.array(
      z.object({ instruction: z.string(), obeyed: z.boolean(), sentences: z.array(number) }),
    ),
    notes: z.array(z.string()),
  });
  return z.extend(schema, {
    ...(openPoints.length > 0 && { covered: z.array(covered) }),
    ...(newPages.length > 0 && { duplicates: z.array(duplicate) }),
  }) as typeof schema;
}

function numberUpTo(last: number, what: string): z.ZodMiniType<number, number> {
  return z.int().check(z.refine((value) => value >= 1 && value <= last, `is the number of no ${what}`));
}

export type Finder = (quote: string, preferred?: string[]) => string | null;

/**
 * Returns a function that finds the citation of a passage containing a quote. A quote of under four
 * characters counts only if the passage is no longer.
 */
export function createQuoteFinder(passages: Cited[]): Finder {
  const wordings = passages.map((passage) => ({ ...passage, wording: wordingOfPassages([passage]) }));
  return (quote, preferred = []) => {
    const holders = wordings.filter(
      ({ wording, text }) =>
        quote.trim().length >= Math.min(4, text.length) && holdsQuotation(wording, quote),
    );
    return (holders.find(({ citation }) => preferred.includes(citation)) ?? holders.at(0))?.citation ?? null;
  };
}
