/** Turns the word checks and the model's scores into a verdict. docs/verifier.md explains the thresholds. */
import type { Entailment } from "../../models/entailer.ts";
import type { Findings } from "./checks.ts";
import type { Verification } from "./types.ts";

export type Decision = Pick<Verification, "verdict" | "reason">;

const LIKELY = 0.5;
/**
 * The bounds on the log-odds of entailment that a claim needs. Models doubt sound claims that depend on a
 * pronoun, and miss details in long ones. So the threshold starts low, and rises by one for each word beyond
 * `FREE_WORDS` that the evidence lacks.
 */
const LOWEST_BAR = -3.5;
const HIGHEST_BAR = 3;
const FREE_WORDS = 3;
/** Shares of a claim's terms that the evidence has. */
const SAME_SUBJECT = 0.3;
const MOSTLY_FOUND = 0.5;
const FOUND = 0.7;
const MOST_LISTED = 5;

/** Finds the contradictions that need no model: a different number, or a negation. */
export function plainConflict({ missingFigures, otherFigures, isNegated }: Findings): Decision | undefined {
  if (otherFigures.length > 0)
    return contradicted(
      `The source has ${listed(otherFigures)} where the claim has ${listed(missingFigures)}.`,
    );
  if (isNegated && missingFigures.length === 0)
    return contradicted("The claim and the source differ by a negation.");
  return undefined;
}

export function wrongRow({ figure, cells }: { figure: string; cells: string }): Decision {
  return contradicted(
    `The source has "${figure}" elsewhere in the same table or list. Here it says: ${cells}`,
  );
}

export function byModel(findings: Findings, entailment: Entailment): Decision {
  const { coverage, missingFigures, wrongNames } = findings;
  // Models also take a text on another subject for a contradiction.
  if (entailment.contradicts >= LIKELY && coverage >= SAME_SUBJECT)
    return contradicted(`The source says otherwise.${describeMissing(findings)}`);
  if (missingFigures.length === 0 && wrongNames.length === 0 && follows(findings, entailment))
    return supported("It follows from the evidence.");
  return (
    rejectIfInvented(findings) ??
    unsupported(`It does not follow from the evidence.${describeMissing(findings)}`)
  );
}

function follows(
  { coverage, missingWords, isNonLatin }: Findings,
  { entails, contradicts }: Entailment,
): boolean {
  // To a model of English, two words in a script that it hardly knows can look the same.
  if (isNonLatin) return entails >= LIKELY && coverage >= MOSTLY_FOUND;
  const bar = Math.min(HIGHEST_BAR, LOWEST_BAR + Math.max(0, missingWords.length - FREE_WORDS));
  const isPlausible = entails > contradicts && (entails >= LIKELY || coverage >= SAME_SUBJECT);
  return isPlausible && Math.log(entails / (1 - entails)) >= bar;
}

export function byWords(findings: Findings): Decision {
  const invention = rejectIfInvented(findings);
  if (invention) return invention;
  if (findings.coverage < FOUND)
    return unsupported(`Too few of its words are in the evidence.${describeMissing(findings)}`);
  if (findings.negationDiffers) return unsupported("Only one of the claim and its evidence has a negation.");
  return supported("The evidence has its numbers, its names and most of its words. No model read it.");
}

function rejectIfInvented({ missingFigures, missingNames, wrongNames }: Findings): Decision | undefined {
  const missing = [...new Set([...missingFigures, ...wrongNames, ...missingNames])];
  return missing.length > 0 ? unsupported(`The evidence does not mention ${listed(missing)}.`) : undefined;
}

function describeMissing({ missingWords }: Findings): string {
  return missingWords.length > 0 ? ` Not found: ${listed(missingWords)}.` : "";
}

function listed(words: string[]): string {
  return words
    .slice(0, MOST_LISTED)
    .map((word) => `"${word}"`)
    .join(", ");
}

function supported(reason: string): Decision {
  return { verdict: "supported", reason };
}

function unsupported(reason: string): Decision {
  return { verdict: "unsupported", reason };
}

function contradicted(reason: string): Decision {
  return { verdict: "contradicted", reason };
}
