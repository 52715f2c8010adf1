import { BethinkError } from "../core/errors.ts";
import type { Reranker } from "../models/embedder.ts";
import type { SearchIndex } from "../store/search.ts";
import type { CandidateSet } from "./candidates.ts";
import { linksIn } from "./links.ts";
import { spreadOf } from "./numbers.ts";
import { textToEmbed } from "./passages.ts";
import { type Query, trustIn } from "./query.ts";
import type { Ranked } from "./rank.ts";

/**
 * A cross-encoder's time grows with its input. This many tokens take the default one about 70 ms on one core.
 */
const READING_TOKENS = 1200;
/** The tokens added to each passage for the query and the separators. */
const TOKENS_PER_PAIR = 15;

/** Does the extra work of `deep` effort: reranks the top passages, and follows the names in them. */
export async function rerankHead(
  ranking: Ranked[],
  query: Query,
  index: SearchIndex,
  reranker: Reranker,
): Promise<Pick<CandidateSet, "verdicts" | "links">> {
  const [verdicts, links] = await Promise.all([
    scoreWithReranker(ranking, query, index, reranker),
    linksIn(ranking, query, index),
  ]);
  return { verdicts, links };
}

/**
 * Reranks the top passages. Returns z-scores by passage, so that the reranker's own scale does not matter.
 */
async function scoreWithReranker(
  ranking: Ranked[],
  query: Query,
  index: SearchIndex,
  reranker: Reranker,
): Promise<Map<number, number>> {
  const shortlist = takeShortlist(ranking).map(({ entry }) => entry);
  const memories = await index.memories(shortlist.map(({ memory }) => memory));
  const read = shortlist.flatMap((entry) => {
    const memory = memories.get(entry.memory);
    return memory ? [{ passage: entry.passage, text: textToEmbed(memory, entry) }] : [];
  });
  if (read.length === 0) return new Map();
  const scores = await reranker.score(
    query.text,
    read.map(({ text }) => text),
  );
  if (scores.length !== read.length || !scores.every(Number.isFinite)) {
    throw new BethinkError(
      "invalid",
      `The reranker ${reranker.id} must give one finite number for each text.`,
    );
  }
  const { mean, deviation } = spreadOf(scores);
  const scale = deviation > 0 ? trustIn(reranker, query) / deviation : 0;
  return new Map(read.map(({ passage }, place) => [passage, scale * (scores[place] - mean)]));
}

function takeShortlist(ranking: Ranked[]): Ranked[] {
  let tokens = 0;
  return ranking.filter(({ entry }) => {
    const hasRoom = tokens < READING_TOKENS;
    tokens += entry.tokens + TOKENS_PER_PAIR;
    return hasRoom;
  });
}
