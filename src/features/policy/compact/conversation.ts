/** Applies a trained compact policy to a conversation, outside any episode. */
import { loadTokenCounter } from "../../../core/text/tokens.ts";
import type { Embedder } from "../../../models/embedder.ts";
import type { Weigh } from "../../agent/choose-kept.ts";
import { type Piece, pieceOf, type Statement } from "../episode/statement.ts";
import { sentencesIn } from "../tasks.ts";
import { vectorsFor } from "./features.ts";
import { type Network, scoreOf } from "./network.ts";
import { relevance } from "./relevance.ts";
import { worthAmong } from "./worth.ts";

/** Messages are compared in windows of this size, about that of an episode, so the time is linear. */
const NEIGHBOURS = 20;

export interface LoadedPolicy {
  network: Network;
  embedder: Embedder | undefined;
}

/** Weighs each message for a question by its best sentence: the one the policy is least likely to remove. */
export function weighing({ network, embedder }: LoadedPolicy): Weigh {
  return async (texts, asked) => {
    const pieces = await splitIntoPieces(texts);
    const [question] = pieceOf("", [asked], await loadTokenCounter());
    const statements = pieces.flat();
    const rows = relevance(statements, question, await vectorsFor(embedder, [...statements, question]));
    const scores = rows.map((row) => -scoreOf(network.sift, row));
    return pieces.map(({ length }) =>
      scores.splice(0, length).reduce((a, b) => Math.max(a, b), -Number.MAX_VALUE),
    );
  };
}

/** Scores each sentence of each message. The higher the score, the later the policy would evict it. */
export async function scorePieces(
  { network, embedder }: LoadedPolicy,
  pieces: Piece[],
): Promise<Map<Statement, number>> {
  const vectorOf = await vectorsFor(embedder, pieces.flat());
  const spoken = pieces.filter((piece) => piece.length > 0);
  const worth = new Map<Statement, number>();
  for (let start = 0; start < spoken.length; start += NEIGHBOURS) {
    const end = Math.min(spoken.length, start + NEIGHBOURS);
    const features = worthAmong(spoken.slice(Math.max(0, end - NEIGHBOURS), end), vectorOf);
    for (const each of spoken.slice(start, end).flat())
      worth.set(each, -scoreOf(network.evict, features(each)));
  }
  return worth;
}

/** A piece for each message, with a statement for each of its sentences. */
export async function splitIntoPieces(texts: string[]): Promise<Piece[]> {
  const count = await loadTokenCounter();
  return texts.map((text) => pieceOf("", sentencesIn(text), count));
}
