import { setImmediate } from "node:timers/promises";
import type { Entailer } from "../../models/entailer.ts";
import type { Watch } from "../../runs/run.ts";
import { compare } from "./checks.ts";
import { plainConflict } from "./decide.ts";
import { read } from "./read.ts";
import { type Pair, pairStatements, type Statement } from "./statements.ts";

export type { Statement } from "./statements.ts";

export interface Contradiction<Given> {
  /** The two statements as they were given, and in that order. */
  first: Given;
  second: Given;
  /** The model's probability of contradiction, or null if their words alone show it. */
  score: number | null;
}

export interface Contradictions<Given> {
  contradictions: Contradiction<Given>[];
  /** Says how many pairs no model read, and why. Empty if all were read. */
  notices: string[];
}

const MAX_MODEL_CALLS = 400;
/** The model must be this sure, whichever statement it reads first. */
const SURE = 0.9;

/**
 * Finds the statements of different groups that cannot both be true. It favours precision, so it reads only pairs
 * with the same subject and attribute. With no model, or beyond `maxModelCalls`, it still finds those that differ
 * only in a number or a negation.
 */
export async function findContradictions<Given extends Statement>(
  statements: Given[],
  entailer: Entailer | undefined,
  { maxModelCalls = MAX_MODEL_CALLS, onProgress, signal }: Watch & { maxModelCalls?: number } = {},
): Promise<Contradictions<Given>> {
  const pairs = pairStatements(statements);
  const contradictions: Contradiction<Given>[] = [];
  let callsLeft = maxModelCalls;
  let problem: string | undefined;
  let unread = 0;
  const ask = async (premise: string, hypothesis: string): Promise<number | undefined> => {
    if (callsLeft-- <= 0) problem ??= `The limit of ${maxModelCalls} model calls was reached.`;
    const reading = problem ? { problem } : await read(premise, hypothesis, entailer);
    if (!("problem" in reading)) return reading.contradicts;
    problem = reading.problem;
    unread++;
    return undefined;
  };

  for (const [place, pair] of pairs.entries()) {
    const score = differsPlainly(pair) ? null : await readBothWays(pair, ask);
    if (score === null || score >= SURE)
      contradictions.push({ first: pair.first.given, second: pair.second.given, score });
    onProgress?.({ task: "Comparing statements", done: place + 1, total: pairs.length, unit: "items" });
    await setImmediate();
    signal?.throwIfAborted();
  }
  const notice = `${problem} Pairs of statements that were compared by their words alone: ${unread}.`;
  return { contradictions, notices: problem ? [notice] : [] };
}

function differsPlainly({ first, second }: Pair<unknown>): boolean {
  return plainConflict(compare(second.text, [first.text])) !== undefined;
}

async function readBothWays(
  { first, second }: Pair<unknown>,
  ask: (premise: string, hypothesis: string) => Promise<number | undefined>,
): Promise<number> {
  const forwards = (await ask(first.text, second.text)) ?? 0;
  return forwards < SURE ? forwards : Math.min(forwards, (await ask(second.text, first.text)) ?? 0);
}
