import { estimateTokens, type Tokens } from "../../../models/chat/types.ts";

import { costOf, type Price } from "../../../runs/spending.ts";
import { MOST_AT_ONCE } from "../gates/listing.ts";
import { CLAIMS_TASK } from "../gates/prompts.ts";
import { packParts } from "../gates/questions.ts";
import type { Refusal } from "../sources/add.ts";
import { takeInDropped } from "../sources/dropped.ts";
import { partsOf } from "../sources/passages.ts";
import { showPassages } from "../sources/show.ts";
import { INSTRUCTIONS, MANAGED } from "../vault/layout.ts";
import { type Cited, isCompiled } from "../vault/state.ts";
import type { Vault } from "../vault/vault.ts";
import { writerRules } from "../writers/prompts.ts";
import { needsClass } from "./classify.ts";
import { keptDrafts } from "./kept.ts";
import { budgetFor, type NEARBY } from "./nearby.ts";
import { planBatches, type Selection } from "./plan.ts";
import { showIndex } from "./show-index.ts";

/** Tokens for the tools' descriptions, and for a review's schema and closing instructions. */
const WRITER_EXTRA = 800;
const REVIEWER_EXTRA = 500;
/** Tokens in a sentence of a draft with its citation, and in the verdict on it with its share of the points. */
const SENTENCE = 40;
const VERDICT = 40;
const CHARACTERS_IN_TOKEN = 4;
const CLASSIFYING: Tokens = { input: 500, output: 10 };
/** A draft is about as long as a short source, and grows little with a long one. */
const LONGEST_DRAFT = 5_000;

export interface Estimate {
  /** The names of the sources that would be compiled. */
  sources: string[];
  batches: number;
  /** Counts one writer turn for each part, and its review. Repairs and further reading are not included. */
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** Null unless every model has a price. */
  cost: number | null;
  refused: Refusal[];
}

type Model = { price: Price | undefined } | undefined;
type Models = Record<"classifier" | "writer" | "reviewer", Model>;

/** Estimates the calls, tokens and cost of a compile. It changes nothing, and calls no model. */
export async function estimate(
  vault: Vault,
  selection: Selection,
  { classifier, writer, reviewer }: Models,
): Promise<Estimate> {
  const vaultState = await vault.working(MANAGED);
  const { refused } = await takeInDropped(vault, vaultState);
  const batches = await planBatches(vaultState, await keptDrafts(vault), selection, {
    writer: writer ? "model" : "quoting",
    canGoOn: () => true,
    isTried: () => false,
  });
  const rules = estimateTokens(writerRules(await vaultState.files.read(INSTRUCTIONS), "", true));
  const index = estimateTokens(await showIndex(vaultState, ""));
  const calls: { chat: Model; tokens: Tokens }[] = [];
  const sources = batches.map(({ members }) => members.map(({ key }) => vaultState.sourceNamed(key)));
  // The wiki is taken to be as long as the sources that it was compiled from.
  let wikiSize = sum([...vaultState.sources.values()].filter(isCompiled).map(({ size }) => size));
  const estimateWiki = (reader: keyof typeof NEARBY, passages: Cited[]): number =>
    index + Math.ceil(Math.min(wikiSize, budgetFor(reader, passages)) / CHARACTERS_IN_TOKEN);
  for (const [place, { isKept, members }] of batches.entries()) {
    const passages = await Promise.all(sources[place].map((source) => vaultState.passagesOf(source)));
    for (const member of isKept ? [] : members)
      if (needsClass(member, vaultState)) calls.push({ chat: classifier, tokens: CLASSIFYING });
    for (const part of isKept ? [] : partsOf(passages.flat())) {
      const { read, drafted } = estimateSizes(part);
      const input = rules + WRITER_EXTRA + read + estimateWiki("writer", part);
      calls.push({ chat: writer, tokens: { input, output: drafted } });
    }
    for (const parts of packParts(passages.flatMap(partsOf), (part) => estimateSizes(part).sentences)) {
      const { read, drafted, sentences } = estimateSizes(parts.flat());
      const requests = Math.ceil(sentences / MOST_AT_ONCE);
      const shared = read + drafted + estimateWiki("reviewer", parts.flat());
      const tokens = {
        input: estimateTokens(CLAIMS_TASK) + REVIEWER_EXTRA + Math.ceil(shared / requests),
        output: Math.ceil((sentences * VERDICT) / requests),
      };
      calls.push(...Array.from({ length: requests }, () => ({ chat: reviewer, tokens })));
    }
    wikiSize += sum(sources[place].map(({ size }) => size));
  }
  const made = calls.filter(({ chat }) => chat);
  const costs = made.map(({ chat, tokens }) => costOf(tokens, chat?.price));
  return {
    sources: sources.flat().map(({ name }) => name),
    batches: batches.length,
    calls: made.length,
    inputTokens: sum(made.map(({ tokens }) => tokens.input)),
    outputTokens: sum(made.map(({ tokens }) => tokens.output)),
    cost: costs.includes(null) ? null : sum(costs),
    refused,
  };
}

function estimateSizes(part: Cited[]): { read: number; drafted: number; sentences: number } {
  const read = estimateTokens(showPassages(part));
  const drafted = Math.min(read, LONGEST_DRAFT);
  return { read, drafted, sentences: Math.ceil(drafted / SENTENCE) };
}

function sum(numbers: (number | null)[]): number {
  return numbers.reduce<number>((total, each) => total + (each ?? 0), 0);
}
