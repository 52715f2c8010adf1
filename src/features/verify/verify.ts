import { setImmediate } from "node:timers/promises";
import { estimatePieces } from "../../core/text/split.ts";
import type { Entailer } from "../../models/entailer.ts";
import type { Watch } from "../../runs/run.ts";
import { compare } from "./checks.ts";
import { byModel, byWords, plainConflict, wrongRow } from "./decide.ts";
import { findEvidence, readingOf } from "./evidence.ts";
import { type Focus, focusOn } from "./own-rows.ts";
import { read } from "./read.ts";
import { Source } from "./source.ts";
import { respell } from "./spelling.ts";
import type { Claim, Evidence, Verdict, Verification } from "./types.ts";

export type { Claim, Evidence, Verdict, Verification } from "./types.ts";

export interface ClaimInContext extends Claim {
  /** What the claim is about if it names nothing itself, such as its page's title. */
  subject?: string;
}

/** In word pieces. Of a longer claim, the model would not read the end. */
const LONGEST_CLAIM = 170;
/** How many sentences of the rows that a claim names are read. */
const MOST_OWN = 6;
const WORST_FIRST: Verdict[] = ["contradicted", "unsupported", "supported"];

/**
 * One verification for each claim, in order. Each source is analysed once a call. A missing model is no error:
 * see `Verification.notices`.
 */
export async function verifyClaims(
  claims: ClaimInContext[],
  entailer: Entailer | undefined,
  { onProgress, signal }: Watch = {},
): Promise<Verification[]> {
  const lastUses = new Map(claims.map(({ source }, place) => [source, place]));
  const sources = new Map<string, Source>();
  const verifications: Verification[] = [];
  for (const [place, { claim, source: text, subject = "" }] of claims.entries()) {
    const source = sources.get(text) ?? new Source(text);
    if (lastUses.get(text) === place) sources.delete(text);
    else sources.set(text, source);
    verifications.push(await verifyInParts(claim, subject, source, entailer));
    onProgress?.({ task: "Verifying", done: place + 1, total: claims.length, unit: "items" });
    // Yields to the event loop, so that requests and abort signals are handled between claims.
    await setImmediate();
    signal?.throwIfAborted();
  }
  return verifications;
}

/** Verifies a long claim sentence by sentence, and returns the worst verdict. */
async function verifyInParts(
  claim: string,
  subject: string,
  source: Source,
  entailer?: Entailer,
): Promise<Verification> {
  if (estimatePieces(claim) <= LONGEST_CLAIM || source.quotedBy(claim))
    return verify(claim, subject, source, entailer);
  const parts: Verification[] = [];
  for (const { text } of new Source(claim).index.sentences)
    parts.push(await verify(text, subject, source, entailer));
  const rankOf = ({ verdict, score }: Verification): number =>
    2 * WORST_FIRST.indexOf(verdict) + (score ?? 1);
  const [worst] = parts.toSorted((a, b) => rankOf(a) - rankOf(b));
  return { ...worst, notices: [...new Set(parts.flatMap(({ notices }) => notices))] };
}

async function verify(
  written: string,
  subject: string,
  source: Source,
  entailer?: Entailer,
): Promise<Verification> {
  const unread = { score: null, model: null, notices: [] };
  const quoted = source.quotedBy(written);
  if (quoted)
    return {
      verdict: "supported",
      reason: "The source says so, word for word.",
      evidence: quoted,
      ...unread,
    };

  const claim = respell(written);
  const { evidence, sentences, misplaced } = gatherEvidence(claim, subject, source);
  if (sentences.length === 0)
    return { verdict: "unsupported", reason: "The source has none of its words.", evidence, ...unread };
  const findings = compare(claim, sentences);
  const conflict = misplaced ? wrongRow(misplaced) : plainConflict(findings);
  if (conflict) return { ...conflict, evidence, ...unread };

  const reading = await read(sentences.join(" "), claim, entailer);
  if ("problem" in reading) {
    const notice = `${reading.problem} Claims are judged by their words alone, which misses many errors.`;
    return { ...byWords(findings), evidence, ...unread, notices: [notice] };
  }
  return {
    ...byModel(findings, reading),
    evidence,
    score: reading.entails,
    model: reading.model,
    notices: [],
  };
}

/** Finds the evidence, and the sentences that are compared with the claim. */
function gatherEvidence(
  claim: string,
  subject: string,
  source: Source,
): { evidence: Evidence[]; sentences: string[] } & Pick<Focus, "misplaced"> {
  const found = findEvidence(claim, source.index);
  const { own, readings, misplaced } = focusOn(claim, subject, source.gridsWith(found));
  const evidence = [
    ...new Set([...found.filter((each) => readings.get(each) !== ""), ...own.slice(0, MOST_OWN)]),
  ];
  const sentences = readingOf(evidence, source.index).map((each) => readings.get(each) ?? respell(each.text));
  return { evidence, sentences: sentences.filter(Boolean), misplaced };
}
