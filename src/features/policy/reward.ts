/** The reward pays for effects alone. No term counts calls, or rests on a yardstick that the player can move. */
import { mean } from "../../core/statistics.ts";
import { sentenceOf } from "../agent/essentials.ts";
import type { EpisodeResult } from "./episode/episode.ts";
import type { Scenario } from "./episode/scenario.ts";
import { overlap, tokensOf } from "./episode/statement.ts";

const PENALTIES = { noAnswer: 1, outOfTurns: 1, overflow: 0.5 } as const;
const CONTEXT = { saved: 0.5, prevented: 0.5 };
/** Saving this share of the tokens is paid in full. Past it, a few more tokens would be bought with a fact. */
const AMPLE_SAVING = 0.7;
const MEMORY = { kept: 0.8, upkeep: 0.1, relevance: 0.1 };
/** A player that writes its own notes holds a fact in any line that has this share of its words. */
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

  // Upkeep is of use where it kept room for a fact that came late, or got rid of what is no longer true.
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

/** From the place at which each fact was retrieved, or -1. It is 1 when they all came before anything else. */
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

/** The sentences that arrive once a store that took everything would be full. */
function pastRoom({ pieces, room }: Scenario["script"]): string[] {
  let used = 0;
  return pieces.flat().flatMap(({ text, tokens }) => {
    used += tokens;
    return used > room ? text : [];
  });
}
