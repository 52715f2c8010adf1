import * as z from "zod/mini";
import { validate } from "../../core/validate.ts";
import { readJsonLinesFile } from "../files.ts";

/** FEVER Symmetric's made-up rows, whose evidence may be false. */
const SYNTHETIC = /000000[234]$/;

const label = z.enum(["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"]);
const Row = z.object({
  id: z.union([z.string(), z.number()]),
  claim: z.string(),
  label,
  evidence: z.optional(z.unknown()),
});

export interface FeverClaim {
  id: string;
  claim: string;
  label: z.output<typeof label>;
  /** FEVER Symmetric quotes a sentence. FEVER itself only names pages, and then this is null. */
  evidence: string | null;
}

/** The claims about the real world in a FEVER or FEVER Symmetric file. */
export async function readFever(path: string): Promise<FeverClaim[]> {
  const claims: FeverClaim[] = [];
  for await (const { line, value } of readJsonLinesFile(path)) {
    const { id, evidence, ...row } = validate(Row, value, `${path} line ${line}`);
    claims.push({ ...row, id: String(id), evidence: typeof evidence === "string" ? evidence : null });
  }
  return claims.filter(({ id }) => !SYNTHETIC.test(id));
}
