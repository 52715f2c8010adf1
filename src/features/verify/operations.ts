import * as z from "zod/mini";
import { LIMITS } from "../../core/limits.ts";
import { name, optional, text } from "../../operations/fields.ts";
import { operation } from "../../operations/operation.ts";

/** Other fields are let through, as rows of a file often carry an id or a label. */
export const claim = z.object({
  claim: z.string().check(z.regex(/\S/, "must not be empty"), z.maxLength(LIMITS.claim)),
  source: text,
});

export const verify = operation({
  name: "verify",
  description:
    "Checks each claim against its source with a local model: supported, unsupported or contradicted, with " +
    "the sentences that show it. It reads and changes no memory.",
  input: z.strictObject({
    claims: z.array(claim).check(z.describe("Rows of {claim, source}.")),
  }),
  access: "read",
  async handle({ claims }, { services, onProgress, signal }) {
    const { verifyClaims } = await import("./verify.ts");
    return verifyClaims(claims, services.models.entailer, { onProgress, signal });
  },
});

export const evaluateClaims = operation({
  name: "eval-claims",
  description: "Measures the verifier on labelled claims: FEVER Symmetric, WiCE, or your own.",
  input: z.strictObject({
    path: name.check(z.describe("A JSON Lines file of rows such as {claim, source, label}.")),
    limit: optional(z.int().check(z.minimum(2)), "At most this many claims, the same ones each time."),
  }),
  access: "read",
  local: true,
  async handle(input, { services, onProgress, signal }) {
    const { evaluateClaims } = await import("../eval/claims.ts");
    return evaluateClaims(input, services.models.entailer, { onProgress, signal });
  },
});
