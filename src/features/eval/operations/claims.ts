import * as z from "zod/mini";
import { counted } from "../../../core/text/phrases.ts";
import { cellText } from "../../../display/reports/figures.ts";
import { name, optional } from "../../../operations/fields.ts";
import { operation } from "../../../operations/operation.ts";
import { entailer, VERIFYING } from "../../verify/operations.ts";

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
    const { evaluateClaims } = await import("../claims.ts");
    return evaluateClaims(input, services.models.entailer, { onProgress, signal });
  },
  command: {
    usage: "eval claims <path>",
    summary: "the verifier, on FEVER Symmetric, WiCE or your own labelled claims",
    examples: ["bethink eval claims wice-test.jsonl --json > report.json"],
    fields: { entailer },
    ...VERIFYING,
  },
  print: ({ dataset, model, claims, balancedAccuracy, wordsAlone, passed, stopped }) =>
    [
      `${dataset}: ${counted(claims.length, "claim")}\nModel: ${model ?? "none"}\n`,
      "Supported against the rest, with 95% intervals",
      `balanced accuracy   ${cellText(balancedAccuracy)}`,
      `  by words alone    ${cellText(wordsAlone)}`,
      `supported, passed   ${passed.toFixed(3)}`,
      `others, stopped     ${stopped.toFixed(3)}`,
    ].join("\n"),
});
