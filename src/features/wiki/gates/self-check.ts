import type { Entailer } from "../../../models/entailer.ts";
import { verifyClaims } from "../../verify/verify.ts";
import type { Draft } from "../compile/draft.ts";
import { isMarked, plain } from "../pages/inline.ts";
import { splitQuotable } from "../sources/quotable.ts";
import { nameOf } from "../vault/layout.ts";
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
  // Code blocks are skipped, because Gate 1 has already matched them verbatim to their source.
  const sentences = added.filter(({ text, form }) => form !== "code" && !isMarked(text));
  // The quoting writer's sentences must match their source verbatim, which needs no model.
  const isQuoted = draft.writer === null;
  const claims = await Promise.all(
    sentences.map(async ({ page, text, citations }) => ({
      claim: text,
      subject: nameOf(page),
      source: joinEvidence(await draft.vaultState.cited(citations), isQuoted),
    })),
  );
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

/**
 * Joins the passages with their source's title and their headings, which often supply the subject. For quotes, each
 * command or record is also set apart, since the verifier would take adjacent lines for one wrapped sentence.
 */
function joinEvidence(passages: Cited[], isQuoted: boolean): string {
  const grounds = passages.flatMap(({ source, headings, text }) => [
    source.title,
    ...headings,
    plain(text),
    ...(isQuoted && text.includes("\n") ? splitQuotable(plain(text)) : []),
  ]);
  return [...new Set(grounds)].filter(Boolean).join("\n\n");
}
