/**
 * Returns the retriever for a corpus. Baselines use recall's own formatting, so only the selection differs.
 */
import type { Timestamp } from "../../../core/memory.ts";
import { loadTokenCounter } from "../../../core/text/tokens.ts";
import type { Corpus, Message } from "../../../formats/datasets/dataset.ts";
import { entryBody, fit, render } from "../../../recall/context.ts";
import { keywordRanker } from "../baselines.ts";
import { type BenchmarkContext, scopeWith } from "../benchmark.ts";
import { type Retriever, recallAt } from "../retriever.ts";
import type { AnswerSettings } from "./types.ts";

export async function retrieverFor(
  corpus: Corpus,
  { baseline, effort }: AnswerSettings,
  now: Timestamp,
  bench: BenchmarkContext,
): Promise<Retriever> {
  const { messages } = corpus;
  if (effort !== null) return recallAt(effort, await scopeWith(corpus, bench));
  if (baseline === "bm25") return citedBaseline(messages, now, keywordRanker(messages));
  return citedBaseline(messages, now, () => (baseline === "full" ? [...messages.keys()] : []));
}

async function citedBaseline(
  messages: Message[],
  now: Timestamp,
  rank: (query: string) => number[],
): Promise<Retriever> {
  const countTokens = await loadTokenCounter();
  const entries = messages.map(({ ref, text, speaker = null, at = now }, passage) => {
    const tokens = countTokens(entryBody(speaker, text));
    return { id: ref, ref, text, entry: { at, time: Date.parse(at), passage, speaker, tokens } };
  });
  return async (query, { limit = Infinity, budget = Infinity }) => {
    const ranked = rank(query).map((position) => entries[position]);
    const items = fit(ranked, limit, budget);
    return { items, context: render(items).context, notices: [] };
  };
}
