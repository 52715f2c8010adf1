/** What a model is told with a prompt: the memories that probably bear on it, and nothing otherwise. */

import { type Memory, type Timestamp, WIKI_SOURCE_KIND } from "../../core/memory.ts";
import { titleOf } from "../../core/titles.ts";
import { openSources, type SearchServices } from "../../memory/search.ts";
import { steeringOf } from "../../memory/steering.ts";
import { overlap } from "../../recall/notes/find.ts";
import { MAY_OUTDATE, OUTDATES } from "../../recall/notes/link.ts";
import type { Hit } from "../../recall/rank.ts";
import { findHits, itemOf, type Source } from "../../recall/recall.ts";
import { isSmallTalk } from "../../recall/small-talk.ts";
import { isDue } from "../../recall/steering.ts";
import { has } from "../../recall/traits.ts";
import type { Effort, RecallItem, Recollection, Steering } from "../../recall/types.ts";
import {
  addGlosses,
  chronologically,
  type Excerpt,
  keyOf,
  type Limits,
  lineOf,
  shownSpans,
  TextBudget,
  textOf,
} from "./excerpts.ts";
import { queriesFor, type Turn } from "./queries.ts";
import { spanToQuote } from "./quoting.ts";
import { type Withholds, withoutWithheld } from "./withheld.ts";

/**
 * Relevance thresholds. If a prompt probably needs memory (`need`), an item must reach only `whenNeeded`,
 * since a missing statement costs more than a needless line. Other prompts use `otherwise`. An item must also
 * reach the share `ofTheBest` of the top hit's relevance.
 */
const THRESHOLDS = { need: 0.78, whenNeeded: 0.04, otherwise: 0.4, ofTheBest: 0.08 };
/** With its frame, this much is about 350 tokens. */
export const USUAL_CHARACTERS = 1_400;
const CONSIDERED = 40;

export interface Prompt extends Limits {
  scopes: string[];
  text: string;
  /** The turns before it that the model can see, oldest first. */
  earlier: Turn[];
  now: Timestamp;
  effort: Effort;
  /** Replaces the default relevance thresholds. */
  minRelevance?: number;
  /** The keys of what the model has been shown, as `Brief.ids` and `Relevant.ids` give them. */
  except: string[];
  /** Whether a memory is in the model's context for another reason. */
  isInContext(memory: Memory): boolean;
  withholds: Withholds;
  /** Set if the memories added to earlier prompts are gone, so that "yes, do it" must fetch them again. */
  resumes: boolean;
  briefly: boolean;
}

export interface Relevant extends Pick<Recollection, "reminders" | "notices"> {
  /** Most relevant first. The text of each is the part that is worth handing over. */
  items: RecallItem[];
  /** The items as dated lines, oldest first. It is empty if there are none. */
  text: string;
  /** What `text` holds, for the `except` of later calls. */
  ids: string[];
}

interface Finding extends Excerpt {
  hit: Pick<Hit, "score" | "relevance">;
  outdatedBy?: RecallItem["outdatedBy"];
}

export async function findRelevant(services: SearchServices, prompt: Prompt): Promise<Relevant> {
  const steering = await steeringOf(services.database, prompt.scopes);
  const reminders = steering.reminders.filter(
    (each) => isDue(each, prompt.text, prompt.now) && !prompt.except.includes(each.id),
  );
  const { groups, notices } = await findGroups(services, prompt, steering);
  await addGlosses(services.database, groups.flat());

  const textBudget = await TextBudget.within(prompt);
  const taken: Finding[] = [];
  for (const group of groups) {
    const fresh = withoutWithheld(group, prompt.withholds)
      .filter((each) => !taken.some((other) => isRepeat(each, other)))
      .map((each) => taken.reduce(withoutOverlap, each))
      .filter((each) => textOf(each).trim() !== "");
    if (textBudget.take(fresh.map((each) => lineOf(each, prompt)))) taken.push(...fresh);
  }
  return {
    items: taken.map((each) => itemOf({ ...each, text: textOf(each) })),
    text: taken
      .toSorted(chronologically)
      .map((each) => lineOf(each, prompt))
      .join("\n"),
    ids: [...taken.map(keyOf), ...reminders.map(({ id }) => id)],
    ...(reminders.length > 0 && { reminders }),
    notices,
  };
}

function isRepeat(each: Excerpt, other: Excerpt): boolean {
  return (
    textOf(each) === textOf(other) &&
    each.memory.speaker === other.memory.speaker &&
    titleOf(each.memory) === titleOf(other.memory) &&
    each.outdated === other.outdated
  );
}

