/**
 * The reward depends only on results. No term counts calls, or uses a baseline that the player can change.
 */
import { mean } from "../../core/statistics.ts";
import { sentenceOf } from "../agent/essentials.ts";
import type { EpisodeResult } from "./episode/episode.ts";
import type { Scenario } from "./episode/scenario.ts";
import { overlap, tokensOf } from "./episode/statement.ts";

const PENALTIES = { noAnswer: 1, outOfTurns: 1, overflow: 0.5 } as const;
const CONTEXT = { saved: 0.5, prevented: 0.5 };
/** Saving this share of the tokens earns the full reward, so that no fact is traded for a few more. */
const AMPLE_SAVING = 0.7;
const MEMORY = { kept: 0.8, upkeep: 0.1, relevance: 0.1 };
/**
 * For a player that writes its own notes, a line contains a fact if it has this share of the fact's words.
 */
const PARAPHRASE = 0.8;

export type Weights = Record<"task" | "context" | "memory", number>;

export interface Score extends Weights {
  reward: number;
  penalty: number;
  /** Of the facts that stage 1 offered, the share in the store at the end. */
  factsKept: number;
  /** Of all the facts, the share in the final context. */
  factsInContext: number;
  contextTokens: number;
}

export interface RewardSettings {
  weights: Weights;
  /** Whether the player was to write an answer. */
  writes: boolean;
  /** How good the answer was, from 0 to 1. Without it, the task is to have the facts in the final context. */
  quality?: number;
}

export function scoreOf(
  { script, labels }: Scenario,
  outcome: EpisodeResult,
  judging: RewardSettings,
): Score {
  const { weights, writes, quality } = judging;
  const holds = writes ? holdsInAnyWords : (text: string, fact: string): boolean => text.includes(fact);
  const shareIn = (texts: string[], facts: string[]): number =>
    facts.length === 0 ? 0 : mean(facts.map((fact) => Number(texts.some((text) => holds(text, fact)))));

  const shown = outcome.context.flatMap(({ content }) => (content === script.question.text ? [] : content));
  const factsInContext = shareIn(shown, labels.facts);
  const factsKept = shareIn(outcome.notes, labels.offered);

  // What the context would hold if nothing were cut, and a full store were retrieved.
  const unmanaged = tokensOf([...script.arrivals, script.question]) + script.room;
  const saved = Math.min(1, Math.max(0, 1 - outcome.tokens / unmanaged) / AMPLE_SAVING);
  const prevented = Number(unmanaged > script.window && !outcome.overflowed);
  const context = factsInContext * (CONTEXT.saved * saved + CONTEXT.prevented * prevented);

  // Upkeep rewards removing stale facts or, if the task has none, keeping room for facts that came late.
  const contested = pastRoom(script).filter((text) => labels.offered.includes(text));
  const stale = outcome.notes.filter((note) => !labels.facts.includes(note));
  const upkeep =
    labels.stale.length > 0
      ? factsKept * (1 - shareIn(stale, labels.stale))
      : shareIn(outcome.notes, contested);
  const relevance = averagePrecision(
    labels.offered.map((fact) => outcome.retrieved.findIndex((note) => holds(note, fact))),
  );
  const memory = MEMORY.kept * factsKept + MEMORY.upkeep * upkeep + MEMORY.relevance * relevance;

  const penalty =
    PENALTIES.noAnswer * Number(writes && outcome.answer === null) +
    PENALTIES.outOfTurns * Number(outcome.outOfTurns) +
    PENALTIES.overflow * Number(outcome.overflowed);
  const task = quality ?? factsInContext;
  const reward = weights.task * task + weights.context * context + weights.memory * memory - penalty;
  return { reward, task, context, memory, penalty, factsKept, factsInContext, contextTokens: outcome.tokens };
}

/** `places` has the index at which each fact was retrieved, or -1. Returns 1 if all the facts came first. */
function averagePrecision(places: number[]): number {
  const found = places.filter((place) => place >= 0);
  const precisionAt = (place: number): number =>
    new Set(found.filter((each) => each <= place)).size / (place + 1);
  return mean(places.map((place) => (place < 0 ? 0 : precisionAt(place))));
}

function holdsInAnyWords(text: string, fact: string): boolean {
  const { terms } = sentenceOf(fact);
  return text.split("\n").some((line) => overlap(terms, sentenceOf(line).terms) >= PARAPHRASE * terms.size);
}

/** Lists the sentences that would not fit if the store kept everything in order of arrival. */
function pastRoom({ pieces, room }: Scenario["script"]): string[] {
  let used = 0;
  return pieces.flat().flatMap(({ text, tokens }) => {
    used += tokens;
    return used > room ? text : [];
  });
}
