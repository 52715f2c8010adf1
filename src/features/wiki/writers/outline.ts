/** Chooses what a source's page quotes: its outline, and the leading passages of its sections, each of them whole. */
import { groupWhile } from "../../../core/batches.ts";
import { HEADING, hasWords } from "../pages/sentences.ts";
import { isLeadIn, withoutImages } from "../sources/quotable.ts";
import type { Cited } from "../vault/state.ts";
import { isBackMatter, type Quote, quotesIn, survivesOnPage } from "./quotes.ts";

/** A source of up to this many characters is quoted whole. */
const WHOLE = 12_000;
/** The sections of a longer one share that many, but each gets at least its first passage and at most this much. */
const LONGEST_LEAD = 2_000;
/** Further sections, the deepest first, are only named. Beyond the second limit they are left out. */
const MOST_SECTIONS = { quoted: 60, named: 200 };

export interface Section {
  headings: string[];
  quotes: Quote[];
}

export function outlineSource(passages: Cited[]): Section[] {
  const isShort = lengthOf(passages) <= WHOLE;
  const all = groupWhile(passages, ([first], next) => first.headings === next.headings);
  const byDepth = all.toSorted(([a], [b]) => a.headings.length - b.headings.length);
  const quoted = new Set(byDepth.filter(([first]) => !isBackMatter(first)).slice(0, MOST_SECTIONS.quoted));
  const named = new Set(byDepth.slice(0, MOST_SECTIONS.named));
  const allowance = isShort ? Infinity : Math.min(WHOLE / quoted.size, LONGEST_LEAD);
  return all
    .filter((section) => isShort || named.has(section))
    .map((section) => ({
      headings: section[0].headings,
      quotes: isShort || quoted.has(section) ? quoteLead(section, allowance) : [],
    }));
}

/** Quotes from the top of a section until its allowance is used. */
function quoteLead(section: Cited[], allowance: number): Quote[] {
  const words = (passage: Cited): string => withoutImages(passage.text);
  const body = section.filter((passage) => !HEADING.test(passage.text) && hasWords(words(passage)));
  // A question or an introduction is quoted only together with what it leads into.
  const units = groupWhile(body, (unit) => isLeadIn(words(unit[unit.length - 1])));
  const lead: Quote[] = [];
  let [length, isUnderSkippedQuestion] = [0, false];
  for (const unit of units) {
    if (lead.length > 0 && length + lengthOf(unit) > allowance) break;
    const quotes = unit.map((passage) => quotesIn([passage]));
    const isQuotable = quotes.every((own) => own.length > 0 && own.every(survivesOnPage));
    // The rest of a skipped answer would seem to belong to the question before it.
    if (/[?？]\W*$/.test(words(unit[0]))) isUnderSkippedQuestion = !isQuotable;
    if (!isQuotable || isUnderSkippedQuestion) continue;
    lead.push(...quotes.flat());
    length += lengthOf(unit);
  }
  return lead;
}

function lengthOf(passages: Cited[]): number {
  return passages.reduce((sum, { text }) => sum + text.length, 0);
}
