import { BethinkError } from "../core/errors.ts";
import type { Reranker } from "../models/embedder.ts";
import type { SearchIndex } from "../store/search.ts";
import type { CandidateSet } from "./candidates.ts";
import { linksIn } from "./links.ts";
import { spreadOf } from "./numbers.ts";
import { textToEmbed } from "./passages.ts";
import { type Query, trustIn } from "./query.ts";
import type { Ranked } from "./rank.ts";

/** A cross-encoder's time goes by the tokens that it reads: these take the default one about 70 ms on one core. */
const READING_TOKENS = 1200;
/** What it reads with each passage: the query, and the marks between the two. */
const TOKENS_PER_PAIR = 15;

/** What `deep` effort learns from the head of a ranking. */
export async function secondLook(
  ranking: Ranked[],
  query: Query,
  index: SearchIndex,
  reranker: Reranker,
): Promise<Pick<CandidateSet, "verdicts" | "links">> {
  const [verdicts, links] = await Promise.all([
    verdictsOn(ranking, query, index, reranker),
    linksIn(ranking, query, index),
  ]);
  return { verdicts, links };
}

/**
 * Has the reranker read the head of a ranking. Gives, by passage, how many standard deviations
 * its score is above the average of those read, so that any reranker's scale will do.
 */
async function verdictsOn(
  ranking: Ranked[],
  query: Query,
  index: SearchIndex,
  reranker: Reranker,
): Promise<Map<number, number>> {
  const shortlist = headOf(ranking).map(({ entry }) => entry);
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

function headOf(ranking: Ranked[]): Ranked[] {
  let tokens = 0;
  return ranking.filter(({ entry }) => {
    const hasRoom = tokens < READING_TOKENS;
    tokens += entry.tokens + TOKENS_PER_PAIR;
    return hasRoom;
  });
}
