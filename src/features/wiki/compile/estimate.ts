import { estimateTokens, type Tokens } from "../../../models/chat/types.ts";

import { costOf, type Price } from "../../../runs/spending.ts";
import { CLAIMS_TASK } from "../gates/prompts.ts";
import type { Refusal } from "../sources/add.ts";
import { takeInDropped } from "../sources/dropped.ts";
import { partsOf } from "../sources/passages.ts";
import { showPassages } from "../sources/show.ts";
import { INSTRUCTIONS, MANAGED } from "../vault/layout.ts";
import type { Vault } from "../vault/vault.ts";
import { writerRules } from "../writers/prompts.ts";
import { keptDrafts } from "./kept.ts";
import { planBatches, type Selection } from "./plan.ts";

/** Tokens for the tools' descriptions and the related pages, and for a review's schema. */
const WRITER_EXTRA = 3_000;
const REVIEWER_EXTRA = 400;
const CLASSIFYING: Tokens = { input: 500, output: 10 };
/** A draft is about as long as a short source, and grows little with a long one. */
const LONGEST_DRAFT = 5_000;

export interface Estimate {
  /** The names of the sources that would be compiled. */
  sources: string[];
  batches: number;
  /** Counts one writer turn and one review for each part. Repairs are not included. */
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
  const rules = estimateTokens(writerRules(await vaultState.files.read(INSTRUCTIONS), ""));
  const calls: { chat: Model; tokens: Tokens }[] = [];
  const sources = batches.map(({ members }) => members.map(({ key }) => vaultState.sourceNamed(key)));
  for (const [place, own] of sources.entries()) {
    const passages = await Promise.all(own.map((source) => vaultState.passagesOf(source)));
    const estimateSizes = (parts: typeof passages): { read: number; drafted: number }[] =>
      parts
        .map((part) => estimateTokens(showPassages(part)))
        .map((read) => ({ read, drafted: Math.min(read, LONGEST_DRAFT) }));
    if (!batches[place].isKept) {
      calls.push(...own.map(() => ({ chat: classifier, tokens: CLASSIFYING })));
      for (const { read, drafted } of estimateSizes(partsOf(passages.flat())))
        calls.push({ chat: writer, tokens: { input: rules + WRITER_EXTRA + read, output: drafted } });
    }
    for (const { read, drafted } of estimateSizes(passages.flatMap(partsOf)))
      calls.push({
        chat: reviewer,
        tokens: { input: estimateTokens(CLAIMS_TASK) + REVIEWER_EXTRA + read + drafted, output: drafted },
      });
  }
  const made = calls.filter(({ chat }) => chat);
  const costs = made.map(({ chat, tokens }) => costOf(tokens, chat?.price));
  const sum = (numbers: (number | null)[]): number =>
    numbers.reduce<number>((total, each) => total + (each ?? 0), 0);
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
