import { createReadStream } from "node:fs";
import * as z from "zod/mini";
import { BethinkError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { validate } from "../../core/validate.ts";
import { asUtf8 } from "../../formats/encoding.ts";
import { readJsonLines } from "../../formats/json-lines.ts";
import { text } from "../../operations/fields.ts";
import type { Claim } from "./types.ts";

/** Other fields are let through, as rows of a file often carry an id or a label. */
export const claimRow = z.object({
  claim: z.string().check(z.regex(/\S/, "must not be empty"), z.maxLength(LIMITS.claim)),
  source: text,
});

/** Reads every claim up front, so that a bad row is refused before the model does any work. */
export async function readClaims(path: string): Promise<Claim[]> {
  const [name, input] = path === "-" ? ["stdin", process.stdin] : [path, createReadStream(path)];
  const claims: Claim[] = [];
  for await (const { line, value } of readJsonLines(asUtf8(input, name), name)) {
    const { claim, source } = validate(claimRow, value, `${name} line ${line}`);
    // Rows that repeat a long source share one copy of it.
    const previous = claims.at(-1)?.source;
    claims.push({ claim, source: source === previous ? previous : source });
  }
  if (claims.length === 0) throw new BethinkError("invalid", `${name} is empty: there is nothing to verify.`);
  return claims;
}