/**
 * Where two quotations of one memory overlap, the later keeps only the longer of its parts outside the other.
 * Its text is empty if it lies wholly inside.
 */
function withoutOverlap(each: Finding, other: Excerpt): Finding {
  if (each.memory.id !== other.memory.id || !overlap(each.span, other.span)) return each;
  const { start, end } = each.span;
  const keepsStart = other.span.start - start > end - other.span.end;
  return { ...each, span: keepsStart ? { start, end: other.span.start } : { start: other.span.end, end } };
}

/** Most relevant first. A group is one quotation with the later statements that may outdate it. */
async function findGroups(
  services: SearchServices,
  prompt: Prompt,
  steering: Steering,
): Promise<{ groups: Finding[][]; notices: string[] }> {
  const queries = queriesFor(
    prompt.text,
    prompt.earlier,
    await services.coefficients.words(),
    prompt.resumes,
  );
  if (queries.length === 0) return { groups: [], notices: [] };
  const { sources, notices } = await openSources(
    services,
    prompt.scopes,
    // A wiki's sources have passed no gate, so they are given only on request.
    { now: Date.parse(prompt.now), exceptKind: WIKI_SOURCE_KIND },
    prompt,
  );
  const hits = new Map<number, Hit>();
  for (const { text: query, weight } of queries) {
    const { now, effort } = prompt;
    const request = {
      query,
      now,
      effort,
      steering,
      limit: CONSIDERED,
    };
    const found = await findHits(sources, request, services);
    notices.push(...found.notices);
    const least = prompt.minRelevance ?? relevanceThreshold(found.need, found.hits);
    for (const hit of found.hits.filter((each) => found.isOnlyAboutTime || !onlyAsks(each))) {
      hit.relevance *= weight;
      if (hit.relevance >= least && hit.relevance > (hits.get(hit.entry.passage)?.relevance ?? -1))
        hits.set(hit.entry.passage, hit);
    }
  }
  const best = [...hits.values()]
    .sort((a, b) => b.relevance - a.relevance || b.score - a.score)
    .slice(0, CONSIDERED);
  return { groups: await quoteHits(best, sources[0], prompt), notices: [...new Set(notices)] };
}

function relevanceThreshold(need: number, hits: Hit[]): number {
  const best = Math.max(0, ...hits.map(({ relevance }) => relevance));
  return Math.max(
    need >= THRESHOLDS.need ? THRESHOLDS.whenNeeded : THRESHOLDS.otherwise,
    THRESHOLDS.ofTheBest * best,
  );
}

async function quoteHits(hits: Hit[], { index }: Source, prompt: Prompt): Promise<Finding[][]> {
  const memories = await index.memories(
    hits
      .flatMap(({ entry, updates }) => [entry, ...updates.map(({ entry }) => entry)])
      .map(({ memory }) => memory),
  );
  const isShown = ({ memory, span }: Excerpt): boolean =>
    prompt.isInContext(memory) || shownSpans(prompt.except, memory).some((shown) => overlap(shown, span));
  return hits.flatMap((hit) => {
    const memory = memories.get(hit.entry.memory);
    const span =
      memory && tellsSomething(memory, prompt) && spanToQuote(hit, memory, shownSpans(prompt.except, memory));
    if (!memory || !span) return [];
    const source = hit.candidate.notes.find((note) => overlap(note, span))?.source;
    const finding: Finding = { memory, span, source, hit };
    const successors: Finding[] = [];
    for (const { note, successor, probability } of hit.updates) {
      const later = memories.get(successor.memory);
      if (!later || probability < MAY_OUTDATE || !overlap(note, span)) continue;
      const quoted = {
        memory: later,
        span: { start: successor.start, end: successor.end },
        source: successor.source,
        hit,
      };
      if (probability >= OUTDATES)
        Object.assign(finding, {
          outdated: true,
          outdatedBy: { id: later.id, at: later.at, text: textOf(quoted) },
        });
      if (probability >= OUTDATES || !isShown(quoted)) successors.push(quoted);
    }
    return [[...successors, finding]];
  });
}

/** An earlier question tells the model nothing, unless the prompt asks what was talked about. */
function onlyAsks({ entry, candidate }: Hit): boolean {
  return has(entry, "onlyAsks") && !candidate.notes.some(({ lasting }) => lasting >= 0.3);
}

/** A greeting tells the model nothing, and neither does what it can see already. */
function tellsSomething(memory: Memory, prompt: Prompt): boolean {
  const isSeen = prompt.isInContext(memory) || memory.text.trim() === prompt.text.trim();
  return !isSeen && memory.kind !== "checkpoint" && !isSmallTalk(memory.text);
}
