import { basename } from "node:path";
import { BethinkError } from "../../core/errors.ts";
import { type Estimate, mean, sample } from "../../core/statistics.ts";
import { type LabelledClaim, readLabelledClaims } from "../../formats/datasets/claims.ts";
import type { Entailer } from "../../models/entailer.ts";
import type { Watch } from "../../runs/run.ts";
import { type Verdict, type Verification, verifyClaims } from "../verify/verify.ts";

const Z_95 = 1.96;

export interface ClaimsReport {
  dataset: string;
  model: string | null;
  /** The balanced accuracy of telling supported claims from all others. */
  balancedAccuracy: Estimate;
  /** The same for the verifier with no model. */
  wordsAlone: Estimate;
  /** The share of the supported claims that passed, and of the others that did not. */
  passed: number;
  stopped: number;
  claims: ({ line: number; label: Verdict } & Pick<Verification, "verdict" | "score" | "reason">)[];
}

export async function evaluateClaims(
  { path, limit }: { path: string; limit?: number },
  entailer: Entailer | undefined,
  watch: Watch,
): Promise<ClaimsReport> {
  const all = await readLabelledClaims(path);
  const claims = sample(all, limit ?? all.length).sort((a, b) => a.line - b.line);
  if (new Set(claims.map(({ label }) => label === "supported")).size < 2)
    throw new BethinkError(
      "invalid",
      `Balanced accuracy needs supported claims and others, and ${path} did not give both.`,
    );
  const verifications = await verifyClaims(claims, entailer, watch);
  // Verdicts made during an outage come from word matching, and would be mistaken for the model's.
  const [outage] = verifications.flatMap(({ notices }) => notices);
  if (entailer && outage) throw new BethinkError("unavailable", outage);
  const [passed, stopped] = markVerdicts(claims, verifications);
  return {
    dataset: basename(path),
    model: entailer?.id ?? null,
    balancedAccuracy: balancedAccuracy([passed, stopped]),
    wordsAlone: balancedAccuracy(markVerdicts(claims, await verifyClaims(claims, undefined))),
    passed: mean(passed),
    stopped: mean(stopped),
    claims: claims.map(({ line, label }, place) => {
      const { verdict, score, reason } = verifications[place];
      return { line, label, verdict, score, reason };
    }),
  };
}

/**
 * 1 for each right verdict and 0 for each wrong one: those of the supported claims, then those of the rest.
 */
function markVerdicts(claims: LabelledClaim[], verifications: Verification[]): number[][] {
  return [true, false].map((isSupported) =>
    claims.flatMap(({ label }, place) =>
      (label === "supported") === isSupported
        ? Number((verifications[place].verdict === "supported") === isSupported)
        : [],
    ),
  );
}

/** The interval is the normal one for a mean of two independent proportions. */
function balancedAccuracy(classes: number[][]): Estimate {
  const accuracy = mean(classes.map(mean));
  const errors = classes.map((outcomes) =>
    Math.sqrt((mean(outcomes) * (1 - mean(outcomes))) / outcomes.length),
  );
  const margin = (Z_95 * Math.hypot(...errors)) / classes.length;
  const count = classes.flat().length;
  return { mean: accuracy, low: Math.max(0, accuracy - margin), high: Math.min(1, accuracy + margin), count };
}
