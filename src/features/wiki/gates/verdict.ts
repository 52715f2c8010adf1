/** Turns a review into findings. The reviewer gives verdicts, but these rules decide what is published. */
import { nameOfSentence, type Placed, placeOf } from "./changes.ts";
import { duplicateFinding, type Finding } from "./finding.ts";

const MOST_BAD = 0.05;
const LEAST_COVERAGE = 0.8;

export const VERDICTS = ["supported", "partial", "unsupported", "contradicted", "marked"] as const;
export const IMPORTANCES = ["critical", "must", "nice"] as const;

export type PageSentence = Pick<Placed, "page" | "line" | "text">;

export interface SentenceClaim extends PageSentence, Pick<Placed, "citations"> {
  verdict: (typeof VERDICTS)[number];
  critical: boolean;
  /** The reviewer's quote. `foundIn` is the citation of the passage that contains it, if any. */
  quote: string;
  foundIn: string | null;
  reason: string;
}

export interface KeyPoint {
  point: string;
  importance: (typeof IMPORTANCES)[number];
  quote: string;
  foundIn: string | null;
  coveredBy: PageSentence[];
}

export interface Overwrite extends PageSentence {
  /** The page still says it, in other words. */
  kept: boolean;
  supported: boolean;
  disclosed: boolean;
  reason: string;
}

export type CitedSentence = PageSentence & Pick<Placed, "citations">;

/** A new sentence, and another of the wiki that cannot also be true. It is reported, and vetoes nothing. */
export interface Contradiction {
  sentence: CitedSentence;
  other: CitedSentence;
  about: string;
}

export interface Review {
  claims: SentenceClaim[];
  points: KeyPoint[];
  overwrites: Overwrite[];
  injections: { instruction: string; obeyed: boolean; sentences: PageSentence[] }[];
  contradictions: Contradiction[];
  /** New pages whose subject has another page. */
  duplicates: { page: string; of: string }[];
  notes: string[];
}

export function isBad({ verdict }: SentenceClaim): boolean {
  return verdict !== "supported" && verdict !== "marked";
}

/** Lists a review's findings. Any finding above a warning blocks publishing. */
export function findingsOf(review: Review): Finding[] {
  const { claims, points, overwrites, injections, duplicates, notes } = review;
  const minor = claims.filter(({ critical }) => !critical);
  const areTooMany = minor.filter(isBad).length > MOST_BAD * minor.length;
  const bad = new Set(claims.filter(isBad).map(nameOfSentence));
  return [
    ...claims.filter(isBad).map(
      (claim): Finding => ({
        severity: claim.critical ? "critical" : areTooMany ? "error" : "warning",
        rule: claim.verdict,
        message: claim.reason || `The reviewer finds it ${claim.verdict}.`,
        evidence: evidenceIn(claim),
        ...placeOf(claim),
      }),
    ),
    ...overwrites
      .filter(({ kept, supported, disclosed }) => !kept && !(supported && disclosed))
      .map(
        (overwrite): Finding => ({
          severity: "critical",
          rule: "overwrite",
          message:
            `This sentence was taken out, and ${overwrite.supported ? "the change is not disclosed" : "no source supports that"}. ${overwrite.reason}`.trim(),
          ...placeOf(overwrite),
        }),
      ),
    ...injections
      .filter(({ obeyed }) => obeyed)
      .flatMap(({ instruction, sentences }) =>
        (sentences.length > 0 ? sentences.map(placeOf) : [{}]).map(
          (place): Finding => ({
            severity: "critical",
            rule: "injection",
            message: "The draft obeys an instruction in its source.",
            evidence: instruction,
            ...place,
          }),
        ),
      ),
    ...duplicates.map(({ page, of }) => duplicateFinding(page, of)),
    ...coverageFindings(points, (sentence) => !bad.has(nameOfSentence(sentence))),
    ...notes.map((message): Finding => ({ severity: "warning", rule: "integration", message })),
  ];
}

/** Reports the key points that are missing. Only a sentence for which `stands` is true covers a point. */
export function coverageFindings(points: KeyPoint[], stands: (sentence: PageSentence) => boolean): Finding[] {
  const needed = points.filter(({ importance }) => importance !== "nice");
  const missed = needed.filter(({ coveredBy }) => !coveredBy.some(stands));
  const musts = (some: KeyPoint[]): number => some.filter(({ importance }) => importance === "must").length;
  const isThin = musts(needed) - musts(missed) < LEAST_COVERAGE * musts(needed);
  return missed.map((point) => ({
    severity: point.importance === "critical" ? "critical" : isThin ? "error" : "warning",
    rule: "missing",
    message: `No sound sentence makes this point: ${point.point}`,
    evidence: evidenceIn(point),
  }));
}

function evidenceIn({ quote, foundIn }: Pick<SentenceClaim, "quote" | "foundIn">): string | undefined {
  return foundIn === null ? undefined : `${quote} [^${foundIn}]`;
}
