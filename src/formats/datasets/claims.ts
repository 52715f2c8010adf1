import * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import { validate } from "../../core/validate.ts";
import { readJsonLinesFile } from "../files.ts";

/** FEVER's labels, WiCE's, and the verifier's own verdicts. */
const LABELS = {
  SUPPORTS: "supported",
  REFUTES: "contradicted",
  "NOT ENOUGH INFO": "unsupported",
  partially_supported: "unsupported",
  not_supported: "unsupported",
  supported: "supported",
  unsupported: "unsupported",
  contradicted: "contradicted",
} as const;

const label = z.optional(z.enum(Object.keys(LABELS) as (keyof typeof LABELS)[]));
const passage = z.optional(z.union([z.string(), z.array(z.string())]));
const Row = z.object({
  claim: z.string(),
  source: passage,
  evidence: passage,
  evidence_sentence: passage,
  label,
  gold_label: label,
});

export interface LabelledClaim {
  line: number;
  claim: string;
  source: string;
  label: (typeof LABELS)[keyof typeof LABELS];
}

/** Reads FEVER Symmetric, WiCE, or rows of {claim, source, label}. WiCE's sentences become lines. */
export async function readLabelledClaims(path: string): Promise<LabelledClaim[]> {
  const claims: LabelledClaim[] = [];
  for await (const { line, value } of readJsonLinesFile(path)) {
    const where = `${path} line ${line}`;
    const row = validate(Row, value, where);
    const source = row.source ?? row.evidence ?? row.evidence_sentence;
    const label = row.label ?? row.gold_label;
    if (source === undefined || label === undefined)
      throw new BethinkError("invalid", `${where} must have "claim", "source" and "label".`);
    claims.push({ line, claim: row.claim, source: [source].flat().join("\n"), label: LABELS[label] });
  }
  return claims;
}
