import type { Timestamp } from "../../../core/memory.ts";
import { loadTokenCounter } from "../../../core/text/tokens.ts";
import type { GoldEvidence } from "../evidence.ts";
import { HEADLINE, RANKING_DEPTH, recallScores, shareShown } from "../measures.ts";
import type { Retriever } from "../retriever.ts";
import { memoriesIn } from "../trial.ts";
import type { AnswerSettings, Retrieval } from "./types.ts";

export interface Search {
  text: string;
  now: Timestamp;
  evidence: GoldEvidence[];
}

/** Ranks the memories for a question, packs its context, and scores both against the evidence. */
export async function find(
  { text, now, evidence }: Search,
  retrieve: Retriever,
  { baseline, budget, topK, contextK }: AnswerSettings,
): Promise<Retrieval> {
  const ranks = baseline !== "none" && baseline !== "full";
  const limit = topK && contextK ? Math.min(topK, contextK) : (topK ?? contextK);
  const start = performance.now();
  const packed = await retrieve(text, ranks ? { limit, budget: budget ?? undefined, now } : {});
  const milliseconds = performance.now() - start;
  const ranking = ranks ? (await retrieve(text, { limit: topK ?? RANKING_DEPTH, now })).items : [];
  const scored = evidence.length > 0;
  return {
    retrieved: memoriesIn(ranking),
    context: baseline === "full" ? null : packed.context,
    contextTokens: (await loadTokenCounter())(packed.context),
    entries: packed.items.length,
    recall: scored && ranks ? recallScores(ranking, evidence)[HEADLINE] : null,
    shown: scored ? shareShown(packed, evidence) : null,
    recallMs: ranks ? milliseconds : null,
    notices: packed.notices,
  };
}
