import type { Entailer } from "../../../models/entailer.ts";
import { verifyClaims } from "../../verify/verify.ts";
import type { Draft } from "../compile/draft.ts";
import { isMarked, plain } from "../pages/inline.ts";
import type { Cited } from "../vault/state.ts";
import { findChanges, placeOf } from "./changes.ts";
import type { Finding } from "./finding.ts";

export interface SelfCheck {
  findings: Finding[];
  /** Why the verifier could not read every sentence, if it could not. */
  unavailable?: string;
}

/** Has the local verifier read each new sentence against the passages that it cites. */
export async function selfCheck(
  draft: Draft,
  entailer: Entailer | undefined,
  signal: AbortSignal,
): Promise<SelfCheck> {
  const { added } = await findChanges(draft);
  // Gate 1 has found code in its source, word for word.
  const sentences = added.filter(({ text, form }) => form !== "code" && !isMarked(text));
  const claims = await Promise.all(
    sentences.map(async ({ text, citations }) => ({
      claim: text,
      source: groundsIn(await draft.vaultState.cited(citations)),
    })),
  );
  // A quotation has to be found word for word, which takes no model.
  const isQuoted = draft.writer === null;
  const verifications = await verifyClaims(claims, isQuoted ? undefined : entailer, { signal });
  const [unavailable] = verifications.flatMap(({ notices }) => notices);
  if (unavailable && !isQuoted) return { findings: [], unavailable };
  const findings = verifications.flatMap(({ verdict, reason, evidence, notices }, place): Finding[] => {
    if (verdict === "supported" && notices.length === 0) return [];
    const said = evidence.map(({ text }) => text).join(" ");
    return [
      { severity: "error", rule: verdict, message: reason, evidence: said, ...placeOf(sentences[place]) },
    ];
  });
  return { findings };
}

/** A passage often leaves its subject to its source's title and its heading. */
function groundsIn(passages: Cited[]): string {
  const grounds = passages.flatMap(({ source, headings, text }) => [source.title, ...headings, plain(text)]);
  return [...new Set(grounds)].filter(Boolean).join("\n\n");
}
