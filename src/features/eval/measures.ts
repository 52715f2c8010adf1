import { mean } from "../../core/statistics.ts";
import type { Message } from "../../formats/datasets/dataset.ts";
import type { GoldEvidence } from "./evidence.ts";
import type { Item, Retrieved } from "./retriever.ts";

/** One system's results for one question, by the name of the measure. Each is between 0 and 1. */
export type Scores = Record<string, number>;

const DEPTHS = [5, 10, 20, 50];
const PAIR_DEPTH = 10;

/** How many memories a ranking must hold for every measure to be taken. */
export const RANKING_DEPTH = Math.max(...DEPTHS);
export const HEADLINE = "recall@10";

/** The share of the evidence among the first k memories. All passages of one memory count as one rank. */
export function recallScores(ranking: Item[], evidence: GoldEvidence[]): Scores {
  const ranks = evidence.map(({ isIn }) => rankOf(ranking, isIn, ({ id }) => id));
  return Object.fromEntries(
    DEPTHS.map((depth) => [`recall@${depth}`, mean(ranks.map((rank) => Number(rank <= depth)))]),
  );
}

/** The share of the evidence that can be read in a context. */
export function shareShown(retrieved: Retrieved, evidence: GoldEvidence[]): number {
  return mean(evidence.map(({ isShown }) => Number(isShown(retrieved))));
}

export function contextScores(budget: number, retrieved: Retrieved, evidence: GoldEvidence[]): Scores {
  return { [`context@${budget}`]: shareShown(retrieved, evidence) };
}

/**
 * Scores by Zikkaron's measure, which splits each thread into pairs of turns (first and second, third and
 * fourth, …). A question scores if any of its evidence is in the first ten pairs. Here, retrieving a turn
 * counts as retrieving its pair.
 */
export function pairScorer(messages: Message[]): (ranking: Item[], evidence: string[]) => Scores {
  const pairs = new Map<string | null, string>();
  const turnsSeen = new Map<string | undefined, number>();
  for (const { ref, thread } of messages) {
    const turn = turnsSeen.get(thread) ?? 0;
    turnsSeen.set(thread, turn + 1);
    pairs.set(ref, `${thread}/${Math.floor(turn / 2)}`);
  }
  const pairOf = ({ ref }: Item): string | undefined => pairs.get(ref);

  return (ranking, evidence) => {
    const wanted = new Set(evidence.map((ref) => pairs.get(ref)));
    const rank = rankOf(ranking, (item) => wanted.has(pairOf(item)), pairOf);
    const found = rank <= PAIR_DEPTH;
    return { [`pair-hit@${PAIR_DEPTH}`]: Number(found), [`pair-mrr@${PAIR_DEPTH}`]: found ? 1 / rank : 0 };
  };
}

/** Returns the rank of the first wanted item, counting distinct units, or infinity if there is none. */
function rankOf(ranking: Item[], isWanted: (item: Item) => boolean, unitOf: (item: Item) => unknown): number {
  const position = ranking.findIndex(isWanted);
  return position < 0 ? Number.POSITIVE_INFINITY : new Set(ranking.slice(0, position + 1).map(unitOf)).size;
}
