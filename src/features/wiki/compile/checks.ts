/** Runs the gates on a draft, with repairs. A gate throws `Rejected` when it has no repairs left. */

import { ContentRefusal, ModelError } from "../../../models/chat/types.ts";
import type { Entailer } from "../../../models/entailer.ts";
import type { Chat } from "../../../runs/chat.ts";
import type { Run } from "../../../runs/run.ts";
import { findStanding, placeOf } from "../gates/changes.ts";
import { reportContradictions } from "../gates/contradictions.ts";
import { blocks, type Finding, worstFirst } from "../gates/finding.ts";
import { gate1 } from "../gates/gate1.ts";
import { review } from "../gates/review.ts";
import { type SelfCheck, selfCheck } from "../gates/self-check.ts";
import { coverageFindings, findingsOf, isBad, type Review } from "../gates/verdict.ts";
import { amend, complete, type Draft, Rejected, type Writer } from "./draft.ts";
import type { FindPages } from "./nearby.ts";
import type { Reviewed } from "./reviews.ts";

export interface CompileContext {
  run: Run;
  writer: Writer;
  reviewer: Chat | undefined;
  entailer: Entailer | undefined;
  findPages: FindPages;
  /** How many repairs each gate allows. */
  repairs: number;
}

/** Thrown when a check could not run. The draft is not at fault, so it is saved for later. */
export class Unchecked extends Error {
  readonly by: "reviewer" | "verifier";

  constructor(by: "reviewer" | "verifier", reason: string, cause?: ModelError) {
    super(reason, { cause });
    this.by = by;
  }
}

export async function passGate1(compiler: CompileContext, key: string, draft: Draft): Promise<void> {
  for (let round = 0; ; round++) {
    await complete(draft);
    const faults = (await gate1(draft)).filter(blocks);
    if (faults.length === 0) return;
    if (round === compiler.repairs) throw new Rejected("The draft did not pass Gate 1.", faults);
    await repair(compiler, `${key}/${round}`, draft, faults);
  }
}

/**
 * Checks a draft with the local verifier, and resolves to the doubts that are left for the reviewer. The
 * verifier is small and often doubts a correct paraphrase, so it decides only when there is no reviewer.
 */
export async function passSelfCheck(compiler: CompileContext, key: string, draft: Draft): Promise<Finding[]> {
  const doubts = await runVerifier(compiler, `${key}/0`, draft);
  if (doubts.length === 0 || compiler.reviewer) return doubts;
  if (compiler.repairs > 0) {
    await repair(
      compiler,
      `${key}/repair`,
      draft,
      doubts.map((doubt) => ({ ...doubt, severity: "warning" })),
    );
    await passGate1(compiler, `${key}/gate1`, draft);
  }
  const left = await runVerifier(compiler, `${key}/1`, draft);
  await amend(draft, left);
  await recheck(draft, left);
  return [];
}

export async function passGate2(
  compiler: CompileContext,
  key: string,
  draft: Draft,
  doubts: Finding[],
): Promise<Reviewed | undefined> {
  const { reviewer, findPages } = compiler;
  if (!reviewer) return undefined;
  const rounds: Review[] = [];
  for (let round = 0; ; round++) {
    const given = { findPages, doubts, earlier: rounds.at(-1) };
    const latest = await review(reviewer, `${key}/${round}`, draft, given).catch((error) => {
      // Waiting would not help, and the kept draft would come first in every later compile.
      if (error instanceof ContentRefusal)
        throw new Rejected(`The draft was not reviewed. ${error.message}`, []);
      throw error instanceof ModelError ? new Unchecked("reviewer", error.message, error) : error;
    });
    rounds.push(latest);
    const findings = findingsOf(latest);
    if (!findings.some(blocks)) {
      await applyVerdicts(draft, latest);
      const contradictions = await reportContradictions(draft, latest.contradictions);
      return { rounds, open: findings, contradictions };
    }
    if (round === compiler.repairs) throw new Rejected("The draft did not pass Gate 2.", findings);
    await repair(compiler, `${key}/${round}/repair`, draft, findings);
    await passGate1(compiler, `${key}/${round}/gate1`, draft);
  }
}

/** Removes the bad sentences, and makes each supported one cite the passage where its quote was found. */
async function applyVerdicts(draft: Draft, { claims, points }: Review): Promise<void> {
  const miscited = claims.flatMap(({ verdict, citations, foundIn, ...claim }) =>
    verdict === "supported" && foundIn && !citations.includes(foundIn)
      ? [{ ...placeOf(claim), citations: [...citations, foundIn] }]
      : [],
  );
  await amend(draft, [...miscited, ...claims.filter(isBad).map(placeOf)]);
  const stands = await findStanding(
    draft.vaultState.files,
    points.flatMap(({ coveredBy }) => coveredBy),
  );
  await recheck(draft, [], coverageFindings(points, stands));
}

/** Checks a draft again after sentences were removed. A failure here rejects it without a repair. */
async function recheck(draft: Draft, removed: Finding[], coverage: Finding[] = []): Promise<void> {
  await complete(draft);
  const faults = [...(await gate1(draft)), ...coverage].filter(blocks);
  if (faults.length > 0)
    throw new Rejected("The draft did not stand once its bad sentences were taken out.", [
      ...faults,
      ...removed,
    ]);
}

async function runVerifier(
  { run, entailer, reviewer }: CompileContext,
  key: string,
  draft: Draft,
): Promise<Finding[]> {
  const { findings } = await run.step(key, async (): Promise<SelfCheck> => {
    const checked = await selfCheck(draft, entailer, run.signal);
    if (checked.unavailable === undefined || reviewer) return checked;
    throw new Unchecked(
      "verifier",
      `With no reviewer, the draft waits for the verifier. ${checked.unavailable}`,
    );
  });
  return findings;
}

async function repair(
  { writer }: CompileContext,
  key: string,
  draft: Draft,
  findings: Finding[],
): Promise<void> {
  try {
    await writer.repair(key, draft, worstFirst(findings));
  } catch (error) {
    if (error instanceof ModelError)
      throw new Rejected(`The writer failed during a repair. ${error.message}`, findings);
    throw error;
  }
}
