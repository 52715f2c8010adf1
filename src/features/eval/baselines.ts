import { loadTokenCounter } from "../../core/text/tokens.ts";
import type { Message } from "../../formats/datasets/dataset.ts";
import type { Embedder } from "../../models/embedder.ts";
import { bm25 } from "./bm25.ts";
import type { RetrievalLimits, Retriever } from "./retriever.ts";

/** For a query, the positions of the messages that match it, best first. */
type Ranker = (query: string) => number[] | Promise<number[]>;

interface Entry {
  position: number;
  message: Message;
  heading: string;
  line: string;
  headingTokens: number;
  lineTokens: number;
}

export function keywordBaseline(messages: Message[]): Promise<Retriever> {
  return createRetriever(messages, keywordRanker(messages));
}

export function keywordRanker(messages: Message[]): (query: string) => number[] {
  return bm25(messages.map(spoken));
}

/** Exact cosine between the query and each whole message. */
export async function vectorBaseline(messages: Message[], embedder: Embedder): Promise<Retriever> {
  const vectors = (await embedder.embed(messages.map(spoken), { purpose: "passage" })).map(unit);
  return createRetriever(messages, async (query) => {
    const [target] = await embedder.embed([query], { purpose: "query" });
    const scores = vectors.map((vector) =>
      vector.reduce((sum, value, axis) => sum + value * target[axis], 0),
    );
    return [...scores.keys()].sort((a, b) => scores[b] - scores[a]);
  });
}

/** Packs a context as recall does: the same tokenizer, speakers named, and each day's date counted once. */
async function createRetriever(messages: Message[], rank: Ranker): Promise<Retriever> {
  const countTokens = await loadTokenCounter();
  const entries = messages.map((message, position): Entry => {
    const heading = message.at ? `${message.at.slice(0, 10)}\n` : "";
    const line = `${spoken(message)}\n`;
    return {
      position,
      message,
      heading,
      line,
      headingTokens: countTokens(heading),
      lineTokens: countTokens(line),
    };
  });
  return async (query, limits) => {
    const ranked = (await rank(query)).map((position) => entries[position]);
    const taken = pack(ranked, limits);
    const items = taken.map(({ message: { ref, text } }) => ({ id: ref, ref, text }));
    return { items, context: formatContext(taken), notices: [] };
  };
}

function pack(ranked: Entry[], { limit, budget = Number.POSITIVE_INFINITY }: RetrievalLimits): Entry[] {
  const taken: Entry[] = [];
  const headings = new Set<string>();
  let left = budget;
  for (const entry of ranked) {
    if (taken.length === limit) break;
    const cost = entry.lineTokens + (headings.has(entry.heading) ? 0 : entry.headingTokens);
    if (cost > left) continue;
    left -= cost;
    headings.add(entry.heading);
    taken.push(entry);
  }
  return taken;
}

function formatContext(entries: Entry[]): string {
  const days = new Map<string, string>();
  for (const { heading, line } of entries.toSorted((a, b) => a.position - b.position)) {
    days.set(heading, (days.get(heading) ?? heading) + line);
  }
  return [...days.values()].join("");
}

function spoken({ speaker, text }: Message): string {
  return speaker ? `${speaker}: ${text}` : text;
}

function unit(vector: Float32Array): Float32Array {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}
